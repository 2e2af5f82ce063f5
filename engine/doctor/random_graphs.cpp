#include "doctor/random_graphs.h"

#include "core/random.h"
#include "device/backends.h"
#include "graph/run_graph.h"

#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

constexpr const char* randomGraphKernels = R"(
KERNEL void mix_in(int n, unsigned salt, GLOBAL const unsigned* a, GLOBAL const unsigned* b, GLOBAL unsigned* c) {
    EACH(i, n) c[i] = c[i] * 31 + a[i] * salt + (b[i] >> 3);
}
KERNEL void count_up(int n, unsigned salt, GLOBAL unsigned* c) {
    EACH(i, n) c[i] = salt + i;
}
)";

using Words = std::vector<std::uint32_t>;

/// Makes one graph's tasks, and works out beside them what each must do.
class GraphDealer {
public:
    GraphDealer(tasks::Core& core, std::uint64_t seed, runtime::Kernel mix, runtime::Kernel count)
        : random_(seed), mix_(std::move(mix)), count_(std::move(count)) {
        for (Words& words : expected_) {
            std::generate_n(std::back_inserter(words), length, [this] { return random_.next(); });
            memory_.push_back(core.memory(RandomGraphs::bufferBytes, found_.emplace_back(words).data()));
        }
    }

    runtime::Task next(bool onlyKernels = false) {
        runtime::Task task;
        for (std::uint64_t steps = random_.below(4) == 0 ? 2 + random_.below(2) : 1; steps > 0; --steps) {
            addStep(task, onlyKernels);
        }
        return task;
    }

    /// The kernels are to run once more.
    void repeatKernels() const {
        std::ranges::for_each(kernelEffects_, [](const auto& effect) { effect(); });
    }

    /// Waits for the tasks, and throws unless all is right.
    void judge(tasks::Core& core, const std::string& subject) const {
        std::string problem = core.scheduler().waitForAll();
        if (problem.empty()) {
            problem = firstMismatch(core);
        }
        if (!problem.empty()) {
            throw Error::failure(subject + ": " + problem);
        }
    }

private:
    /// Empty if all is right.
    std::string firstMismatch(tasks::Core& core) const {
        std::ranges::for_each(memory_, [&](const runtime::Memory& memory) { core.fetch(memory); });
        for (std::size_t list = 0; list < found_.size(); ++list) {
            const Words& right = list < expected_.size() ? expected_[list] : downloads_[list - expected_.size()];
            if (const auto [wrong, wanted] = std::ranges::mismatch(found_[list], right); wanted != right.end()) {
                return fmt::format("element {} of {} {} is {}, not {}", wanted - right.begin(),
                                   list < expected_.size() ? "buffer" : "download", list, *wrong, *wanted);
            }
        }
        return {};
    }

    static constexpr std::size_t length = RandomGraphs::bufferBytes / 4;

    struct Part {
        runtime::Memory memory;
        std::span<std::uint32_t> expected;
    };

    Part partOf(std::size_t buffer, std::size_t count) {
        const std::size_t first = random_.below(length - count + 1);
        return {memory_[buffer].part(4 * first, 4 * count), std::span(expected_[buffer]).subspan(first, count)};
    }

    void addStep(runtime::Task& task, bool onlyKernels) {
        // Few sizes, since OpenCL drivers compile anew for each.
        const std::size_t count = std::array<std::size_t, 3>{24, 96, length}[random_.below(3)];
        const std::size_t written = random_.below(expected_.size());
        const auto another = [&] {
            return partOf((written + 1 + random_.below(expected_.size() - 1)) % expected_.size(), count);
        };
        const Part a = another();
        const Part b = another();
        const Part c = partOf(written, count);
        const auto salt = static_cast<std::uint32_t>(random_.next());
        runtime::Range range{count};
        range.block[0] = 32;
        switch (onlyKernels ? 4 + random_.below(6) : random_.below(10)) {
        case 0:
            task.copy(a.memory, c.memory);
            std::ranges::copy(a.expected, c.expected.begin());
            break;
        case 1:
            std::ranges::fill(c.expected, salt);
            task.upload(uploads_.emplace_back(count, salt).data(), c.memory);
            break;
        case 2:
            downloads_.emplace_back(a.expected.begin(), a.expected.end());
            task.download(a.memory, found_.emplace_back(count).data());
            break;
        case 3:
            task.host([](const runtime::Call& call) { std::ranges::reverse(call.memory<std::uint32_t>(0)); },
                      {runtime::inOut(c.memory)});
            std::ranges::reverse(c.expected);
            break;
        case 4:
            task.kernel(count_, range, {static_cast<int>(count), salt, runtime::out(c.memory)});
            kernelEffects_.emplace_back([=] { std::iota(c.expected.begin(), c.expected.end(), salt); })();
            break;
        default:
            task.kernel(mix_, range,
                        {static_cast<int>(count), salt, runtime::in(a.memory), runtime::in(b.memory),
                         runtime::inOut(c.memory)});
            kernelEffects_.emplace_back([=] {
                for (std::size_t i = 0; i < count; ++i) {
                    c.expected[i] = c.expected[i] * 31 + a.expected[i] * salt + (b.expected[i] >> 3);
                }
            })();
        }
    }

    Random random_;
    runtime::Kernel mix_;
    runtime::Kernel count_;
    std::array<Words, RandomGraphs::buffers> expected_;
    std::vector<Words> downloads_;
    std::vector<Words> uploads_;
    std::vector<Words> found_; ///< The buffers, and then the downloads.
    std::vector<runtime::Memory> memory_;
    std::vector<std::function<void()>> kernelEffects_;
};

template <std::size_t MemoryLimit>
void runsRandomGraphs(const DeviceInfo& device) {
    std::vector<DeviceInfo> devices{device};
    if (!tasks::computesOnHost(device)) {
        devices.push_back(hostDevice());
    }
    tasks::Core core(devices, {.memoryLimit = MemoryLimit, .history = ""});
    RandomGraphs graphs(core);
    const std::uint64_t count = RandomGraphs::howMany(25);
    for (const std::string& policy : usualPolicies()) {
        for (std::uint64_t seed = 0; seed < count; ++seed) {
            graphs.check(seed, policy);
        }
    }
    for (std::uint64_t seed = 0; seed < count; ++seed) {
        graphs.checkRepeated(seed, seed % 2 == 0 ? device.id : "heft");
    }
}

} // namespace

RandomGraphs::RandomGraphs(tasks::Core& core) : core_(core) {
    const std::string cuda = "#define KERNEL extern \"C\" __global__\n#define GLOBAL\n"
                             "#define EACH(i, n) if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)\n";
    const std::map<std::string, std::string> preludes{
        {"k.c", "#define KERNEL\n#define GLOBAL\n#define EACH(i, n) for (int i = 0; i < n; i++)\n"},
        {"k.cl", "#define KERNEL __kernel\n#define GLOBAL __global\n#define EACH(i, n) const int i = get_global_id(0); "
                 "if (i < n)\n"},
        {"k.cu", cuda},
        {"k.hip", cuda}};
    for (const auto& [kernel, name] : {std::pair(&mix_, "mix_in"), {&count_, "count_up"}}) {
        std::vector<std::unique_ptr<tasks::Code>> variants;
        for (const auto& [file, prelude] : preludes) {
            saveFile(sources_.path() / file, prelude + randomGraphKernels);
            variants.push_back(tasks::makeSourceCode({sources_.path() / file}, name));
        }
        *kernel = core.kernel(name, std::move(variants));
    }
}

void RandomGraphs::check(std::uint64_t seed, const std::string& policy) {
    GraphDealer dealer(core_, seed, mix_, count_);
    runtime::Graph graph;
    try {
        for (std::size_t left = 5 + seed % 23; left > 0; --left) { // Every other one is a stream.
            const runtime::Task task = dealer.next().policy(policy);
            if (seed % 2 == 0) {
                graph.add(task);
            } else {
                core_.submit(task);
            }
        }
        core_.submit(graph);
    } catch (const Error&) {
        core_.scheduler().waitForAll();
        throw;
    }
    dealer.judge(core_, fmt::format("graph {} under {}", seed, policy));
}

void RandomGraphs::checkRepeated(std::uint64_t seed, const std::string& policy) {
    GraphDealer dealer(core_, seed, mix_, count_);
    runtime::Graph graph;
    for (std::size_t left = 5 + seed % 41; left > 0; --left) {
        graph.add(dealer.next(true).policy(policy));
    }
    for (int round = 1; round <= 5; ++round) {
        core_.submit(graph);
        if (round != 3) { // Once, it comes again before it has ended.
            dealer.judge(core_, fmt::format("round {} of repeated graph {} under {}", round, seed, policy));
        }
        dealer.repeatKernels();
    }
}

std::uint64_t RandomGraphs::howMany(std::uint64_t usual) {
    const std::optional<std::string> asked = environmentVariable("TUTTI_RANDOM_GRAPHS");
    return asked ? std::strtoull(asked->c_str(), nullptr, 10) : usual;
}

SelftestCases runtimeCases(const DeviceInfo& device) {
    SelftestCases cases{{"runs random graphs under every policy", runsRandomGraphs<0>}};
    if (!tasks::computesOnHost(device)) {
        cases.push_back(
            {"evicts memory when it is full", runsRandomGraphs<RandomGraphs::buffers / 2 * RandomGraphs::bufferBytes>});
    }
    return cases;
}

} // namespace tutti

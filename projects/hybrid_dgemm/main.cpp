// One DGEMM over the CPU and an accelerator, tuned while it runs. Every time includes the copies.
//
//   hybrid_dgemm [SIZE [GROUPS]] [--exhaustive] [--gpu-kernel]
//
// GROUPS confines the accelerator to that many compute units. --exhaustive then measures every configuration, to show
// how near the search came. --gpu-kernel runs the GPU's kernel even on a CPU.
#include "accelerator.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <future>
#include <omp.h>
#include <tutti/online.hpp>
#include <vector>

namespace {

constexpr std::size_t mostPadding = 32;

struct Plan {
    int padding = 0;
    bool pinned = false;
    std::string split = "A";
    int share = 50;
};

class Machine {
public:
    Machine(std::size_t size, std::size_t groups, bool asGpu)
        : size_(size), capacity_(size * (size + mostPadding)), accelerator_(capacity_, asGpu),
          pageable_(3 * capacity_) {
        // Two CPU devices take half of the cores each. A GPU needs one to drive it.
        const int cores = omp_get_max_threads();
        groups_ = groups == 0 && accelerator_.isCpu() ? std::max(cores / 2, 1) : groups;
        threads_ = std::max(cores - static_cast<int>(accelerator_.isCpu() ? groups_ : 1), 1);
    }

    std::string describe() const {
        return "OpenMP with " + std::to_string(threads_) + " of the cores, and " + accelerator_.name() + " with " +
               (groups_ > 0 ? std::to_string(groups_) : "all") + " of its compute units";
    }

    /// Seconds, or infinity if the result is wrong.
    double run(const Plan& plan) {
        const Product whole = layOut(plan);
        const std::size_t theirs = size_ * plan.share / 100;
        Product accelerated = whole;
        Product own = whole;
        if (plan.split == "A") {
            accelerated.rows = theirs;
            own.rows -= theirs;
            own.a += theirs * whole.pitch;
            own.c += theirs * whole.pitch;
        } else {
            accelerated.columns = theirs;
            own.columns -= theirs;
            own.b += theirs;
            own.c += theirs;
        }
        const auto start = std::chrono::steady_clock::now();
        auto other = std::async(std::launch::async, [&] { accelerator_.multiply(accelerated, groups_); });
        multiplyOnHost(own, threads_);
        other.get();
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        const bool right = isRight(whole);
        alwaysRight_ = alwaysRight_ && right;
        return right ? took.count() : HUGE_VAL;
    }

    bool wasAlwaysRight() const { return alwaysRight_; }

private:
    /// An application would keep its matrices in the winning layout, so this is not timed.
    Product layOut(const Plan& plan) {
        double* a = plan.pinned ? accelerator_.pinnedMemory() : pageable_.data();
        double* b = a + capacity_;
        double* c = b + capacity_;
        const std::size_t pitch = size_ + plan.padding;
        ++turn_; // New inputs, so that nothing left on the accelerator can pass for the answer.
#pragma omp parallel for num_threads(threads_)
        for (std::size_t i = 0; i < size_; ++i) {
            for (std::size_t j = 0; j < size_; ++j) {
                a[i * pitch + j] = static_cast<double>((i * 31 + j * 17 + turn_) % 251) / 251 - 0.5;
                b[i * pitch + j] = static_cast<double>((i * 13 + j * 29 + turn_) % 241) / 241 - 0.5;
                c[i * pitch + j] = NAN;
            }
        }
        return {a, b, c, size_, size_, size_, pitch};
    }

    std::size_t size_;
    std::size_t capacity_;
    Accelerator accelerator_;
    std::vector<double> pageable_;
    std::size_t groups_ = 0;
    int threads_ = 1;
    std::size_t turn_ = 0;
    bool alwaysRight_ = true;
};

struct Contender {
    std::string label;
    Plan plan;
};

void require(tutti::online::Outcome outcome) {
    if (!outcome) {
        throw std::runtime_error(outcome.message);
    }
}

/// Runs until the tuner has converged. `options` are pairs of a name and a value.
Contender tune(Machine& machine, const std::string& label, std::size_t size, std::size_t groups,
               std::initializer_list<std::pair<const char*, const char*>> options) {
    tutti::online::Tuner tuner("hybrid_dgemm");
    require(tuner.loadSpace(SOURCES "/hybrid_dgemm.lanai"));
    require(tuner.set("size", std::to_string(size)));
    require(tuner.set("groups", std::to_string(groups)));
    require(tuner.option("default", "padding=0 pinned=False split=A share=50"));
    require(tuner.option("unit", "s"));
    for (const auto& [name, value] : options) {
        require(tuner.option(name, value));
    }
    require(tuner.start());

    Plan plan;
    for (int iterations = 0;; ++iterations) {
        require(tuner.fetch());
        tuner.get("padding", plan.padding);
        tuner.get("pinned", plan.pinned);
        tuner.get("split", plan.split);
        tuner.get("share", plan.share);
        if (tuner.converged()) {
            std::printf("%s after %d iterations: %s\n", label.c_str(), iterations, tuner.configuration().c_str());
            return {label, plan};
        }
        const double seconds = machine.run(plan);
        require(std::isfinite(seconds) ? tuner.report(seconds) : tuner.reject("The product is wrong."));
    }
}

/// In turns, so that a change in the machine's speed falls on all alike.
void compare(Machine& machine, const std::vector<Contender>& contenders, std::size_t size) {
    constexpr std::size_t rounds = 9;
    std::vector<std::vector<double>> times(contenders.size());
    for (std::size_t run = 0; run < rounds * contenders.size(); ++run) {
        times[run % times.size()].push_back(machine.run(contenders[run % times.size()].plan));
    }
    std::ranges::for_each(times, std::ranges::sort);
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        const double median = times[i][rounds / 2];
        std::printf("%-20s %9.2f ms %9.1f GFLOP/s %6.2f times the tuned time\n", contenders[i].label.c_str(),
                    median * 1e3, 2 * std::pow(size, 3) / median / 1e9, median / times[0][rounds / 2]);
    }
}

} // namespace

int main(int count, char** words) try {
    std::vector<std::string> arguments(words + 1, words + count);
    const bool exhaustive = std::erase(arguments, "--exhaustive") > 0;
    const bool asGpu = std::erase(arguments, "--gpu-kernel") > 0;
    const auto isNumber = [](const std::string& word) {
        return !word.empty() && word.size() < 6 && word.find_first_not_of("0123456789") == word.npos;
    };
    if (arguments.size() > 2 || !std::ranges::all_of(arguments, isNumber) ||
        (!arguments.empty() && std::stoul(arguments[0]) == 0)) {
        std::fputs("usage: hybrid_dgemm [SIZE [GROUPS]] [--exhaustive] [--gpu-kernel]\n", stderr);
        return 2;
    }
    const std::size_t size = arguments.empty() ? 1024 : std::stoul(arguments[0]);
    const std::size_t groups = arguments.size() < 2 ? 0 : std::stoul(arguments[1]);
    Machine machine(size, groups, asGpu);
    std::puts(machine.describe().c_str());

    // With the first iteration and the final, a budget of 32 takes at most 40 iterations.
    const Contender tuned = tune(machine, "Tuned", size, groups, {{"budget", "32"}});
    std::vector<Contender> contenders{
        tuned, {"Default", {}}, {"CPU alone", tuned.plan}, {"Accelerator alone", tuned.plan}};
    contenders[2].plan.share = 0;
    contenders[3].plan.share = 100;
    if (exhaustive) {
        contenders.push_back(tune(machine, "Exhaustive", size, groups,
                                  {{"strategy", "exhaustive"}, {"samples", "3"}, {"database", ""}}));
    }
    compare(machine, contenders, size);
    const bool right = machine.wasAlwaysRight();
    std::puts(right ? "Verified." : "A product is wrong.");
    return right ? 0 : 1;
} catch (const std::exception& problem) {
    std::fprintf(stderr, "hybrid_dgemm: %s\n", problem.what());
    return 1;
}

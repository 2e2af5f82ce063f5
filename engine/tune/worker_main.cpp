// The worker's side: one request at a time, each answered by one message unless it says otherwise.
#include "core/error.h"
#include "device/backends.h"
#include "device/clocks.h"
#include "device/conformance.h"
#include "device/counters/meter.h"
#include "device/division.h"
#include "device/program.h"
#include "tune/measurement.h"
#include "tune/remote/device_server.h"
#include "tune/worker.h"
#include "tune/workload.h"

#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <future>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace tutti {
namespace {

using namespace std::chrono_literals;

/// However the parent ends, the kernel closes its end of the channel. This thread then takes down the worker and its
/// compilers, even while the main thread is stuck in a kernel.
void endWithParent(int channel, const Path& scratch) {
    prctl(PR_SET_PDEATHSIG, SIGCONT); // Wakes this process if the parent dies while it has it suspended.
    std::thread([channel, scratch] {
        for (pollfd closed{channel, POLLRDHUP, 0}; poll(&closed, 1, -1) <= 0;) {
        }
        const auto tidying = std::async(std::launch::async, [&] { std::filesystem::remove_all(scratch); });
        tidying.wait_for(500ms); // A busy disk must not keep a kernel alive.
        kill(getpgrp() == getpid() ? 0 : getpid(), SIGKILL);
    }).detach();
}

class Server {
public:
    // Kernels and drivers print to standard output, so the channel moves away from it.
    explicit Server(std::function<Json(const Json&)> others)
        : others_(std::move(others)), input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
          output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
        dup2(FileDescriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    }

    [[noreturn]] void serve() {
        MessageBuffer requests;
        while (requests.readFrom(input_.get())) {
            while (const auto request = requests.next()) {
                reply(answer(*request));
            }
        }
        std::this_thread::sleep_for(started_ ? 5s : 0s); // The other thread is cleaning up.
        _exit(0);
    }

private:
    Json answer(const Json& request) {
        static const std::map<std::string, Json (Server::*)(const Json&)> handlers{
            {"start", &Server::start},
            {"list", &Server::list},
            {"describe", &Server::describe},
            {"compile", &Server::compile},
            {"prepare", &Server::prepare},
            {"reference", &Server::reference},
            {"verify", &Server::verify},
            {"sample", &Server::sample},
            {"finish", &Server::finishCompiling},
            {"selftest", &Server::runCase},
            {"assembly", &Server::assembly},
            {"save_expected", &Server::saveExpected},
            {"divide", &Server::divide},
            {"count", &Server::count},
            {"device", &Server::useDevice},
            {"compiler", &Server::compilerFor}};
        return answerOrError([&] {
            journal_.setKept(request.value("journal", false));
            const auto handler = handlers.find(request.at("do"));
            Json result = handler != handlers.end() ? (this->*handler->second)(request) : others_(request);
            return journal_.kept() ? journal_.attachTo(std::move(result)) : result;
        });
    }

    void reply(const Json& message) {
        std::fflush(stdout);
        const std::string bytes = encodeMessage(message);
        for (std::string_view rest = bytes; !rest.empty();) {
            const ssize_t sent = write(output_.get(), rest.data(), rest.size());
            if (sent < 0 && errno != EINTR) {
                return;
            }
            rest.remove_prefix(std::max<ssize_t>(sent, 0));
        }
        sinceReply_.restart();
    }

    Json start(const Json& request) {
        std::signal(SIGPIPE, SIG_IGN);
        std::signal(SIGHUP, SIG_IGN); // An orphaned, suspended group gets this; the other thread must live to clean up.
        const rlimit noCoreFiles{0, 0};
        setrlimit(RLIMIT_CORE, &noCoreFiles);
        endWithParent(input_.get(), request.at("scratch").get<std::string>());
        started_ = true;
        std::filesystem::current_path(request.at("folder").get<std::string>());
        return Json::object();
    }

    Json list(const Json& request) {
        Json devices = Json::array();
        for (const DeviceInfo& device :
             listDevices(request.at("backend"), request.value("compiler", CompilerIs::Needed))) {
            devices.push_back(toJson(device));
        }
        return devices;
    }

    Json describe(const Json& request) {
        return toJson(describeDevice(request.at("id"), request.value("compiler", CompilerIs::Needed)));
    }

    Json compilerFor(const Json& request) {
        const DeviceInfo device = deviceInfoFromJson(request.at("device"));
        return {{"compiler", findBackend(device.backend).instance().compilerOf(device)}};
    }

    Json useDevice(const Json& request) { return deviceServer_.answer(request); }

    Json divide(const Json& request) {
        const std::unique_ptr<Device> device = openDevice(deviceInfoFromJson(request.at("device")));
        return device->divide(request.at("counts").get<std::vector<std::int64_t>>())->granted;
    }

    Json runCase(const Json& request) {
        const DeviceInfo device = deviceInfoFromJson(request.at("device"));
        conformanceCases(device).at(request.at("case")).run(device);
        return Json::object();
    }

    Json compile(const Json& request) {
        if (!compiler_) {
            setpriority(PRIO_PROCESS, 0, std::min(getpriority(PRIO_PROCESS, 0) + 5, 19)); // Measurements go first.
            compiler_ = makeCompiler(deviceInfoFromJson(request.at("device")));
        }
        compiled_ = kernelSpecFromJson(request.at("kernel"));
        return toJson(compiler_->compile(compiled_));
    }

    Json finishCompiling(const Json& /*request*/) { return {{"usable", compiler_->finishForLaunch(compiled_)}}; }

    Json assembly(const Json& request) {
        const auto compiler = makeCompiler(deviceInfoFromJson(request.at("device")));
        return {{"text", compiler->assembly(kernelSpecFromJson(request.at("kernel")))}};
    }

    Json prepare(const Json& request) {
        const DeviceInfo device = deviceInfoFromJson(request.at("device"));
        meters_.clear();
        workload_.emplace(device, argumentsFromJson(request.at("arguments")), request.at("flush_cache"), journal_);
        clocks_.emplace(device.hardware);
        device_ = device;
        return Json::object();
    }

    Json reference(const Json& request) {
        workload_->load(binaryFromJson(request.at("binary")), launchFromJson(request.at("launch")));
        workload_->adoptAsReference();
        return Json::object();
    }

    Json saveExpected(const Json& request) {
        for (const Json& entry : request.at("paths")) {
            workload_->saveExpected(entry.at(0), entry.at(1));
        }
        return Json::object();
    }

    /// Loads a variant, runs it once untimed, and checks it. Like sample(), it sends {"launching": true} when the time
    /// limit for a launch begins, and {"launching": false} when it ends.
    Json verify(const Json& request) {
        Json judgement = judged([&] {
            samples_.clear();
            seen_ = {};
            limit_ = request.at("limit");
            const std::int64_t start = profiling::now();
            workload_->load(binaryFromJson(request.at("binary")), launchFromJson(request.at("launch")));
            workload_->reset();
            journal_.note(profiling::Operation::HostWork, "load", start);
            reply({{"launching", true}});
            used_ = launch();
        });
        if (judgement["status"] == nameOf(Status::Ok)) {
            judgement["metrics"] = workload_->metrics(request.at("error"));
        }
        return judgement;
    }

    /// Takes the timed samples, or as many as fit in the limit, and checks the last one's work.
    Json sample(const Json& request) {
        return judged([&] {
            reply({{"launching", true}});
            warmUp(request.at("warm_up"));
            const std::size_t count = request.at("count");
            while (samples_.empty() || (samples_.size() < count && used_ + samples_.back() <= limit_)) {
                samples_.push_back(launch());
                used_ += samples_.back();
                if (samples_.back() >= 5ms) { // A reading takes about 1 ms, in which a GPU would cool and slow down.
                    readClocks();
                }
            }
            readClocks();
        });
    }

    Json count(const Json& request) {
        const bool launches = request.contains("binary");
        const Binary binary = launches ? binaryFromJson(request["binary"]) : Binary();
        if (launches) {
            workload_->load(binary, launchFromJson(request.at("launch")));
            workload_->reset();
            workload_->run();
        }
        const Meter::Subject subject{[this] {
                                         workload_->rewind();
                                         workload_->device().usable(); // Waits for it, or the launch would.
                                     },
                                     [this] { return workload_->launch(); }, !binary.isProgram};
        Metrics metrics;
        MissingCounters missing;
        for (const std::string counter : request.at("counters")) {
            try {
                std::unique_ptr<Meter>& meter = meters_[counter];
                meter = meter ? std::move(meter) : openMeter(device_, counter);
                const std::vector<double> values = launches ? meter->measure(subject) : std::vector<double>();
                for (std::size_t i = 0; i < values.size(); ++i) {
                    metrics[columnsOfCounter(counter).at(i)] = values[i];
                }
            } catch (const Error& error) {
                missing[counter] = error.cause();
            }
        }
        return {{"metrics", metrics}, {"missing", missing}};
    }

    /// It can take thousands of launches, which the journal has as one.
    void warmUp(Nanoseconds time) {
        const std::int64_t start = profiling::now();
        const bool kept = journal_.kept();
        journal_.setKept(false);
        for (const Stopwatch warming; used_ + warming.elapsed() < time;) {
            launch();
        }
        journal_.setKept(kept);
        if (used_ < time) {
            journal_.note(profiling::Operation::Kernel, "warm-up", start);
        }
    }

    /// A reading stands for all samples since the last.
    void readClocks() {
        if (const auto now = seen_.covered < samples_.size() ? clocks_->read() : std::nullopt) {
            seen_.lowest = seen_.lowest && seen_.lowest->coreMegahertz < now->coreMegahertz ? seen_.lowest : now;
            for (; seen_.covered < samples_.size(); ++seen_.covered) {
                if (now->throttled) {
                    seen_.throttled.push_back(seen_.covered);
                }
            }
        }
    }

    struct TooSlow {};

    Nanoseconds launch() {
        if (sinceReply_.elapsed() > 50ms) { // Not before every launch: waking the parent would disturb short ones.
            reply({{"launching", true}});
        }
        const Nanoseconds time = workload_->run();
        if (time > limit_) {
            throw TooSlow();
        }
        return time;
    }

    template <typename Step>
    Json judged(Step step) {
        Verdict verdict;
        try {
            step();
            reply({{"launching", false}});
            const std::int64_t start = profiling::now();
            verdict = workload_->check();
            journal_.note(profiling::Operation::HostWork, "verify", start);
        } catch (const TooSlow&) {
            workload_->check(); // For the guards' sake.
            verdict.status = Status::Timeout;
        } catch (const BuildFailure& failure) {
            verdict = {Status::CompileError, failure.what()};
        } catch (const std::exception& problem) {
            verdict = {Status::RuntimeError, problem.what()};
        }
        const bool usable = verdict.status == Status::Ok || (workload_->trustworthy() && workload_->device().usable());
        Json judgement{
            {"status", nameOf(verdict.status)}, {"text", verdict.text}, {"usable", usable}, {"samples", samples_}};
        if (seen_.lowest) {
            judgement["clocks"] = {seen_.lowest->coreMegahertz, seen_.lowest->memoryMegahertz, seen_.throttled};
        }
        return judgement;
    }

    std::function<Json(const Json&)> others_;
    FileDescriptor input_;
    FileDescriptor output_;
    bool started_ = false;
    Stopwatch sinceReply_;

    std::unique_ptr<Compiler> compiler_;
    KernelSpec compiled_;

    Journal journal_;
    std::optional<Workload> workload_;
    DeviceInfo device_;
    std::map<std::string, std::unique_ptr<Meter>> meters_;
    DeviceServer deviceServer_;
    std::optional<ClockMonitor> clocks_;
    struct {
        std::optional<Clocks> lowest;
        std::vector<std::size_t> throttled;
        std::size_t covered = 0;
    } seen_;
    Nanoseconds limit_{};
    Nanoseconds used_{};
    std::vector<Nanoseconds> samples_;
};

} // namespace

void serveAsWorker(const std::function<Json(const Json&)>& others) {
    setenv("LANGUAGE", "C", 1); // Compilers' logs are searched for English words.
    Server(others).serve();
}

} // namespace tutti

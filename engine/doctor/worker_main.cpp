// The worker's side: one request at a time, each answered by one message unless it says otherwise.
#include "core/error.h"
#include "device/backends.h"
#include "device/division.h"
#include "doctor/conformance.h"
#include "kernel/measure/measuring_service.h"
#include "kernel/remote/device_service.h"
#include "worker/worker.h"

#include <csignal>
#include <fcntl.h>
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
        static const std::map<std::string, Json (Server::*)(const Json&)> handlers{{"start", &Server::start},
                                                                                   {"list", &Server::list},
                                                                                   {"describe", &Server::describe},
                                                                                   {"compile", &Server::compile},
                                                                                   {"finish", &Server::finishCompiling},
                                                                                   {"selftest", &Server::runCase},
                                                                                   {"assembly", &Server::assembly},
                                                                                   {"divide", &Server::divide},
                                                                                   {"device", &Server::useDevice},
                                                                                   {"compiler", &Server::compilerFor}};
        return answerOrError([&] {
            journal_.setKept(request.value("journal", false));
            const auto handler = handlers.find(request.at("do"));
            std::optional<Json> own = handler != handlers.end() ? std::optional((this->*handler->second)(request))
                                                                : measuring_.answer(request);
            Json result = own ? std::move(*own) : others_(request);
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

    std::function<Json(const Json&)> others_;
    FileDescriptor input_;
    FileDescriptor output_;
    bool started_ = false;

    std::unique_ptr<Compiler> compiler_;
    KernelSpec compiled_;

    Journal journal_;
    MeasuringService measuring_{journal_, [this](const Json& message) { reply(message); }};
    DeviceService deviceServer_;
};

} // namespace

void serveAsWorker(const std::function<Json(const Json&)>& others) {
    setenv("LANGUAGE", "C", 1); // Compilers' logs are searched for English words.
    Server(others).serve();
}

} // namespace tutti

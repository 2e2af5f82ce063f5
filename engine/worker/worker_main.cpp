// The worker's side: it answers one request at a time, and ends with its parent.
#include "core/files.h"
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

void start(const StartWorker& request, int channel) {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGHUP, SIG_IGN); // An orphaned, suspended group gets this; the other thread must live to clean up.
    const rlimit noCoreFiles{0, 0};
    setrlimit(RLIMIT_CORE, &noCoreFiles);
    endWithParent(channel, request.scratch);
    std::filesystem::current_path(request.folder);
}

void sendToParent(int channel, const Message& message) {
    std::fflush(stdout);
    const std::string bytes = framed(message);
    for (std::string_view rest = bytes; !rest.empty();) {
        const ssize_t sent = write(channel, rest.data(), rest.size());
        if (sent < 0 && errno != EINTR) {
            return;
        }
        rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
}

} // namespace

void serveAsWorker(Services& services) {
    setEnvironmentVariable("LANGUAGE", "C"); // Compilers' logs are searched for English words.
    // Kernels and drivers print to standard output, so the channel moves away from it.
    const int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(FileDescriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);

    bool started = false;
    services.on<StartWorker>([&](const StartWorker& request) {
        started = true;
        start(request, input);
    });
    services.setTimeLimit = [output](Nanoseconds limit) {
        sendToParent(output, {.kind = Message::Kind::TimeLimit, .body = encode(limit)});
    };
    MessageBuffer requests;
    while (requests.readFrom(input)) {
        while (std::optional<Message> request = requests.next()) {
            sendToParent(output, services.accept(std::move(*request))());
        }
    }
    std::this_thread::sleep_for(started ? 5s : 0s); // The other thread is cleaning up.
    _exit(0);
}

} // namespace tutti

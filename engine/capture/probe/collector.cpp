// A thread that writes the log out, so that little is lost however the program ends.
#include "capture/probe/probe.h"

#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace tutti::probe {
namespace {

using Collect = void (*)(bool);

struct Collector {
    std::array<std::atomic<Collect>, 2> sources{}; ///< CUDA's and OpenCL's.
    std::atomic<pid_t> process = 0;                ///< The one that has the thread.
    std::array<int, 2> lastCall{};                 ///< Two pipes, since a signal's handler may use little else.
    std::array<int, 2> answer{};
};

void collectAll(bool isLast) {
    for (const std::atomic<Collect>& source : lasting<Collector>().sources) {
        if (const Collect collect = source; collect != nullptr) {
            guarded([&] { collect(isLast); });
        }
    }
    flushLog();
}

bool takeByte(int pipe, int milliseconds) {
    pollfd readable{pipe, POLLIN, 0};
    char byte = 0;
    return poll(&readable, 1, milliseconds) > 0 && readable.revents == POLLIN && read(pipe, &byte, 1) == 1;
}

bool sendByte(int pipe) {
    return write(pipe, "!", 1) == 1;
}

void collectUntilTheEnd() {
    constexpr std::chrono::milliseconds period(50);
    const Collector& collector = lasting<Collector>();
    while (true) {
        const auto due = std::chrono::steady_clock::now() + period;
        const bool isLast = takeByte(collector.lastCall[0], period.count());
        if (!isLast) {
            std::this_thread::sleep_until(due); // The program may have closed the pipe.
        }
        collectAll(isLast);
        if (isLast) {
            sendByte(collector.answer[1]);
            return; // The drivers may be taken down from now on.
        }
    }
}

/// The wait is limited, since a thread that crashed may hold a lock that the collector needs.
void collectForTheLastTime(int milliseconds) {
    Collector& collector = lasting<Collector>();
    if (pid_t own = getpid(); collector.process.compare_exchange_strong(own, -own) && sendByte(collector.lastCall[1])) {
        takeByte(collector.answer[0], milliseconds);
    }
}

void dieBy(int number) {
    collectForTheLastTime(2000);
    std::signal(number, SIG_DFL);
    raise(number);
}

void catchDeadlySignals() {
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
        struct sigaction action {};
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = dieBy;
            sigfillset(&action.sa_mask);
            sigaction(number, &action, nullptr);
        }
    }
}

} // namespace

void collectRegularly(Collect collect) {
    Collector& collector = lasting<Collector>();
    for (std::atomic<Collect>& source : collector.sources) {
        if (Collect found = nullptr; source.compare_exchange_strong(found, collect) || found == collect) {
            break;
        }
    }
    pid_t before = collector.process;
    if (std::abs(before) == getpid() || !collector.process.compare_exchange_strong(before, getpid())) {
        return;
    }
    if (pipe2(collector.lastCall.data(), O_CLOEXEC) != 0 || pipe2(collector.answer.data(), O_CLOEXEC) != 0) {
        collector.process = -getpid();
        return;
    }
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual); // The program's signals are for its own threads.
    guarded([] { std::thread(collectUntilTheEnd).detach(); });
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    catchDeadlySignals();
    std::atexit([] { collectForTheLastTime(30'000); });
}

} // namespace tutti::probe

#include "worker/arbiter.h"

#include "core/duration.h"
#include "core/run_control.h"
#include "device/device_info.h"

#include <algorithm>
#include <csignal>
#include <sys/wait.h>
#include <thread>

namespace tutti {
namespace {

bool hasStopped(pid_t child) {
    siginfo_t state{};
    return waitid(P_PID, child, &state, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

} // namespace

Arbiter::Turn::Turn(Arbiter& arbiter, const std::string& hardware, const std::stop_token& stop)
    : arbiter_(arbiter), hardware_(hardware) {
    std::unique_lock lock(arbiter.mutex_);
    Queue& queue = arbiter.queues_[hardware];
    const std::size_t ticket = queue.issued++;
    // An abandoned ticket blocks those behind it, but they are being stopped too.
    if (!arbiter.turnEnded_.wait(lock, stop, [&] { return queue.serving == ticket; })) {
        throw Stopped();
    }
    lock.unlock();
    std::optional<Quiet> quiet; // Another sweep is timing the CPU, and this one's compilers would disturb that.
    lock_.emplace(hardware, stop, [&] {
        if (hardware == hostHardware) {
            quiet.emplace(arbiter);
        }
    });
}

Arbiter::Turn::~Turn() {
    lock_.reset();
    const std::scoped_lock lock(arbiter_.mutex_);
    ++arbiter_.queues_[hardware_].serving;
    arbiter_.turnEnded_.notify_all();
}

Arbiter::Background::Background(Arbiter& arbiter, pid_t group) : arbiter_(arbiter), group_(group) {
    const std::scoped_lock lock(arbiter.mutex_);
    arbiter.background_.insert(group);
    if (arbiter.quiet_) {
        kill(-group, SIGSTOP);
    }
}

Arbiter::Background::~Background() {
    const std::scoped_lock lock(arbiter_.mutex_);
    arbiter_.background_.erase(group_);
    if (arbiter_.quiet_) {
        kill(-group_, SIGCONT);
    }
}

bool Arbiter::Background::suspended() const {
    const std::scoped_lock lock(arbiter_.mutex_);
    return arbiter_.quiet_;
}

Arbiter::Quiet::Quiet(Arbiter& arbiter) : arbiter_(arbiter) {
    const std::scoped_lock lock(arbiter.mutex_);
    arbiter.quiet_ = true;
    for (const pid_t group : arbiter.background_) {
        kill(-group, SIGSTOP);
    }
    // The wait is bounded, since a process caught in vfork() cannot stop before its stopped child has moved on.
    const Stopwatch waited;
    while (!std::ranges::all_of(arbiter.background_, hasStopped) && waited.elapsed() < std::chrono::milliseconds(20)) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
}

Arbiter::Quiet::~Quiet() {
    const std::scoped_lock lock(arbiter_.mutex_);
    arbiter_.quiet_ = false;
    for (const pid_t group : arbiter_.background_) {
        kill(-group, SIGCONT);
    }
}

} // namespace tutti

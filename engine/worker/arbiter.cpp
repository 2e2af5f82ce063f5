#include "worker/arbiter.h"

#include "core/duration.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/run_control.h"
#include "core/text.h"
#include "worker/remote/mpi_rank.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <functional>
#include <optional>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>

namespace tutti {
namespace {

/// A process waits for the hardware while it holds the gate. So one that has just had its turn queues behind it.
constexpr off_t gateByte = 0;
constexpr off_t hardwareByte = 1;

FileDescriptor openLockFile(const std::string& hardware) {
    // Jobs on other cores of the same machine do not wait for each other.
    const std::string identity =
        hardware == hostHardware ? fmt::format("{}", fmt::join(usableCoreNumbers(), ",")) : hardware;
    const Path path = Path(environmentVariable("TUTTI_LOCK_DIR").value_or("/tmp")) /
                      fmt::format("tutti-{:.12}.lock", contentHash(identity));
    constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    FileDescriptor made(open(path.c_str(), flags | O_CREAT | O_EXCL, 0600));
    if (made.get() < 0) {
        return FileDescriptor(open(path.c_str(), flags));
    }
    fchmod(made.get(), 0666); // It stays empty, and other users must be able to lock it.
    return made;
}

struct flock lockOn(off_t byte, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_start = byte;
    lock.l_len = 1;
    return lock;
}

bool isSuspended(pid_t process) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
    const std::size_t nameEnd = line.rfind(") ");
    return nameEnd != std::string::npos && lowerCase(line.substr(nameEnd + 2, 1)) == "t";
}

/// False if it is worth waiting for the byte.
bool tryToLock(int file, off_t byte) {
    struct flock lock = lockOn(byte, F_WRLCK);
    if (fcntl(file, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES)) {
        return true;
    }
    return fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && isSuspended(lock.l_pid);
}

/// Waits until no other Tutti process of this machine has the hardware, and returns the lock on it. `beforeWaiting` is
/// called once if there is a wait. The lock is on a file in /tmp, or in $TUTTI_LOCK_DIR. It is skipped if that file
/// cannot be had, and while the process that holds it is suspended.
FileDescriptor lockHardware(const std::string& hardware, const std::stop_token& stop,
                            const std::function<void()>& beforeWaiting) {
    if (hardware == hostHardware && launcherRank()) { // Whoever started the job has shared out the cores.
        return FileDescriptor();
    }
    FileDescriptor file = openLockFile(hardware);
    bool waiting = false;
    for (const off_t byte : {gateByte, hardwareByte}) {
        while (!tryToLock(file.get(), byte)) {
            if (!std::exchange(waiting, true)) {
                beforeWaiting();
            }
            throwIfStopped(stop);
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    }
    struct flock gate = lockOn(gateByte, F_UNLCK);
    fcntl(file.get(), F_SETLK, &gate);
    return file;
}

bool hasStopped(pid_t child) {
    siginfo_t state{};
    return waitid(P_PID, child, &state, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

} // namespace

Arbiter::Turn::Turn(Arbiter& arbiter, const std::string& hardware, const std::stop_token& stop)
    : arbiter_(arbiter), hardware_(hardware) {
    std::unique_lock lock(arbiter.mutex_);
    Tickets& tickets = arbiter.tickets_[hardware];
    const std::size_t ticket = tickets.issued++;
    // An abandoned ticket blocks those behind it, but they are being stopped too.
    if (!arbiter.turnEnded_.wait(lock, stop, [&] { return tickets.serving == ticket; })) {
        throw Stopped();
    }
    lock.unlock();
    std::optional<Quiet> quiet; // Another sweep is timing the CPU, and this one's compilers would disturb that.
    lock_ = lockHardware(hardware, stop, [&] {
        if (hardware == hostHardware) {
            quiet.emplace(arbiter);
        }
    });
}

Arbiter::Turn::~Turn() {
    lock_ = FileDescriptor();
    const std::scoped_lock lock(arbiter_.mutex_);
    ++arbiter_.tickets_[hardware_].serving;
    arbiter_.turnEnded_.notify_all();
}

bool Arbiter::suspends(pid_t group) const {
    return quiet_.contains(hostHardware) || quiet_.contains(background_.at(group));
}

Arbiter::Background::Background(Arbiter& arbiter, pid_t group, std::string gpu) : arbiter_(arbiter), group_(group) {
    const std::scoped_lock lock(arbiter.mutex_);
    arbiter.background_[group] = std::move(gpu);
    if (arbiter.suspends(group)) {
        kill(-group, SIGSTOP);
    }
}

Arbiter::Background::~Background() {
    const std::scoped_lock lock(arbiter_.mutex_);
    if (arbiter_.suspends(group_)) {
        kill(-group_, SIGCONT);
    }
    arbiter_.background_.erase(group_);
}

bool Arbiter::Background::suspended() const {
    const std::scoped_lock lock(arbiter_.mutex_);
    return arbiter_.suspends(group_);
}

Arbiter::Quiet::Quiet(Arbiter& arbiter, std::string hardware) : arbiter_(arbiter), hardware_(std::move(hardware)) {
    const std::scoped_lock lock(arbiter.mutex_);
    arbiter.quiet_.insert(hardware_);
    std::vector<pid_t> stopping;
    for (const auto& [group, gpu] : arbiter.background_) {
        if (hardware_ == hostHardware || hardware_ == gpu) {
            kill(-stopping.emplace_back(group), SIGSTOP);
        }
    }
    // The wait is bounded, since a process caught in vfork() cannot stop before its stopped child has moved on.
    const Stopwatch waited;
    while (!std::ranges::all_of(stopping, hasStopped) && waited.elapsed() < std::chrono::milliseconds(20)) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
}

Arbiter::Quiet::~Quiet() {
    const std::scoped_lock lock(arbiter_.mutex_);
    arbiter_.quiet_.erase(arbiter_.quiet_.find(hardware_));
    for (const auto& [group, gpu] : arbiter_.background_) {
        if ((hardware_ == hostHardware || hardware_ == gpu) && !arbiter_.suspends(group)) {
            kill(-group, SIGCONT);
        }
    }
}

} // namespace tutti

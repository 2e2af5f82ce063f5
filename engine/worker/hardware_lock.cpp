#include "worker/hardware_lock.h"

#include "core/hash.h"
#include "core/run_control.h"
#include "core/text.h"
#include "device/device_info.h"
#include "worker/remote/mpi_rank.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <sys/stat.h>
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

} // namespace

HardwareLock::HardwareLock(const std::string& hardware, const std::stop_token& stop,
                           const std::function<void()>& beforeWaiting) {
    if (hardware == hostHardware && launcherRank()) { // Whoever started the job has shared out the cores.
        return;
    }
    file_ = openLockFile(hardware);
    bool waiting = false;
    for (const off_t byte : {gateByte, hardwareByte}) {
        while (!tryToLock(file_.get(), byte)) {
            if (!std::exchange(waiting, true)) {
                beforeWaiting();
            }
            throwIfStopped(stop);
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    }
    struct flock gate = lockOn(gateByte, F_UNLCK);
    fcntl(file_.get(), F_SETLK, &gate);
}

} // namespace tutti

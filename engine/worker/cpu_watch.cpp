#include "worker/cpu_watch.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/resource.h>
#include <unistd.h>

namespace tutti {
namespace {

/// The time on a core and the time waiting for one, from a file such as /proc/self/schedstat.
std::pair<Nanoseconds, Nanoseconds> readSchedulerTimes(const FileDescriptor& file) {
    std::array<char, 96> text{};
    if (pread(file.get(), text.data(), text.size() - 1, 0) <= 0) {
        return {};
    }
    char* rest = nullptr;
    const Nanoseconds ran(std::strtoll(text.data(), &rest, 10));
    return {ran, Nanoseconds(std::strtoll(rest, nullptr, 10))};
}

FileDescriptor openSchedulerTimes(const std::filesystem::path& task) {
    return FileDescriptor(open((task / "schedstat").c_str(), O_RDONLY | O_CLOEXEC));
}

/// Of this process, and of the programs that it has run.
Nanoseconds ownCpuTime() {
    Nanoseconds sum{};
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval time : {usage.ru_utime, usage.ru_stime}) {
            sum += std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
        }
    }
    return sum;
}

} // namespace

Nanoseconds timeWaitedForCore(pid_t process) {
    return readSchedulerTimes(openSchedulerTimes("/proc/" + std::to_string(process))).second;
}

CpuWatch::CoreTimes CpuWatch::coreTimes() const {
    const Nanoseconds tick = Nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
    const bool allCores = std::ssize(cores_) >= sysconf(_SC_NPROCESSORS_ONLN); // Their sum is rounded only once.
    CoreTimes times;
    std::ifstream file("/proc/stat");
    for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
        const bool isSum = line[3] == ' ';
        if (allCores ? !isSum : isSum || !std::ranges::binary_search(cores_, std::atoi(&line[3]))) {
            continue;
        }
        std::istringstream fields(line.substr(line.find(' ')));
        std::array<std::int64_t, 8> ticks{};
        std::ranges::for_each(ticks, [&](std::int64_t& count) { fields >> count; });
        const auto [user, niced, system, idle, waiting, interrupts, softInterrupts, stolen] = ticks;
        times.busy += (user + niced + system + interrupts + softInterrupts) * tick;
        times.stolen += stolen * tick;
    }
    return times;
}

void CpuWatch::begin() {
    threads_.clear();
    std::error_code absent;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", absent)) {
        threads_.push_back({openSchedulerTimes(task)});
    }
    seen_ = {};
    coresAtStart_ = coreTimes();
    ownAtStart_ = ownCpuTime();
    stretch_.restart();
}

Neighbours CpuWatch::neighbours() const {
    constexpr Nanoseconds rounding = std::chrono::milliseconds(20); // The kernel counts in ticks of 10 ms.
    const Nanoseconds elapsed = stretch_.elapsed();
    const CoreTimes now = coreTimes();
    const Nanoseconds busy = now.busy - coresAtStart_.busy;
    const Nanoseconds own = ownCpuTime() - ownAtStart_;
    if (now.stolen - coresAtStart_.stolen > rounding + busy / 5) {
        return Neighbours::Overwhelming;
    }
    if (busy - own < rounding + elapsed / 5) {
        return Neighbours::Quiet;
    }
    // The work was done by a program, or by threads that have ended, whose waits cannot be read.
    const bool unseen = seen_ < own / 2;
    const bool saturated = busy > elapsed * std::ssize(cores_) * 9 / 10;
    return unseen && saturated ? Neighbours::Overwhelming : Neighbours::Busy;
}

void CpuWatch::beforeLaunch() {
    for (Thread& thread : threads_) {
        const auto [ran, waited] = readSchedulerTimes(thread.statistics);
        if (thread.ran.count() > 0) {
            seen_ += ran - thread.ran;
        }
        thread.ran = ran;
        thread.waited = waited;
    }
    launch_.restart();
}

Nanoseconds CpuWatch::lostInLaunch() {
    const Nanoseconds elapsed = launch_.elapsed();
    Nanoseconds longestWait{};
    Nanoseconds work{};
    for (Thread& thread : threads_) {
        const auto [ran, waited] = readSchedulerTimes(thread.statistics);
        longestWait = std::max(longestWait, waited - thread.waited);
        work += std::max(ran - std::exchange(thread.ran, ran), Nanoseconds());
    }
    seen_ += work;
    // More threads than cores wait for each other, and no launch can be shorter than its work shared out.
    const Nanoseconds shortest = work / std::max<std::ptrdiff_t>(std::ssize(cores_), 1);
    return std::clamp(elapsed - shortest, Nanoseconds(), longestWait);
}

} // namespace tutti

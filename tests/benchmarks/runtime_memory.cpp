// What the runtime keeps for each ended task, when every task uses a part of a buffer that no other does.
#include <cstdio>
#include <sys/resource.h>
#include <tutti/runtime.hpp>
#include <vector>

namespace {

long peakKibibytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

} // namespace

int main() {
    using namespace tutti::runtime;
    constexpr std::size_t tasks = 4'000'000;
    std::vector<char> bytes(2 * tasks, 1);
    Runtime runtime({.devices = "openmp", .history = ""});
    const Memory memory = runtime.memory(bytes);
    for (std::size_t task = 1; task <= tasks; ++task) {
        const Memory part = memory.part(2 * (task - 1), 1);
        runtime.submit(Task().host([](const Call&) {}, {task % 3 == 0 ? in(part) : inOut(part)}));
        if (task % (tasks / 4) == 0) {
            runtime.wait();
            std::printf("%zu tasks on distinct parts: %ld KiB at the peak\n", task, peakKibibytes());
        }
    }
}

// The time to emit one event through libtutti, with no tool and with each kind.
#include <tutti/profiling.hpp>

#include <algorithm>

using namespace tutti::profiling;

namespace {

/// Not inlined, so that the compiler knows nothing of the profiler.
[[gnu::noinline]] double nanosecondsEach(Profiler& profiler) {
    constexpr std::uint64_t count = 2'000'000;
    const std::int64_t start = now();
    for (std::uint64_t i = 0; i < count; ++i) {
        profiler.emitEvent(
            {.state = i % 2 == 0 ? Executing : Completed, .action = i / 2 + 1, .name = "kernel", .user = i});
    }
    return static_cast<double>(now() - start) / count;
}

/// Each round has a new tool, so a recorder pays for fresh memory.
template <typename Attach>
void measure(const char* name, Attach attach) {
    std::vector<double> rounds(11);
    for (double& round : rounds) {
        Profiler profiler;
        [[maybe_unused]] const auto tool = attach(profiler);
        round = nanosecondsEach(profiler);
    }
    std::ranges::sort(rounds);
    std::printf("%s: %.1f ns\n", name, rounds[rounds.size() / 2]);
}

} // namespace

int main() {
    measure("no tool", [](Profiler&) { return 0; });
    measure("counted", [](Profiler& profiler) { return profiler.subscribe({.what = Actions, .how = Counters}); });
    measure("a callback with timestamps",
            [](Profiler& profiler) { return profiler.subscribe({}, [](const Event&) {}); });
    measure("recorded", [](Profiler& profiler) { return std::make_unique<Recorder>(profiler); });
}

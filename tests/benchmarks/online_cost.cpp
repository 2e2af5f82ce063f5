// What online tuning adds to an iteration, through libtutti: while it searches, and once it has converged.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tutti/online.hpp>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

double nanosecondsSince(Clock::time_point start) {
    return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

template <typename Iteration>
void measure(const char* name, Iteration iteration) {
    constexpr int count = 1'000'000;
    std::vector<double> rounds(11);
    for (double& round : rounds) {
        const Clock::time_point start = Clock::now();
        for (int i = 0; i < count; ++i) {
            iteration(i);
        }
        round = nanosecondsSince(start) / count;
    }
    std::ranges::sort(rounds);
    std::printf("%s: %.1f ns\n", name, rounds[rounds.size() / 2]);
}

} // namespace

int main() {
    tutti::online::Tuner tuner("online_cost");
    const char* names[] = {"rows", "columns", "depth", "unroll"};
    for (const char* name : names) {
        tuner.addRange(name, 1, 12);
    }
    tuner.option("database", "");
    tuner.option("drift", "0"); // The windows are still taken, but noise starts no search.
    const auto distance = [&] {
        int sum = 1;
        for (const char* name : names) {
            int value = 0;
            tuner.get(name, value);
            sum += (value - 5) * (value - 5);
        }
        return sum;
    };
    if (!tuner.start()) {
        return 1;
    }
    std::vector<double> fetches;
    while (!tuner.converged()) {
        const Clock::time_point start = Clock::now();
        tuner.fetch();
        fetches.push_back(nanosecondsSince(start) / 1e6);
        tuner.report(distance());
    }
    std::ranges::sort(fetches);
    std::printf("a fetch while auto searches: median %.2f ms, at most %.2f ms\n", fetches[fetches.size() / 2],
                fetches.back());
    const auto noisy = [](int i) { return 1 + 1e-12 * (static_cast<unsigned>(i) * 2654435761U); };
    measure("fetch and report", [&](int i) { tuner.fetch(), tuner.report(noisy(i)); });
    measure("with four parameters read", [&](int i) { tuner.fetch(), tuner.report(distance() * noisy(i)); });
    measure("fetch, and report the time", [&](int /*i*/) { tuner.fetch(), tuner.reportTime(); });
}

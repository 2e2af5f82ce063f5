// The time of an empty host task through IRIS's C interface, from its creation until it has been freed; a stream of ten
// million; and what the runtime burns while it is idle. The shapes are independent tasks, a chain, and a periodic
// stencil of width 16 in which each task has three predecessors.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <iris/iris.h>
#include <sys/resource.h>
#include <thread>
#include <vector>

namespace {

enum Shape { Independent, Chain, Stencil };
constexpr long width = 16;

struct Check {
    Shape shape;
    std::vector<std::atomic<int>> runs;
    std::atomic<int> faults = 0;
};
Check* check = nullptr;

int predecessorsOf(Shape shape, long task, std::array<long, 3>& before) {
    if (shape == Stencil && task >= width) {
        const long row = task - task % width - width;
        before = {row + (task - 1) % width, row + task % width, row + (task + 1) % width};
        return 3;
    }
    before[0] = task - 1;
    return shape == Chain && task > 0 ? 1 : 0;
}

int body(void* number, const int* /*device*/) {
    if (check != nullptr) {
        const auto task = reinterpret_cast<long>(number);
        std::array<long, 3> before{};
        std::for_each_n(before.begin(), predecessorsOf(check->shape, task, before),
                        [](long other) { check->faults += check->runs[other] == 1 ? 0 : 1; });
        ++check->runs[task];
    }
    return IRIS_SUCCESS;
}

double microsecondsPerTask(Shape shape, long tasks) {
    const auto start = std::chrono::steady_clock::now();
    std::array<iris_task, 2 * width> recent{};
    for (long number = 0; number < tasks; ++number) {
        std::array<long, 3> before{};
        std::array<iris_task, 3> needs{};
        const int count = predecessorsOf(shape, number, before);
        std::transform(before.begin(), before.begin() + count, needs.begin(),
                       [&](long other) { return recent[other % recent.size()]; });
        iris_task& task = recent[number % recent.size()];
        iris_task_create(&task);
        iris_task_host(task, body, reinterpret_cast<void*>(number));
        if (count > 0) {
            iris_task_depend(task, count, needs.data());
        }
        iris_task_submit(task, iris_cpu, nullptr, 0);
    }
    iris_synchronize();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(tasks);
}

rusage usage() {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return used;
}

long processorMicroseconds() {
    const rusage used = usage();
    return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1'000'000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec;
}

} // namespace

int main() {
    constexpr long tasks = 100'000;
    iris_init(nullptr, nullptr, 1);
    int faults = 0;
    for (const Shape shape : {Independent, Chain, Stencil}) {
        Check first{shape, std::vector<std::atomic<int>>(tasks)};
        check = &first;
        microsecondsPerTask(shape, tasks);
        check = nullptr;
        faults += first.faults +
                  static_cast<int>(std::ranges::count_if(first.runs, [](const auto& runs) { return runs != 1; }));
        std::array<double, 5> times{};
        std::ranges::generate(times, [shape] { return microsecondsPerTask(shape, tasks); });
        std::ranges::sort(times);
        std::printf("%s: %.3f µs a task\n", std::array{"independent", "chain", "stencil"}[shape], times[2]);
    }
    const long before = usage().ru_maxrss;
    const double streamed = microsecondsPerTask(Stencil, 10'000'000);
    std::printf("10 million: %.3f µs a task; peak memory went from %ld to %ld kB\n", streamed, before,
                usage().ru_maxrss);
    const long busy = processorMicroseconds();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    std::printf("an idle second took %ld µs of processor time; %d faults\n", processorMicroseconds() - busy, faults);
    iris_finalize();
    return faults == 0 ? 0 : 1;
}

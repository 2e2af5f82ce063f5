#include "partition/on_device/queue_threads.h"

#include "partition/simulation/dispatcher.h"

#include <barrier>
#include <future>

namespace tutti {
namespace {

using namespace std::chrono_literals;

class QueueThreads {
public:
    QueueThreads(const partition::Scenario& scenario, const partition::Layout& layout, const KernelStarter& launcher)
        : scenario_(scenario), layout_(layout), launcher_(launcher), ended_(scenario.kernels.size()),
          delays_(ended_.size()), starting_(static_cast<std::ptrdiff_t>(layout.queues), Start{&clock_}) {
        // Threads that race would launch in any order, so those that share CUs and an arrival go in file order.
        std::map<std::pair<std::size_t, Time>, int> rivals;
        for (std::size_t kernel = 0; kernel < ended_.size(); ++kernel) {
            runs_.emplace_back(scenario.kernels[kernel].repeats);
            if (layout.kernels[kernel].previous == partition::nobody && scenario.kernels[kernel].after.empty()) {
                delays_[kernel] = 20us * rivals[{layout.kernels[kernel].domain, scenario.kernels[kernel].arrival}]++;
            }
        }
    }

    std::vector<std::vector<partition::Run>> run() {
        std::vector<std::future<void>> threads;
        for (std::size_t queue = 0; queue < layout_.queues; ++queue) {
            threads.push_back(std::async(std::launch::async, &QueueThreads::serve, this, queue));
        }
        std::ranges::for_each(threads, &std::future<void>::get);
        return runs_;
    }

private:
    struct Start {
        void operator()() const noexcept { clock->restart(); }
        Stopwatch* clock;
    };

    /// Time 0 comes a little after all threads are ready, when they have all woken.
    Time now() const { return (clock_.elapsed() - 2ms).count(); }

    void waitUntil(Time time) const {
        for (Time left = 0; (left = time - now()) > 0;) {
            std::this_thread::sleep_for(Nanoseconds(left) - (launcher_.spins ? 20ms : 0ms));
        }
    }

    /// Returns when they had ended.
    Time await(std::size_t kernel, std::int64_t runs) const {
        for (std::int64_t seen = 0; (seen = ended_[kernel]) < runs;) {
            ended_[kernel].wait(seen);
        }
        return failed_ ? 0 : runs_[kernel][runs - 1].end;
    }

    void runKernel(std::size_t number, Time& previous) {
        const partition::Kernel& kernel = scenario_.kernels[number];
        for (std::int64_t run = 0; run < kernel.repeats && !failed_; ++run) {
            Time ready = std::max(previous, kernel.arrivalOf(run));
            for (const std::size_t other : kernel.after) {
                ready = std::max(ready, await(other, runsAwaited(kernel, run, scenario_.kernels[other])));
            }
            waitUntil(ready + (run == 0 ? delays_[number].count() : 0));
            const Nanoseconds length = launcher_.launch(number);
            previous = now();
            runs_[number][run] = {ready, std::max(ready, previous - length.count()), previous};
            ++ended_[number];
            ended_[number].notify_all();
        }
    }

    void serve(std::size_t queue) {
        bool begun = false;
        try {
            Time previous = 0;
            for (std::size_t kernel = 0; kernel < ended_.size(); ++kernel) {
                if (layout_.kernels[kernel].queue != queue) {
                    continue;
                }
                if (!begun) {
                    launcher_.prepare(kernel);
                    begun = true;
                    starting_.arrive_and_wait();
                }
                runKernel(kernel, previous);
            }
        } catch (...) {
            failed_ = true;
            for (std::atomic<std::int64_t>& count : ended_) {
                count += partition::Scenario::maxRuns;
                count.notify_all();
            }
            if (!begun) {
                starting_.arrive_and_drop();
            }
            throw;
        }
    }

    const partition::Scenario& scenario_;
    const partition::Layout& layout_;
    const KernelStarter& launcher_;
    std::vector<std::vector<partition::Run>> runs_;
    std::vector<std::atomic<std::int64_t>> ended_; ///< By kernel, how many of its runs.
    std::vector<Nanoseconds> delays_;
    std::atomic<bool> failed_ = false;
    Stopwatch clock_;
    std::barrier<Start> starting_;
};

} // namespace

std::vector<std::vector<partition::Run>> runOnQueues(const partition::Scenario& scenario,
                                                     const partition::Layout& layout, const KernelStarter& launcher) {
    return QueueThreads(scenario, layout, launcher).run();
}

} // namespace tutti

// The cores themselves notice arrivals. A further thread would have to wait for one of them.
#include "partition/on_device/core_pool.h"

#include "device/division.h"
#include "partition/simulation/dispatcher.h"

#include <condition_variable>
#include <latch>
#include <mutex>
#include <thread>

namespace tutti {
namespace {

class CorePool {
public:
    CorePool(const partition::Scenario& scenario, const partition::Layout& layout, partition::QuotaRule rule,
             const WorkgroupBody& body)
        : scenario_(scenario), layout_(layout), body_(body), dispatcher_(scenario, layout),
          balancer_(scenario, layout.domains.back().adaptive ? layout.domains.back().count : 0, std::move(rule)),
          turns_(layout.domains.size()), kernels_(scenario.kernels.size()), unended_(kernels_.size()) {
        result_.workgroupsByCore.assign(kernels_.size(), std::vector<std::int64_t>(scenario.gpu.units));
    }

    PassRecord run(Device& host) {
        const std::size_t count = layout_.domains.back().first + layout_.domains.back().count;
        const std::unique_ptr<Division> cores = host.divide(std::vector<std::int64_t>(count, 1));
        std::latch placed(static_cast<std::ptrdiff_t>(count));
        std::vector<std::jthread> threads;
        {
            const std::scoped_lock lock(mutex_);
            for (std::size_t core = 0; core < count; ++core) {
                threads.emplace_back([&, core] {
                    cores->open(core)->confine();
                    placed.count_down();
                    serve(core);
                });
            }
            placed.wait();
            clock_.restart();
        }
        threads.clear();
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        result_.runs = std::move(dispatcher_.runs);
        return std::move(result_);
    }

private:
    struct Live {
        partition::Turn turn;
        std::int64_t waiting = 0;
        std::int64_t unfinished = 0;
        Time start = 0;
    };

    Time now() const { return clock_.elapsed().count(); }
    bool inPool(std::size_t kernel) const { return layout_.domains[layout_.kernels[kernel].domain].adaptive; }

    void fail(std::exception_ptr failure) {
        failure_ = std::move(failure);
        changed_.notify_all();
    }

    void activate() {
        while (dispatcher_.nextActivation() <= now()) {
            const Time due = dispatcher_.nextActivation();
            const std::size_t kernel = dispatcher_.activate();
            const std::int64_t workgroups = scenario_.kernels[kernel].workgroups;
            const Live& live = kernels_[kernel] = {{layout_.kernels[kernel].rank, due, kernel}, workgroups, workgroups};
            if (inPool(kernel)) {
                balancer_.add(live.turn);
                unbalanced_ = true;
            } else {
                turns_[layout_.kernels[kernel].domain].insert(live.turn);
            }
            changed_.notify_all();
        }
        const auto progress = [this](std::size_t kernel) {
            return std::pair(kernels_[kernel].unfinished,
                             now() - scenario_.kernels[kernel].arrivalOf(std::ssize(dispatcher_.runs[kernel])));
        };
        try {
            result_.handOvers += std::exchange(unbalanced_, false) ? balancer_.rebalance(progress) : 0;
        } catch (...) { // This may be under a kernel's C code, which nothing can be thrown through.
            fail(std::current_exception());
        }
    }

    void end(std::size_t kernel) {
        dispatcher_.end(kernel, kernels_[kernel].start, now());
        unended_ -= std::ssize(dispatcher_.runs[kernel]) == scenario_.kernels[kernel].repeats ? 1 : 0;
        if (inPool(kernel)) {
            balancer_.remove(kernels_[kernel].turn);
            unbalanced_ = true;
        }
        changed_.notify_all();
    }

    std::size_t claimantOf(std::size_t core) const {
        const auto domain =
            std::ranges::find_if(layout_.domains, [core](const auto& one) { return core < one.first + one.count; });
        const auto& turns = turns_[domain - layout_.domains.begin()];
        const std::size_t kernel = domain->adaptive ? balancer_.ownerOf(core - domain->first)
                                   : turns.empty()  ? partition::nobody
                                                    : turns.begin()->kernel;
        return kernel != partition::nobody && kernels_[kernel].waiting > 0 && !failure_ ? kernel : partition::nobody;
    }

    /// The next of the kernel's workgroups for this core, or -1 if the core has been handed over or none is left.
    std::int64_t next(std::size_t core, std::size_t kernel, bool hasRun) {
        const std::scoped_lock lock(mutex_);
        Live& live = kernels_[kernel];
        if (hasRun && --live.unfinished == 0) {
            end(kernel);
        }
        activate();
        if (claimantOf(core) != kernel) {
            return -1;
        }
        const std::int64_t workgroup = scenario_.kernels[kernel].workgroups - live.waiting--;
        if (workgroup == 0) {
            live.start = now();
        }
        ++result_.workgroupsByCore[kernel][core];
        if (live.waiting == 0 && !inPool(kernel)) {
            turns_[layout_.kernels[kernel].domain].erase(live.turn);
        }
        return workgroup;
    }

    void serve(std::size_t core) {
        std::unique_lock lock(mutex_);
        while (unended_ > 0 && !failure_) {
            activate();
            const std::size_t kernel = claimantOf(core);
            if (kernel == partition::nobody) {
                changed_.wait_for(lock, std::min<Nanoseconds>(Nanoseconds(dispatcher_.nextActivation() - now()),
                                                              std::chrono::seconds(1)));
                continue;
            }
            lock.unlock();
            std::int64_t workgroup = -1;
            body_(kernel, [&](std::int64_t /*count*/) { return workgroup = next(core, kernel, workgroup >= 0); });
            lock.lock();
            if (workgroup >= 0) {
                fail(std::make_exception_ptr(Error::badInput("kernel '" + scenario_.kernels[kernel].name +
                                                             "' left for_each_workgroup early; use continue instead")));
            }
        }
    }

    const partition::Scenario& scenario_;
    const partition::Layout& layout_;
    const WorkgroupBody& body_;
    Stopwatch clock_;
    std::mutex mutex_;
    std::condition_variable changed_;
    partition::Dispatcher dispatcher_;
    partition::Balancer balancer_;
    std::vector<std::set<partition::Turn>> turns_; ///< By fixed domain, the kernels with workgroups to start.
    std::vector<Live> kernels_;
    std::size_t unended_;
    bool unbalanced_ = false;
    std::exception_ptr failure_;
    PassRecord result_;
};

} // namespace

PassRecord runOnCores(Device& host, partition::Scenario scenario, const partition::Layout& layout,
                      partition::QuotaRule rule, const WorkgroupBody& body) {
    for (partition::Kernel& kernel : scenario.kernels) {
        kernel.launch = 0; // A real launch costs what it costs.
    }
    return CorePool(scenario, layout, std::move(rule), body).run(host);
}

} // namespace tutti

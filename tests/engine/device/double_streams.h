// The streams, events, graphs and pinned memory of the doubles.
//
// Work runs at once, unless $DOUBLE_STREAMS is set. Then each stream with a priority has a thread of its own, so work
// that Tutti has not ordered does overlap. As on a real GPU, a fault ends all work, and every later call reports it.
#pragma once

#include "engine/device/gpu_double.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <random>
#include <span>
#include <utility>

namespace gpu_double {

using Work = std::function<void()>;

/// These two numbers are the same in CUDA and HIP.
constexpr int notReady = 600;
constexpr int illegalAddress = 700;

inline std::atomic<bool> faulted = false;
inline int status() {
    return faulted ? illegalAddress : 0;
}

/// What tests may ask a double, through its doubleCount().
class Counts {
public:
    void add(const std::string& name, long amount = 1) {
        const std::scoped_lock lock(mutex_);
        const long now = counts_[name] += amount;
        counts_["most " + name] = std::max(counts_["most " + name], now);
    }
    long take(const std::string& name) {
        const std::scoped_lock lock(mutex_);
        return std::exchange(counts_[name], 0);
    }

private:
    std::mutex mutex_;
    std::map<std::string, long> counts_;
};
inline Counts counts;

inline void runUnlessFaulted(const Work& work) {
    try {
        if (!faulted) {
            work();
        }
    } catch (const Fault&) {
        faulted = true;
    }
}

class Stream {
public:
    explicit Stream(bool hasPriority = false) {
        if (hasPriority && !setting("DOUBLE_STREAMS").empty()) {
            thread_ = std::thread([this] { serve(); });
        }
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() {
        if (thread_.joinable()) {
            push({});
            thread_.join();
        }
    }

    void push(Work work) {
        if (!thread_.joinable()) {
            runUnlessFaulted(work);
            return;
        }
        const std::scoped_lock lock(mutex_);
        waiting_.push_back(std::move(work));
        changed_.notify_all();
    }
    bool isIdle() {
        const std::scoped_lock lock(mutex_);
        return waiting_.empty();
    }
    void finish() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return waiting_.empty(); });
    }

    bool masked = false;

private:
    void serve() {
        std::unique_lock lock(mutex_);
        while (true) {
            changed_.wait(lock, [this] { return !waiting_.empty(); });
            const Work& work = waiting_.front();
            if (!work) {
                return;
            }
            lock.unlock();
            runUnlessFaulted(work);
            lock.lock();
            waiting_.pop_front();
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Work> waiting_;
    std::thread thread_;
};

inline int enqueue(void* stream, Work work) {
    if (stream == nullptr) {
        runUnlessFaulted(work);
    } else {
        static_cast<Stream*>(stream)->push(std::move(work));
    }
    return 0;
}

inline int queryStream(void* stream) {
    return faulted || stream == nullptr || static_cast<Stream*>(stream)->isIdle() ? status() : notReady;
}

inline int finishStream(void* stream) {
    if (stream != nullptr) {
        static_cast<Stream*>(stream)->finish();
    }
    return status();
}

class Event {
public:
    int record(void* stream) {
        counts.add("events");
        latest_ = std::make_shared<Record>();
        enqueue(stream, [record = latest_] {
            record->moment = std::chrono::steady_clock::now();
            record->passed = true;
        });
        return status();
    }
    int query() const { return faulted || !latest_ || latest_->passed ? status() : notReady; }
    int wait() const {
        await(latest_);
        return status();
    }
    int hold(void* stream) const {
        return enqueue(stream, [record = latest_] { await(record); });
    }
    int millisecondsSince(const Event& start, float* milliseconds) const {
        if (const int code = std::max(query(), start.query()); code != 0) {
            return code;
        }
        *milliseconds = std::chrono::duration<float, std::milli>(latest_->moment - start.latest_->moment).count();
        return 0;
    }

private:
    struct Record {
        std::chrono::steady_clock::time_point moment;
        std::atomic<bool> passed = false;
    };

    static void await(const std::shared_ptr<Record>& record) {
        while (record && !record->passed && !faulted) {
            std::this_thread::sleep_for(std::chrono::microseconds(10));
        }
    }

    std::shared_ptr<Record> latest_;
};

/// A launch as work. Unless its arguments' sizes are known, it reads them only when it runs.
inline Work launchOf(void* function, const Call& call) {
    auto* const twin = reinterpret_cast<Twin*>(function);
    std::vector<std::uint64_t> values;
    for (const std::size_t size : argumentSizesOf(twin)) {
        const void* const given = call.arguments[values.size()];
        std::memcpy(&values.emplace_back(), given, size);
    }
    return [=]() mutable {
        std::vector<void*> pointers(values.size());
        std::ranges::transform(values, pointers.begin(), [](std::uint64_t& value) { return &value; });
        counts.add("running");
        twin({call.grid, call.block, values.empty() ? call.arguments : pointers.data(), call.sharedBytes});
        counts.add("running", -1);
    };
}

/// It runs its nodes in a new order each time, of those that its edges allow.
class Graph {
public:
    /// A node is its number, from 1.
    void* add(Work work, void* const* after, std::size_t count) {
        Node& node = nodes_.emplace_back(Node{std::move(work), count});
        for (void* const before : std::span(after, count)) {
            nodes_.at(reinterpret_cast<std::size_t>(before) - 1).successors.push_back(&node - nodes_.data());
        }
        return reinterpret_cast<void*>(nodes_.size());
    }
    void append(Work work) {
        void* const last = reinterpret_cast<void*>(nodes_.size());
        add(std::move(work), &last, nodes_.empty() ? 0 : 1);
    }

    int launch(void* stream) {
        counts.add("graph launches");
        enqueue(stream, [nodes = nodes_, seed = ++launches_]() mutable {
            std::minstd_rand random(seed);
            std::vector<std::size_t> ready;
            for (std::size_t node = 0; node < nodes.size(); ++node) {
                if (nodes[node].waitingFor == 0) {
                    ready.push_back(node);
                }
            }
            while (!ready.empty()) {
                std::swap(ready[random() % ready.size()], ready.back());
                const Node& node = nodes[ready.back()];
                ready.pop_back();
                node.work();
                std::ranges::copy_if(node.successors, std::back_inserter(ready),
                                     [&](std::size_t next) { return --nodes[next].waitingFor == 0; });
            }
        });
        return status();
    }

private:
    struct Node {
        Work work;
        std::size_t waitingFor;
        std::vector<std::size_t> successors;
    };

    std::vector<Node> nodes_;
    unsigned launches_ = 0;
};

inline thread_local std::map<void*, Graph> captures;

inline int launch(void* function, const Call& call, void* stream) {
    if (const auto capture = captures.find(stream); capture != captures.end()) {
        capture->second.append(launchOf(function, call));
    } else if (faulted) {
        return illegalAddress;
    } else {
        counts.add("launches");
        enqueue(stream, launchOf(function, call));
    }
    return 0;
}

/// Like a driver, it refuses to pin bytes twice.
class PinnedRanges {
public:
    bool add(const void* first, std::size_t size) {
        const std::scoped_lock lock(mutex_);
        const auto start = reinterpret_cast<std::uintptr_t>(first);
        const auto overlaps = [&](const auto& range) { return range.first < start + size && start < range.second; };
        return std::ranges::none_of(ends_, overlaps) && ends_.emplace(start, start + size).second;
    }
    bool remove(const void* first) {
        const std::scoped_lock lock(mutex_);
        return ends_.erase(reinterpret_cast<std::uintptr_t>(first)) > 0;
    }
    /// Counts the bytes of a copy, if they are pinned.
    void noteCopy(const void* first, std::size_t size) {
        const std::scoped_lock lock(mutex_);
        const auto start = reinterpret_cast<std::uintptr_t>(first);
        if (const auto next = ends_.upper_bound(start);
            next != ends_.begin() && start + size <= std::prev(next)->second) {
            counts.add("pinned bytes", static_cast<long>(size));
        }
    }
    std::size_t size() {
        const std::scoped_lock lock(mutex_);
        return ends_.size();
    }

private:
    std::mutex mutex_;
    std::map<std::uintptr_t, std::uintptr_t> ends_;
};
inline PinnedRanges pinned;

/// $DOUBLE_GPUS says how many there are, and with $DOUBLE_UNLINKED they cannot reach each other.
inline int gpuCount() {
    return std::stoi(setting("DOUBLE_GPUS", "1"));
}

} // namespace gpu_double

/// One of the counts, which then starts again from 0. Asking for "faults" also mends the device.
extern "C" __attribute__((used)) inline long doubleCount(const char* name) {
    using namespace gpu_double;
    const std::string asked = name;
    if (asked == "faults") {
        counts.take("running");
        return faulted.exchange(false) ? 1 : 0;
    }
    return asked == "pinned ranges" ? static_cast<long>(pinned.size()) : counts.take(asked);
}

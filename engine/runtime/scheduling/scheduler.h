// Holds the unfinished tasks, places each when its inputs are ready, and runs it on one of a device's executors.
//
// One lock guards it all. Policies and the events of waiting states run under it; tasks do not, and neither does the
// freeing of what they held.
#pragma once

#include "runtime/scheduling/execution.h"
#include "runtime/scheduling/node_table.h"
#include "runtime/scheduling/ready_queues.h"

#include <queue>
#include <thread>

namespace tutti::tasks {

struct Submission {
    TaskId id{}; ///< From reserve(), or 0 for a new one.
    std::span<const TaskId> after;
    /// Either of these, or neither for a task that only orders others.
    std::unique_ptr<Job> job;
    BareFunction function = nullptr;
    void* argument = nullptr;

    DeviceMask devices = 0;
    Placer* placer = nullptr;
    int priority = 0;
    Hold hold = Hold::No;
    /// Whether the caller may be made to wait for earlier tasks, which keeps a long stream's memory flat.
    bool paced = true;
    /// It stands for so many further tasks, which get the ids before its own.
    std::uint16_t earlierIds = 0;
};

class Scheduler final : private Load {
public:
    /// `failed` hears of each failure, under the lock.
    Scheduler(Machine& machine, std::function<void(const std::string&)> failed = {});
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;
    ~Scheduler();

    /// Ids that tasks can depend on before they are submitted.
    void reserve(std::span<TaskId> ids);
    /// A reserved id will not be submitted, so what depends on it is killed. With a cause, it counts as failed.
    void discard(TaskId id, const std::string& cause = {});
    /// Refuses a cycle, which only a reserved id can close.
    TaskId submit(Submission& submission);

    void release(TaskId id);
    void cancel(TaskId id);
    void cancelAll();
    void setPaused(bool paused);
    /// The program has written the part, so no task that comes later depends on those that did.
    void forgetWriters(MemoryState& memory, std::size_t offset, std::size_t size);

    /// A task that has not been submitted is OnHold.
    profiling::State state(TaskId id) const;
    /// Returns at once for one that has not been submitted.
    Ending wait(TaskId id);
    /// Returns the first failure since the last call.
    std::string waitForAll();
    /// Waits until no task is left that could run without a release or a submission.
    void waitUntilQuiet();
    /// A task that waits could hold the only executor that would end its wait.
    void refuseOnExecutor() const;

    struct Outlook {
        std::size_t faults; ///< How many tasks have failed or been killed so far.
        bool allEndSoon;    ///< Every unfinished task is a short kernel or a copy, and none is held or paused.
    };
    Outlook outlook() const;

private:
    /// The lock, which frees ended tasks' jobs once it has been let go.
    class Guard;

    struct Executor {
        enum class Mode : std::uint8_t { Searching, Running, Asleep };

        Executor(DeviceContext& context, std::uint32_t number) : context(context), number(number) {}

        DeviceContext& context;
        std::uint32_t number;
        Mode mode = Mode::Asleep;
        std::uint64_t bareRunsSeen = 0; ///< Its own, and the others' up to `sinceSeen`.
        Stopwatch sinceSeen;
        std::condition_variable woken;
        std::thread thread; ///< Started when it is first woken.
    };

    struct DeviceExecutors {
        std::deque<Executor> executors;
        std::size_t searching = 0;
        std::size_t running = 0;
        /// The tasks on its streams. One may be collected before its executor has counted it.
        std::ptrdiff_t enqueued = 0;
        Nanoseconds backlog{};
        /// Tasks that could be enqueued but for being too far ahead, each with the device's time from which it is not.
        using Deferred = std::pair<Nanoseconds, TaskId>;
        std::priority_queue<Deferred, std::vector<Deferred>, std::greater<>> deferred;

        std::size_t busy() const { return running + enqueued; }
        bool isFree() const { return busy() < executors.size(); }
    };

    /// What is known of a task that has, or is, a task on a device's streams.
    struct Lead {
        StreamOrder order;                      ///< Of its enqueued predecessors, and once it is enqueued, of itself.
        DeviceMask devices = 0;                 ///< Likewise.
        std::uint32_t enqueuedPredecessors = 0; ///< Among those that have not ended.
        bool enqueued = false;
        bool placed = false;
        bool deferred = false;
        std::shared_ptr<const std::string> cause; ///< Of the failure that killed it after an executor had taken it.
    };

    struct Fault {
        profiling::State state;
        std::shared_ptr<const std::string> cause; ///< Null for a cancellation.
    };

    /// Enough of a task that has ended for its successors' policies and arrows.
    struct Memento {
        TaskId id{};
        std::uint64_t action = 0;
        DeviceMask device = 0;
    };
    static constexpr std::size_t mementos = 1 << 14;
    /// A paced submission waits while more tasks than this are unfinished.
    static constexpr std::size_t usualWindow = 1 << 13;

    // dependencies.cpp
    class Users;
    void refuseCycle(const Node& node, std::span<const TaskId> after) const;
    void follow(Node& node, TaskId earlier, bool needsResult);
    void followUsers(Node& node, bool needsResults);
    /// For a job that `ordersWhenReady`.
    void orderByMemory(Node& node);
    static void passActionOn(const Node& ended, Node& successor);

    // running_ahead.cpp
    Lead& leadOf(Node& node);
    bool isEnqueued(Node& node) { return node.hasLead && leadOf(node).enqueued; }
    void credit(Node& successor, Node& enqueued);
    void noteEnqueued(Node& node);
    void considerAhead(Node& node);
    /// Whether another task is likely to be enqueued right behind this one.
    bool hasMoreFor(const Node& node, std::size_t device) const;
    void collect(std::size_t device, std::span<EnqueuedTask> tasks);

    // scheduler.cpp
    static std::string titleOf(const Node& node);
    void advance(Node& node);
    /// False if its policy has failed, and so it has.
    bool place(Node& node);
    void offer(Node& node);
    void unhold(Node& node);
    void fail(Node& node, const std::string& title, const std::string& error);
    void conclude(Node& node, const Fault& fault);
    void settle();
    void notify();
    /// `cause` is the failure that it inherits, if it does.
    void stop(Node& node, const std::shared_ptr<const std::string>& cause = {});
    std::size_t queueLength(std::size_t device) const override;
    Nanoseconds backlog(std::size_t device) const override { return executorsByDevice_[device].backlog; }

    // waiting.cpp
    void pace(Guard& guard);
    template <typename Done>
    void await(Guard& guard, Done done);
    Ending endingOf(TaskId id) const;

    // executors.cpp
    void wakeFor(const ReadyQueues::Queue& queue);
    void wakeForAll();
    void setMode(Executor& executor, Executor::Mode mode);
    void serve(Executor& executor);
    /// Whether other executors are running a stream of bare functions that take next to no time.
    bool isOutpaced(Executor& executor);
    void spin(Guard& guard);
    /// Makes the spinning executors look for tasks at once.
    void hurry();
    void run(Executor& executor, Node& node, Guard& guard);
    void runJob(Executor& executor, Node& node, DeviceMask offered, Guard& guard);
    bool pass(Node& node, const std::function<void()>& suspended);
    bool onExecutor() const;

    Machine& machine_;
    std::function<void(const std::string&)> failed_;
    DeviceMask ordered_ = 0; ///< The devices on which host functions run one at a time.

    alignas(64) mutable std::mutex mutex_;
    std::size_t unfinished_ = 0; ///< Submitted, and not ended.
    std::size_t active_ = 0;     ///< Schedulable or running.
    std::size_t brief_ = 0;      ///< Of the unfinished.
    std::size_t prefetching_ = 0;
    std::size_t watchers_ = 0; ///< The threads that wait on `changed_`.
    std::size_t window_ = usualWindow;
    std::size_t pacers_ = 0;
    std::size_t sleepers_ = 0;
    std::size_t spinners_ = 0;
    std::size_t nappers_ = 0;
    std::size_t executors_ = 0;
    std::uint64_t bareRuns_ = 0;
    std::uint32_t streamQueue_ = 0; ///< That the latest bare function came from.
    bool offered_ = false;          ///< Since an executor last began to spin.
    bool awake_ = false;            ///< A watched task has ended.
    bool closing_ = false;
    NodeTable nodes_;
    ReadyQueues ready_;
    std::deque<DeviceExecutors> executorsByDevice_;
    std::deque<Lead> leads_; ///< By the node's slot.
    std::vector<Node*> ended_;
    std::vector<std::unique_ptr<Job>> spent_;
    std::vector<Memento> mementos_;
    std::vector<std::uint64_t> awaitedActions_;
    std::optional<Fault> inherited_; ///< From the predecessors of the task that is being submitted.
    std::unordered_map<TaskId, Fault> faults_;
    std::string firstFailure_;
    bool unheard_ = false; ///< No wait has told of a failure since the latest.
    std::condition_variable changed_;

    // Threads spin on these, so each has a cache line of its own.
    alignas(64) std::atomic<std::uint64_t> offers_ = 0;  ///< Counts the tasks offered to searching executors.
    alignas(64) std::atomic<std::uint64_t> signals_ = 0; ///< Counts the notifications of `changed_`.
    alignas(64) std::atomic<bool> paused_ = false;
};

class Scheduler::Guard {
public:
    explicit Guard(Scheduler& scheduler, bool streaming = false)
        : streaming(streaming), scheduler_(scheduler), lock_(scheduler.mutex_, std::defer_lock) {
        lock();
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
        if (lock_.owns_lock()) {
            unlock();
        }
    }

    void lock();
    void unlock();
    std::unique_lock<std::mutex>& held() { return lock_; }

    /// Bare functions cost less than moving the scheduler's data to another core, so their threads take long turns.
    bool streaming;

private:
    Scheduler& scheduler_;
    std::unique_lock<std::mutex> lock_;
};

} // namespace tutti::tasks

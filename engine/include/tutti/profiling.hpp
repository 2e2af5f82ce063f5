// Tutti's profiling interface. Whatever runs work emits events to a Profiler, and any number of tools subscribe to it.
// Every function may be called from any thread, while events flow. docs/profiling.md is the manual.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tutti::trace {
struct Trace;
}

namespace tutti::profiling {

/// What a tool hears of. An event belongs to one of the last three.
enum What : std::uint32_t { Timestamps = 1, Actions = 2, Copies = 4, Allocations = 8, Everything = 15 };

enum State : std::uint32_t {
    OnHold = 1,        ///< It may not be scheduled until it is released.
    PendingInputs = 2, ///< It waits for other actions.
    Schedulable = 4,   ///< It waits for a device.
    Executing = 8,
    Completed = 16,
    Failed = 32,
    Killed = 64,
    Suspended = 128, ///< It has begun, and is paused.
    AllStates = 255,
};

enum How : std::uint32_t { Callbacks = 1, Counters = 2 };

enum class Operation : std::uint8_t { Kernel, HostWork, Compile, Annotation, Copy, Allocate, Free };
enum class CopyKind : std::uint8_t { HostToDevice, DeviceToHost, DeviceToDevice, HostToHost };
enum Trait : std::uint32_t { DeviceMemory = 1, HostMemory = 2, Pinned = 4, Cleared = 8, ReadOnly = 16 };

using DeviceId = std::uint32_t;
/// Every profiler has this device.
constexpr DeviceId host = 0;

struct Copy {
    DeviceId source = host;
    DeviceId destination = host;
    std::uint64_t bytes = 0;
    CopyKind kind = CopyKind::HostToHost;
};

struct Allocation {
    std::uint64_t bytes = 0;
    std::uint32_t traits = 0;
};

/// An action enters a state.
struct Event {
    Operation operation = Operation::Kernel;
    State state = Completed;
    DeviceId device = host;
    /// Which of the device's streams or threads.
    std::uint32_t queue = 0;
    /// The same in all events of one action. With 0, the events of one queue pair up as a stack does.
    std::uint64_t action = 0;
    /// It must last as long as the profiler: a literal, or from Profiler::intern().
    const char* name = "";
    /// The emitter's to use.
    std::uint64_t user = 0;
    /// Nanoseconds on CLOCK_MONOTONIC. If the emitter gives none, a tool that asks for timestamps gets now().
    std::int64_t time = 0;
    Copy copy;             ///< Of Operation::Copy.
    Allocation allocation; ///< Of Operation::Allocate and Operation::Free.
    /// The actions that it waits for. Like `details`, it lasts only for the call.
    std::span<const std::uint64_t> after;
    /// A JSON object, or empty.
    std::string_view details;

    What what() const {
        return operation < Operation::Copy ? Actions : operation == Operation::Copy ? Copies : Allocations;
    }
};

using Callback = std::function<void(const Event&)>;

struct Interest {
    std::uint32_t what = Everything;
    std::uint32_t states = AllStates;
    std::uint32_t how = Callbacks;
    /// Empty for all. A copy also concerns its source and its destination.
    std::vector<DeviceId> devices;
};

struct Count {
    std::uint64_t events = 0;
    std::uint64_t bytes = 0;
};

struct Subscriber;

/// A tool's place at a profiler. It may outlive the profiler.
class Subscription {
public:
    Subscription() = default;
    Subscription(Subscription&&) noexcept = default;
    Subscription& operator=(Subscription&& other) noexcept;
    ~Subscription() { leave(); }

    /// Afterwards no callback runs or starts. Called from a callback, it cannot wait for those on other threads.
    void leave() noexcept;
    /// The events counted so far that match both masks, also after leave().
    Count count(std::uint32_t what = Everything, std::uint32_t states = AllStates) const;

private:
    friend class Profiler;
    std::shared_ptr<Subscriber> subscriber_;
};

class Profiler {
public:
    Profiler();
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    /// No thread may be emitting.
    ~Profiler();

    /// The device of that name, which is added if it is new. Tutti's are named by their ids, such as "cuda:0".
    DeviceId device(std::string_view name);
    std::string deviceName(DeviceId device) const;
    void nameQueue(DeviceId device, std::uint32_t queue, std::string_view name);
    /// Empty if it has none.
    std::string queueName(DeviceId device, std::uint32_t queue) const;
    /// A copy of the text that lasts as long as the profiler.
    const char* intern(std::string_view text);
    std::uint64_t newAction();

    /// The callback runs on the emitting thread, so on several at once. One that throws loses its subscription.
    [[nodiscard]] Subscription subscribe(const Interest& interest, Callback callback = {});
    /// Each thread that emits calls `makeCallback` once, and gets a callback of its own that needs no locks.
    [[nodiscard]] Subscription subscribePerThread(const Interest& interest, std::function<Callback()> makeCallback);

    /// Whether any tool listens. It spares an emitter the making of names and details.
    bool observed() const noexcept { return wanted_.load(std::memory_order_relaxed) != 0; }

    void emitEvent(const Event& event) noexcept {
        if ((wanted_.load(std::memory_order_relaxed) & event.state) != 0) {
            deliver(event);
        }
    }

    struct Hub;

private:
    void deliver(const Event& event) noexcept;

    std::atomic<std::uint32_t> wanted_ = 0; ///< The states that some tool wants.
    std::shared_ptr<Hub> hub_;
};

/// The clock of Event::time.
std::int64_t now() noexcept;

const char* nameOf(State state);
const char* nameOf(Operation operation);
const char* nameOf(CopyKind kind);

/// Emits one action's states. If it is destroyed before it has ended, it is Killed. With no profiler it does nothing.
class Action {
public:
    Action() = default;
    /// It gets a new id. The events are like `model`.
    Action(Profiler* profiler, const Event& model);
    Action(Action&& other) noexcept;
    Action& operator=(Action&& other) noexcept;
    ~Action();

    std::uint64_t id() const { return model_.action; }
    void setQueue(std::uint32_t queue) { model_.queue = queue; }
    void enter(State state, std::string_view details = {}, std::span<const std::uint64_t> after = {}) noexcept;

private:
    Profiler* profiler_ = nullptr;
    Event model_;
    bool open_ = false;
};

/// A tool that writes a line for each event.
[[nodiscard]] Subscription printEvents(Profiler& profiler, std::FILE* stream, const Interest& interest = {});

/// A tool that records a trace. It must not outlive the profiler.
class Recorder {
public:
    explicit Recorder(Profiler& profiler, std::vector<DeviceId> devices = {});
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    /// Stops recording, and writes Chrome's format to a .json file, Perfetto's to a .pftrace file, or Paje to a .paje
    /// or .trace file. It throws std::runtime_error, and can then be called again.
    void save(const std::string& file);

private:
    friend trace::Trace finishRecording(Recorder& recorder);
    struct Log;
    std::unique_ptr<Log> log_;
};

} // namespace tutti::profiling

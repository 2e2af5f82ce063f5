// Runs tasks across CPUs and GPUs, and moves their data. Any thread may call a Runtime. Failures throw
// std::runtime_error. docs/runtime.md is the manual.
#pragma once

#include <tutti/policy.hpp>
#include <tutti/profiling.hpp>

#include <cstring>
#include <type_traits>

namespace tutti::tasks {
class Core;
class MemoryState;
struct KernelState;
struct RuntimeSettings;
struct StreamFunctionSpec;
struct TaskDraft;
struct Inside;
} // namespace tutti::tasks

namespace tutti::runtime {

using policy::Device;
using profiling::State;

/// Bytes that are kept coherent across devices. It is a handle: copies and parts share the bytes.
class Memory {
public:
    Memory() = default;

    std::size_t size() const { return size_; }
    /// In bytes. Tasks on parts that do not overlap can run at once.
    Memory part(std::size_t offset, std::size_t size) const;

private:
    friend tasks::Inside;
    std::shared_ptr<tasks::MemoryState> state_;
    std::size_t offset_ = 0;
    std::size_t size_ = 0;
};

struct Argument {
    enum class Kind : std::uint8_t {
        Signed,
        Unsigned,
        Floating,
        Struct,
        Local,
        ReadEnd,
        WriteEnd,
        Read,
        Write,
        ReadWrite
    };

    /// A number or struct, passed by value.
    template <typename T>
        requires(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>)
    Argument(const T& value)
        : kind(std::is_floating_point_v<T> ? Kind::Floating
               : std::is_signed_v<T>       ? Kind::Signed
               : std::is_class_v<T>        ? Kind::Struct
                                           : Kind::Unsigned),
          size(sizeof value), bytes(reinterpret_cast<const char*>(&value), sizeof value) {}
    Argument(Kind access, Memory memory) : kind(access), size(memory.size()), memory(std::move(memory)) {}
    Argument(Kind kind, std::size_t size, std::string bytes) : kind(kind), size(size), bytes(std::move(bytes)) {}

    bool isMemory() const { return kind >= Kind::Read; }
    bool isPipe() const { return kind == Kind::ReadEnd || kind == Kind::WriteEnd; }

    Kind kind;
    std::size_t size;
    std::string bytes;
    Memory memory;
};

inline Argument in(Memory memory) {
    return {Argument::Kind::Read, std::move(memory)};
}
/// The task must write all of it, since the old contents are not brought.
inline Argument out(Memory memory) {
    return {Argument::Kind::Write, std::move(memory)};
}
inline Argument inOut(Memory memory) {
    return {Argument::Kind::ReadWrite, std::move(memory)};
}
/// OpenCL's local memory. CUDA and HIP get it as dynamic shared memory, and are not passed it; nor is C.
inline Argument local(std::size_t bytes) {
    return {Argument::Kind::Local, bytes, {}};
}

/// A bounded queue of packets, from one kernel to another that runs beside it. Within a task, its name tells it apart.
struct Pipe {
    template <typename Packet>
    static Pipe of(std::string name, std::size_t capacity) {
        return {std::move(name), sizeof(Packet), capacity};
    }

    std::string name;
    std::size_t packetBytes = 0;
    std::size_t capacity = 0;
    /// If nothing moves in it for about this long while a kernel waits, the task fails with a deadlock.
    double patienceSeconds = 5;
};

/// For a kernel's pipe_in() and pipe_out() parameters.
Argument readEnd(const Pipe& pipe);
Argument writeEnd(const Pipe& pipe);

/// A launch, in work-items. A C or C++ function is called once, whatever it says.
struct Range {
    Range() = default;
    Range(std::initializer_list<std::size_t> sizes);

    std::size_t dimensions = 1;
    std::array<std::size_t, 3> global{1, 1, 1};
    /// `global` is rounded up to whole blocks. With 0, a block that divides it is chosen.
    std::array<std::size_t, 3> block{};
    /// Only OpenCL and the host can start from other than 0.
    std::array<std::size_t, 3> offset{};
};

/// What a host function is given.
class Call {
public:
    /// An argument: the address of its memory, which is current on the host, or of its value.
    virtual void* address(std::size_t argument) const = 0;
    virtual std::size_t bytes(std::size_t argument) const = 0;
    virtual const Range& range() const = 0;
    /// The device that the task was placed on.
    virtual std::size_t device() const = 0;
    /// Waits out a pause. False once the task has been cancelled, when the function should return.
    virtual bool proceed() const = 0;

    template <typename T>
    std::span<T> memory(std::size_t argument) const {
        return {static_cast<T*>(address(argument)), bytes(argument) / sizeof(T)};
    }
    template <typename T>
    T value(std::size_t argument) const {
        T result{};
        std::memcpy(&result, address(argument), bytes(argument) < sizeof result ? bytes(argument) : sizeof result);
        return result;
    }

protected:
    ~Call() = default;
};

/// One that throws fails its task. It may submit tasks, but not wait or fetch.
using HostFunction = std::function<void(const Call&)>;

/// One way to compute a kernel: a source file, or else a host function, which runs on the OpenMP device.
struct Variant {
    std::string source;   ///< Its ending tells the language: .c, .cpp, .cl, .cu or .hip.
    std::string function; ///< Default: the kernel's name.
    std::vector<std::string> options;
    std::string name;       ///< Default: the source's.
    std::string deviceType; ///< "cpu", "gpu" or "accelerator". Default: any.
    HostFunction host;
};

/// What a stream function is given. Its memory is current on the device, so address() gives a device pointer in CUDA
/// and HIP, and a cl_mem in OpenCL. The device is the thread's current one.
class StreamCall : public Call {
public:
    /// A cudaStream_t, hipStream_t or cl_command_queue.
    virtual void* stream() const = 0;

protected:
    ~StreamCall() = default;
};

/// It enqueues its work on the call's stream, and need not wait for it. One that throws fails its task. Its calls for
/// one device come one at a time, but their work may overlap if their streams differ.
using StreamFunction = std::function<void(const StreamCall&)>;

/// A way to compute a kernel by a host function that enqueues work on a device, such as a call of cuBLAS.
class StreamVariant {
public:
    /// `devices` are those that it suits, as for Task::on(): usually "cuda", "hip" or "opencl".
    StreamVariant(std::string devices, StreamFunction function, std::string name = {});

private:
    friend tasks::Inside;
    std::shared_ptr<const tasks::StreamFunctionSpec> spec_;
};

class Kernel {
private:
    friend tasks::Inside;
    std::shared_ptr<tasks::KernelState> state_;
};

/// It stays safe to wait for and to depend on after the task has ended.
enum class TaskId : std::uint64_t {};

/// What became of a task.
struct Record {
    std::string name;
    State state = profiling::PendingInputs;
    std::optional<std::size_t> device;
    std::string variant;
    std::string reason; ///< Why it was placed so.
    std::string error;
    /// On profiling::now()'s clock: when its inputs were ready, a device took it, its memory had come, and it ended.
    std::int64_t ready = 0;
    std::int64_t taken = 0;
    std::int64_t started = 0;
    std::int64_t ended = 0;
    std::uint64_t bytesMoved = 0;
};

/// Steps that run in order on one device. It is a description, which can be submitted any number of times.
class Task {
public:
    explicit Task(std::string name = {});
    Task(const Kernel& kernel, const Range& range, std::vector<Argument> arguments);

    Task& kernel(const Kernel& kernel, const Range& range, std::vector<Argument> arguments);
    /// Runs at the same time as the kernel before it, on another part of the same device, such as "cuda:0.1".
    Task& beside(std::string part, const Kernel& kernel, const Range& range, std::vector<Argument> arguments);
    Task& host(HostFunction function, std::vector<Argument> arguments = {});
    /// The program's bytes must stay until the task ends.
    Task& upload(const void* from, Memory to);
    Task& download(Memory from, void* to);
    Task& copy(Memory from, Memory to);

    Task& named(std::string name);
    /// Beside the tasks that it must follow because of its memory.
    Task& after(TaskId task);
    /// Allows it only on a device ("cuda:0"), back end ("opencl") or type ("gpu"), or on several ("cpu,cuda:1").
    Task& on(std::string devices);
    /// "heft", or with parameters "threshold:limit=16". Default: the runtime's.
    Task& policy(std::string policy);
    Task& variantPolicy(std::string policy);
    /// Of tasks that wait for a device, the highest goes first.
    Task& priority(int priority);
    /// It waits for Runtime::release().
    Task& held();
    /// The `user` field of its profiling events.
    Task& user(std::uint64_t value);
    /// Filled by the time that a wait for the task returns.
    Task& record(std::shared_ptr<Record> record);

private:
    friend tasks::Inside;
    tasks::TaskDraft& edit();
    std::shared_ptr<tasks::TaskDraft> draft_;
};

/// Tasks that are submitted together, any number of times. `heft` plans them as a whole.
class Graph {
public:
    /// Returns its number. Its memory orders it after earlier tasks, unless order() puts it first.
    std::size_t add(Task task);
    void order(std::size_t before, std::size_t after);
    std::size_t size() const { return tasks_.size(); }

private:
    friend tasks::Inside;
    std::vector<Task> tasks_;
    std::vector<std::vector<std::size_t>> after_;
};

struct Options {
    /// As for Task::on(). Default: all, except HIP's way to an NVIDIA GPU. "cuda:0/32+100" divides a device into
    /// parts of so many compute units, which are then the devices "cuda:0.0" and "cuda:0.1".
    std::string devices;
    std::string policy = "heft";
    std::string variantPolicy = "first";
    /// How many host functions and sequential kernels the OpenMP device runs at once. Default: the cores, less one for
    /// each GPU.
    std::size_t cpuWorkers = 0;
    /// The most bytes kept on each device. Default: nine tenths of its memory.
    std::uint64_t memoryLimit = 0;
    /// The SQLite file in which kernels' times are kept between runs. Default: one in the user's cache. Empty for none.
    std::optional<std::string> history;
    /// It must outlive the runtime. Default: one of the runtime's own.
    profiling::Profiler* profiler = nullptr;
};

/// How a runtime drives its devices.
class Settings {
public:
    Settings();

    /// On how many queues of a GPU tasks are enqueued ahead, from 0 to 8. With 0, each kernel is waited for before the
    /// next is launched. Default: $TUTTI_QUEUES, or else 8.
    Settings& queues(std::size_t count);
    /// Whether a Graph that is submitted again may become a CUDA or HIP graph. Default: true.
    Settings& replay(bool allowed);
    /// Whether the host's copy of a large Memory may be page-locked, for copies at the link's speed. Default: true.
    Settings& pinHostMemory(bool allowed);

private:
    friend tasks::Inside;
    tasks::RuntimeSettings& edit();
    std::shared_ptr<tasks::RuntimeSettings> settings_;
};

/// In a forked child, its parent's throws from every call that would need its threads, and ends without waiting.
class Runtime {
public:
    explicit Runtime(const Options& options = {});
    Runtime(const Options& options, const Settings& settings);
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    /// Lets all tasks end that can, and cancels those that are held.
    ~Runtime();

    /// GPUs first.
    const std::vector<Device>& devices() const;
    profiling::Profiler& profiler();

    /// Its contents are undefined until they are written.
    Memory memory(std::size_t bytes);
    /// The program's own bytes, which are the host's copy. They must stay while tasks use the memory.
    Memory memory(void* data, std::size_t bytes);
    template <typename T>
    Memory memory(std::vector<T>& items) {
        return memory(items.data(), items.size() * sizeof(T));
    }
    /// Waits for the tasks that use it, makes the host's copy current, and returns that.
    void* fetch(const Memory& memory);
    /// Tells that the program has written the host's copy, which no task may be using.
    void changed(const Memory& memory);

    /// Each variant is compiled when a task first may run on a device that it suits.
    Kernel kernel(const std::string& name, const std::vector<Variant>& variants);
    /// Likewise, with stream functions as its only or its first variants.
    Kernel libraryKernel(const std::string& name, const std::vector<StreamVariant>& functions);
    Kernel libraryKernel(const std::string& name, const std::vector<StreamVariant>& functions,
                         const std::vector<Variant>& others);

    void addPolicy(const std::string& name, std::shared_ptr<policy::DevicePolicy> policy);
    void addPolicy(const std::string& name, std::shared_ptr<policy::VariantPolicy> policy);
    /// Returns the name of the policy that the library holds.
    std::string loadPlugin(const std::string& library);

    /// Refuses a task that no device can run. It may wait while many thousands of earlier tasks are unfinished.
    TaskId submit(const Task& task);
    /// Starts nothing if a task is refused, or if there is a cycle. The ids are by the tasks' numbers.
    std::vector<TaskId> submit(const Graph& graph);

    void release(TaskId task);
    /// It is Killed, as are the tasks that depend on it. A step that has begun runs to its end, and so does a short
    /// kernel that is already on its device's queue.
    void cancel(TaskId task);
    void cancelAll();
    /// No step begins until resume(), and no fetch, though the short kernels that are already on a device's queue run.
    /// A task that is between steps is Suspended.
    void pause();
    void resume();

    State state(TaskId task) const;
    /// Returns Completed or Killed. It throws if the task failed, or was killed by another's failure.
    State wait(TaskId task);
    /// For every task. It throws the first failure since the last such wait.
    void wait();

private:
    friend tasks::Inside;
    std::unique_ptr<tasks::Core> core_;
};

} // namespace tutti::runtime

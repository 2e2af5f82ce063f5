// Times an OpenCL program's commands: every queue profiles, and every command gets an event.
#include "capture/probe/opencl_layer.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace tutti::probe {
namespace {

struct PendingCommand {
    cl_event event = nullptr;
    Activity work; ///< It has the times of the call.
    std::string name;
};

struct WatchedQueue {
    std::uint64_t number = 0;
    std::string device;
    bool hidesProfiling = false; ///< The program did not ask for it.
    std::deque<PendingCommand> pending;
};

struct WatchedQueues {
    std::mutex mutex;
    std::map<cl_command_queue, WatchedQueue> all;
    std::uint64_t made = 0;
    std::map<std::string, Time> clockOffsets; ///< What takes each device's times to the host's.
};

/// A command is queued during its call, which tells the offset of the device's clock ever more exactly.
void logEnded(PendingCommand& command, const std::string& device, Time& offset) {
    const auto timeOf = [&](cl_profiling_info which) {
        return static_cast<Time>(ask<cl_ulong>(below().clGetEventProfilingInfo, command.event, which));
    };
    const Time queued = timeOf(CL_PROFILING_COMMAND_QUEUED);
    const Time start = timeOf(CL_PROFILING_COMMAND_START);
    const Time end = timeOf(CL_PROFILING_COMMAND_END);
    if (end >= start && start > 0) {
        offset = std::clamp(offset, command.work.start - queued, command.work.end - queued);
        command.work.start = start + offset;
        command.work.end = end + offset;
        logActivity(command.work, command.name, device);
    }
}

void watch(cl_command_queue queue, cl_device_id device, bool hidesProfiling) {
    if (queue == nullptr) {
        return;
    }
    const std::string id = idOfDevice(device);
    auto& queues = lasting<WatchedQueues>();
    const std::scoped_lock lock(queues.mutex);
    WatchedQueue& own = queues.all[queue];
    own.number = ++queues.made;
    own.device = id;
    own.hidesProfiling = hidesProfiling;
}

cl_command_queue createQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                             cl_int* code) {
    const TimedCall call("clCreateCommandQueue");
    cl_command_queue queue =
        below().clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, code);
    guarded([&] { watch(queue, device, (properties & CL_QUEUE_PROFILING_ENABLE) == 0); });
    return queue;
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device, const cl_queue_properties* given,
                                           cl_int* code) {
    const TimedCall call("clCreateCommandQueueWithProperties");
    std::vector<cl_queue_properties> list;
    cl_queue_properties flags = 0;
    for (; given != nullptr && *given != 0; given += 2) {
        if (given[0] == CL_QUEUE_PROPERTIES) {
            flags = given[1];
        } else {
            list.insert(list.end(), given, given + 2);
        }
    }
    list.insert(list.end(), {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0});
    cl_command_queue queue = below().clCreateCommandQueueWithProperties(context, device, list.data(), code);
    guarded([&] { watch(queue, device, (flags & CL_QUEUE_PROFILING_ENABLE) == 0); });
    return queue;
}

cl_int describeQueue(cl_command_queue queue, cl_command_queue_info which, std::size_t room, void* place,
                     std::size_t* size) {
    const cl_int code = below().clGetCommandQueueInfo(queue, which, room, place, size);
    if (code == CL_SUCCESS && which == CL_QUEUE_PROPERTIES && place != nullptr) {
        auto& queues = lasting<WatchedQueues>();
        if (const std::scoped_lock lock(queues.mutex); queues.all[queue].hidesProfiling) {
            *static_cast<cl_command_queue_properties*>(place) &=
                ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
        }
    }
    return code;
}

template <typename Wait>
cl_int waited(const char* name, Wait wait) {
    cl_int code = CL_SUCCESS;
    {
        const TimedCall call(name);
        code = wait();
    }
    collectCommands(true);
    return code;
}

} // namespace

TimedCall::TimedCall(const char* name) : name_(name), start_(now()) {
    static std::atomic<std::uint64_t> calls = std::uint64_t{1} << 32; // CUPTI's numbers lie below.
    correlation_ = ++calls;
}

TimedCall::~TimedCall() {
    if (order()->job == Order::Job::Record) {
        guarded([this] { logActivity({Activity::Kind::Call, start_, now(), thisThread(), correlation_}, name_); });
    }
}

cl_int TimedCall::command(cl_command_queue queue, const Activity& work, const std::string& name, cl_event* event,
                          const std::function<cl_int(cl_event*)>& enqueue) const {
    if (order()->job != Order::Job::Record && work.kind != Activity::Kind::Kernel) {
        return enqueue(event);
    }
    PendingCommand command{.work = work, .name = name};
    command.work.start = now();
    const cl_int code = enqueue(&command.event);
    command.work.end = now();
    command.work.correlation = correlation_;
    if (code != CL_SUCCESS) {
        return code;
    }
    if (event != nullptr) {
        below().clRetainEvent(*event = command.event);
    }
    guarded([&] {
        // By now the driver has loaded all its parts, so the probe's last collection comes before their end.
        collectRegularly([](bool /*isLast*/) { collectCommands(false); });
        auto& queues = lasting<WatchedQueues>();
        const std::scoped_lock lock(queues.mutex);
        WatchedQueue& own = queues.all[queue];
        command.work.queue = own.number;
        own.pending.push_back(std::move(command));
    });
    return code;
}

void collectCommands(bool writesLog) {
    guarded([&] {
        auto& queues = lasting<WatchedQueues>();
        std::vector<cl_event> ended;
        {
            const std::scoped_lock lock(queues.mutex);
            for (auto& [handle, queue] : queues.all) {
                for (; !queue.pending.empty(); queue.pending.pop_front()) {
                    PendingCommand& command = queue.pending.front();
                    if (ask<cl_int>(below().clGetEventInfo, command.event, CL_EVENT_COMMAND_EXECUTION_STATUS) >
                        CL_COMPLETE) {
                        break;
                    }
                    logEnded(command, queue.device,
                             queues.clockOffsets.try_emplace(queue.device, INT64_MIN).first->second);
                    ended.push_back(command.event);
                }
            }
        }
        std::ranges::for_each(ended, below().clReleaseEvent); // That may run the program's callbacks.
        if (writesLog) {
            flushLog();
        }
    });
}

void addQueueFunctions(cl_icd_dispatch& table) {
    table.clCreateCommandQueue = createQueue;
    table.clCreateCommandQueueWithProperties = createQueueWithProperties;
    table.clGetCommandQueueInfo = describeQueue;
    table.clFinish = [](cl_command_queue queue) { return waited("clFinish", [&] { return below().clFinish(queue); }); };
    table.clWaitForEvents = [](cl_uint count, const cl_event* events) {
        return waited("clWaitForEvents", [&] { return below().clWaitForEvents(count, events); });
    };
    table.clReleaseCommandQueue = [](cl_command_queue queue) {
        collectCommands(true);
        return below().clReleaseCommandQueue(queue);
    };
}

} // namespace tutti::probe

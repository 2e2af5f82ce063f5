// Times each launch of an OpenCL program, and surveys, saves or swaps those that matter.
#include "capture/probe/opencl_kernels.h"
#include "capture/probe/saving.h"
#include "capture/probe/watching.h"
#include "core/error.h"

#include <fmt/format.h>
#include <mutex>
#include <thread>

namespace tutti::probe {
namespace {

void checkCall(cl_int code, const char* action) {
    if (code != CL_SUCCESS) {
        throw Error::failure(fmt::format("cannot {}: OpenCL's error {}", action, code));
    }
}

/// The arguments of clEnqueueNDRangeKernel.
struct LaunchCall {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const std::size_t* offset;
    const std::size_t* global;
    const std::size_t* local;
    cl_uint waits;
    const cl_event* awaited;

    cl_int make(cl_event* event) const {
        return below().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, awaited, event);
    }

    /// Work-groups that are not whole count as whole.
    Launch launch() const {
        Launch shape{.dimensions = dimensions, .anyBlock = local == nullptr};
        for (cl_uint axis = 0; axis < dimensions; ++axis) {
            shape.block[axis] = local != nullptr ? std::max<std::size_t>(local[axis], 1) : 1;
            shape.grid[axis] = (global[axis] + shape.block[axis] - 1) / shape.block[axis];
            shape.offset[axis] = offset != nullptr ? offset[axis] : 0;
        }
        return shape;
    }
};

class OpenClMemory : public ProgramMemory {
public:
    OpenClMemory(const LaunchCall& call, const std::vector<Parameter>& arguments) : call_(call) {
        for (const Parameter& argument : arguments) {
            if (const auto known =
                    argument.bytes.size() == sizeof(cl_mem) ? memoryObjectOf(argument.wordAt(0)) : std::nullopt) {
                buffers_[known->wholeStart] = known->whole;
            }
        }
    }

    void settle() override {
        for (cl_event event : std::span(call_.awaited, call_.waits)) {
            if (auto* queue = ask<cl_command_queue>(below().clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)) {
                below().clFlush(queue);
            }
        }
        checkCall(below().clEnqueueMarkerWithWaitList(call_.queue, call_.waits, call_.awaited, &marker_), waiting);
        below().clFlush(call_.queue);
        // The program may itself end a user event, but only after this call has returned.
        for (const Time deadline = now() + patience;
             ask<cl_int>(below().clGetEventInfo, marker_, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;) {
            if (now() > deadline) {
                throw Error::failure(
                    "the launch waited a minute for earlier work, or for one of the program's user events");
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        below().clReleaseEvent(marker_);
        checkCall(below().clFinish(call_.queue), waiting);
    }

    /// By way of a buffer of its own, since the program's may be closed to the host.
    void read(Address from, std::span<std::byte> to) override {
        const char* action = "read the program's memory";
        const auto& [start, buffer] = *std::prev(buffers_.upper_bound(from));
        cl_int code = CL_SUCCESS;
        const std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> copy(
            below().clCreateBuffer(ask<cl_context>(below().clGetCommandQueueInfo, call_.queue, CL_QUEUE_CONTEXT),
                                   CL_MEM_READ_WRITE, to.size(), nullptr, &code),
            below().clReleaseMemObject);
        checkCall(code, action);
        checkCall(below().clEnqueueCopyBuffer(call_.queue, buffer, copy.get(), from - start, 0, to.size(), 0, nullptr,
                                              nullptr),
                  action);
        checkCall(below().clFinish(call_.queue), action);
        checkCall(
            below().clEnqueueReadBuffer(call_.queue, copy.get(), CL_TRUE, 0, to.size(), to.data(), 0, nullptr, nullptr),
            action);
    }

private:
    static constexpr const char* waiting = "wait for the program's kernels";
    static constexpr Time patience = Nanoseconds(std::chrono::minutes(1)).count();

    LaunchCall call_;
    std::map<Address, cl_mem> buffers_;
    cl_event marker_ = nullptr;
};

ProgramLaunch describeLaunch(const LaunchCall& call, const KnownKernel& kernel, cl_device_id device) {
    std::string name = askText(below().clGetDeviceInfo, device, CL_DEVICE_NAME);
    name.erase(name.find_last_not_of(' ') + 1).erase(0, name.find_first_not_of(' '));
    ProgramLaunch launch{kernel.name, kernel.code,   Language::OpenCl, idOfDevice(device),
                         name,        call.launch(), kernel.arguments, kernel.obstacle};
    for (Parameter& parameter : launch.parameters) {
        if (const auto known =
                parameter.bytes.size() == sizeof(cl_mem) ? memoryObjectOf(parameter.wordAt(0)) : std::nullopt) {
            std::memcpy(parameter.bytes.data(), &known->range.start, sizeof(Address));
            parameter.pointers[0] = known->range;
            if (!known->isBuffer) {
                launch.obstacle = "they take an image or a pipe, which a project cannot hold";
            }
        }
    }
    for (cl_uint axis = 0; axis < call.dimensions; ++axis) {
        if (call.global[axis] % launch.launch.block[axis] != 0) {
            launch.obstacle = "their last work-groups are not whole";
        }
    }
    return launch;
}

/// The lock is held from the setting of a winner's arguments until its launch.
struct BuiltWinners {
    std::mutex mutex;
    std::map<std::tuple<cl_context, cl_device_id, const Swap*>, cl_kernel> all;
};

cl_kernel buildWinner(const Binary& binary, cl_context context, cl_device_id device) {
    const char* action = "build the winner";
    const char* text = binary.code.data();
    const auto* bytes = reinterpret_cast<const unsigned char*>(text);
    const std::size_t size = binary.code.size();
    cl_int code = CL_SUCCESS;
    cl_program program = binary.sourceOptions
                             ? below().clCreateProgramWithSource(context, 1, &text, &size, &code)
                             : below().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code);
    checkCall(code, action);
    checkCall(below().clBuildProgram(program, 1, &device, binary.sourceOptions.value_or(binary.loadOptions).c_str(),
                                     nullptr, nullptr),
              action);
    cl_kernel kernel = below().clCreateKernel(program, binary.entries.at(0).c_str(), &code);
    checkCall(code, action);
    return kernel;
}

/// A run without the winner builds it too, so that the building does not count against the program's time.
bool launchWinner(const Swap& swap, LaunchCall call, const KnownKernel& original, cl_device_id device,
                  cl_event* event) {
    auto* context = ask<cl_context>(below().clGetCommandQueueInfo, call.queue, CL_QUEUE_CONTEXT);
    auto& winners = lasting<BuiltWinners>();
    const std::scoped_lock lock(winners.mutex);
    const auto [entry, isNew] = winners.all.try_emplace({context, device, &swap});
    if (isNew) {
        entry->second = buildWinner(swap.binary, context, device);
    }
    if (order()->job != Order::Job::Swap) {
        return false;
    }
    call.kernel = entry->second;
    for (cl_uint place = 0; place < swap.parameters.size(); ++place) {
        const ParameterRecipe& recipe = swap.parameters[place];
        const Bytes bytes = recipe.bytesFor(original.arguments);
        checkCall(below().clSetKernelArg(call.kernel, place, recipe.localBytes + bytes.size(),
                                         bytes.empty() ? nullptr : bytes.data()),
                  "give the winner its arguments");
    }
    std::array<std::size_t, 3> global{};
    std::ranges::transform(swap.launch.grid, swap.launch.block, global.begin(), std::multiplies());
    call.dimensions = swap.launch.dimensions;
    call.offset = swap.launch.offset.data();
    call.global = global.data();
    call.local = swap.launch.anyBlock ? nullptr : swap.launch.block.data();
    checkCall(call.make(event), "launch the winner");
    return true;
}

cl_int launchWatched(const LaunchCall& call, const KnownKernel& kernel, cl_device_id device, std::uint64_t correlation,
                     cl_event* event) {
    LoggedLaunch entry;
    std::optional<LaunchSaver> saver;
    guarded([&] {
        ProgramLaunch launch = describeLaunch(call, kernel, device);
        launch.correlation = correlation;
        entry = judge(launch);
        if (const WantedLaunch* wanted = claim(entry, launch)) {
            saver.emplace(*wanted, launch, std::vector<Address>(),
                          std::make_unique<OpenClMemory>(call, kernel.arguments));
        }
    });
    bool swapped = false;
    try {
        swapped = entry.swap && launchWinner(order()->swaps[*entry.swap], call, kernel, device, event);
    } catch (const std::exception& problem) {
        entry.swap.reset();
        entry.made.obstacle = problem.what();
    }
    const cl_int code = swapped ? CL_SUCCESS : call.make(event);
    guarded([&] {
        if (code == CL_SUCCESS) {
            logLaunch(entry);
        }
        if (code == CL_SUCCESS && saver) {
            saver->finish();
        }
    });
    return code;
}

cl_int launchKernel(const char* function, const LaunchCall& call, cl_event* event) {
    const TimedCall timed(function);
    auto* device = ask<cl_device_id>(below().clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
    KnownKernel kernel;
    if (device == nullptr || call.global == nullptr || call.dimensions < 1 || call.dimensions > 3 ||
        !guarded([&] { kernel = knownKernel(call.kernel, device); })) {
        return call.make(event);
    }
    const Launch launch = call.launch();
    Activity work{.kind = Activity::Kind::Kernel};
    std::ranges::copy(launch.grid, work.grid.begin());
    if (!launch.anyBlock) {
        std::ranges::copy(launch.block, work.block.begin());
    }
    work.sharedBytes = ask<cl_ulong>(below().clGetKernelWorkGroupInfo, call.kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    return timed.command(call.queue, work, kernel.name, event, [&](cl_event* place) {
        return matters(kernel.name) ? launchWatched(call, kernel, device, timed.correlation(), place)
                                    : call.make(place);
    });
}

} // namespace

void addKernelFunctions(cl_icd_dispatch& table) {
    addArgumentFunctions(table);
    table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                      const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                                      cl_uint waits, const cl_event* awaited, cl_event* event) {
        return launchKernel("clEnqueueNDRangeKernel",
                            {queue, kernel, dimensions, offset, global, local, waits, awaited}, event);
    };
    table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* awaited,
                             cl_event* event) {
        const std::size_t one = 1;
        return launchKernel("clEnqueueTask", {queue, kernel, 1, nullptr, &one, &one, waits, awaited}, event);
    };
}

} // namespace tutti::probe

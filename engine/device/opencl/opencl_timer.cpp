#include "device/opencl/opencl_timer.h"

#include "core/error.h"

namespace tutti::opencl {
namespace {

// OpenCL has no clock, so the gate is a chain of operations that cannot overlap.
constexpr const char* timerSource = R"(
__kernel void tutti_empty() {}
__kernel void tutti_gate(uint steps, __global uint* sink) {
    uint state = steps;
    for (uint i = 0; i < steps; ++i) state = state * state + 12345;
    *sink = state;
})";

void start(const Session& session, cl_kernel kernel, cl_event* event) {
    constexpr std::size_t one = 1;
    check(api().clEnqueueNDRangeKernel(session.queue.get(), kernel, 1, nullptr, &one, &one, 0, nullptr, event),
          "start the timer");
}

/// How much longer a queue waits between two kernels than a CUDA graph does, as measured on an H200.
Nanoseconds waitBetweenKernels(const Session& session) {
    return isNvidia(session.device) ? Nanoseconds(900) : Nanoseconds(0);
}

} // namespace

Nanoseconds timeBetween(cl_event first, cl_event last) {
    const auto start = query<cl_ulong>(api().clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_START);
    const auto end = query<cl_ulong>(api().clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END);
    if (end == 0 || end < start) {
        throw Error::failure("the driver gave no time for the kernel");
    }
    return Nanoseconds(std::max<cl_ulong>(end - start, 1));
}

LaunchTimer::LaunchTimer(const Session& session)
    : session_(session), cost_([this] { return timeEmpty(1); }, [this] { return timeEmpty(LaunchCost::batchSize); }) {
    std::string log;
    program_ = session.build(timerSource, "", log);
    if (!program_) {
        throw Error::failure("cannot compile the timer's kernels: " + log);
    }
    gate_ = create("find the timer's kernel", api().clCreateKernel, program_.get(), "tutti_gate");
    empty_ = create("find the timer's kernel", api().clCreateKernel, program_.get(), "tutti_empty");
    sink_ = create("make the timer's buffer", api().clCreateBuffer, session.context.get(), CL_MEM_READ_WRITE,
                   sizeof(cl_uint), nullptr);
    cl_mem sink = sink_.get();
    check(api().clSetKernelArg(gate_.get(), 1, sizeof(cl_mem), static_cast<const void*>(&sink)), "make the timer");
}

Nanoseconds LaunchTimer::time(const std::function<Nanoseconds()>& run, int launches) {
    closeGate(launches);
    return cost_.takeOff(run());
}

/// For long enough to submit that many launches: about 50 µs for the first on a GPU, and 10 µs for each other.
void LaunchTimer::closeGate(int launches) const {
    const cl_uint steps = 16'000 + 4'000 * launches;
    check(api().clSetKernelArg(gate_.get(), 0, sizeof steps, &steps), "start the timer");
    start(session_, gate_.get(), nullptr);
}

Nanoseconds LaunchTimer::timeEmpty(int count) const {
    closeGate(count);
    std::vector<Owned<cl_event>> ends; // Those in between get no event, since an event takes time.
    for (int i = 0; i < count; ++i) {
        cl_event event = nullptr;
        start(session_, empty_.get(), i == 0 || i == count - 1 ? &event : nullptr);
        if (event != nullptr) {
            ends.emplace_back(event);
        }
    }
    check(api().clFinish(session_.queue.get()), "read the timer");
    return timeBetween(ends.front().get(), ends.back().get()) - (count - 1) * waitBetweenKernels(session_);
}

} // namespace tutti::opencl

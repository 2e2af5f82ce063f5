// What the parts of the probe's OpenCL layer share.
#pragma once

#include "capture/probe/probe.h"

#undef CL_TARGET_OPENCL_VERSION // The lint reads this file together with others.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

namespace tutti::probe {

/// The next layer, or the drivers.
const cl_icd_dispatch& below();

/// The answer of one of the clGet...Info functions, or zero if the driver has none.
template <typename T, typename Function, typename... Subjects>
T ask(Function function, Subjects... subjects) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
    return function(subjects..., sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <typename Function, typename... Subjects>
std::string askText(Function function, Subjects... subjects) {
    std::size_t size = 0;
    function(subjects..., 0, nullptr, &size);
    std::string text(size, '\0');
    function(subjects..., size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

/// Such as "opencl:0", as Tutti counts them. A sub-device has its parent's.
std::string idOfDevice(cl_device_id device);

/// One of the program's calls, which a recording logs when it ends.
class TimedCall {
public:
    explicit TimedCall(const char* name);
    TimedCall(const TimedCall&) = delete;
    TimedCall& operator=(const TimedCall&) = delete;
    ~TimedCall();

    std::uint64_t correlation() const { return correlation_; }

    /// `enqueue` makes the call, with the place for an event that it is given. The command is logged, as `work`, once
    /// it has ended. `event` is the program's own place for the event, if it has one.
    cl_int command(cl_command_queue queue, const Activity& work, const std::string& name, cl_event* event,
                   const std::function<cl_int(cl_event*)>& enqueue) const;

private:
    const char* name_;
    std::uint64_t correlation_;
    Time start_;
};

/// Logs the commands that have ended. A program that has waited for some may end at once, in any way.
void collectCommands(bool writesLog);

/// Each puts its own functions into the layer's table.
void addQueueFunctions(cl_icd_dispatch& table);
void addMemoryFunctions(cl_icd_dispatch& table);
void addKernelFunctions(cl_icd_dispatch& table);

/// What a cl_mem is.
struct KnownMemory {
    bool isBuffer = true; ///< And no image or pipe.
    cl_mem whole = nullptr;
    Address wholeStart = 0;
    Allocation range;
};

/// Nothing if the word is no live cl_mem.
std::optional<KnownMemory> memoryObjectOf(std::uint64_t word);

} // namespace tutti::probe

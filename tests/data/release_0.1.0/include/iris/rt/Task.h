// A task, as a custom policy sees it.
#ifndef IRIS_RT_TASK_H
#define IRIS_RT_TASK_H

#include <iris/rt/Command.h>
#include <iris/rt/Device.h>

namespace iris {
namespace rt {

class Task {
public:
    Task(const std::string& name, Command* kernel) : name_(name), kernel_(kernel), allowed_(0) {}

    const char* name() const { return name_.c_str(); }
    /// Null if it has no kernel.
    Command* cmd_kernel() const { return kernel_; }
    bool IsKernelSupported(const Device* device) const { return ((allowed_ >> device->devno()) & 1) != 0; }

    void Allow(int device) { allowed_ |= 1ULL << device; }

private:
    std::string name_;
    Command* kernel_;
    unsigned long long allowed_;
};

} // namespace rt
} // namespace iris

#endif

// The base of IRIS's custom policies. All of it is inline, so a policy links nothing.
#ifndef IRIS_RT_POLICY_H
#define IRIS_RT_POLICY_H

#include <iris/rt/Task.h>

namespace iris {
namespace rt {

class Policy {
public:
    Policy() : devs_(nullptr), ndevs_(0) {}
    virtual ~Policy() {}

    virtual void Init(void* /*params*/) {}
    /// The first of the candidates to be free runs the task.
    virtual void GetDevices(Task* task, Device** devs, int* ndevs) = 0;

    void SetDevices(Device** devs, int ndevs) {
        devs_ = devs;
        ndevs_ = ndevs;
    }

protected:
    Device** devices() const { return devs_; }
    Device* device(int index) const { return devs_[index]; }
    int ndevices() const { return ndevs_; }
    bool IsKernelSupported(Task* task, Device* device) const { return task->IsKernelSupported(device); }

    Device** devs_;
    int ndevs_;
};

} // namespace rt
} // namespace iris

// The namespace's name until 2022.
namespace brisbane {
namespace rt {
using iris::rt::Command;
using iris::rt::Device;
using iris::rt::Kernel;
using iris::rt::Policy;
using iris::rt::Task;
} // namespace rt
} // namespace brisbane

// The mark lets Tutti read the policy's name without loading the library.
#define REGISTER_CUSTOM_POLICY(class_name, name)                                                                       \
    namespace name##_registration {                                                                                    \
        using namespace ::iris::rt;                                                                                    \
        using namespace ::brisbane::rt;                                                                                \
        extern "C" __attribute__((visibility("default"), used)) const char name##_mark[] = "\x01TUTTI IRIS 1\n" #name; \
        extern "C" __attribute__((visibility("default"))) ::iris::rt::Policy* name##_instance() {                      \
            return new class_name();                                                                                   \
        }                                                                                                              \
    }

#endif

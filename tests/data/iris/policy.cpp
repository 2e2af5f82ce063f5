// One of IRIS's custom policies: launches larger than its parameter go to the last device, and others to the first.
#include <iris/iris.h>
#include <iris/rt/Command.h>
#include <iris/rt/Debug.h>
#include <iris/rt/Device.h>
#include <iris/rt/Policy.h>
#include <iris/rt/Task.h>

namespace brisbane {
namespace rt {

class Ends : public Policy {
public:
    virtual void Init(void* params) { limit_ = (size_t)params; }
    virtual void GetDevices(Task* task, Device** devs, int* ndevs) {
        size_t* sizes = task->cmd_kernel()->gws();
        _info("%zu work-items wide", sizes[0]);
        devs[0] = device(sizes[0] * sizes[1] * sizes[2] > limit_ ? ndevices() - 1 : 0);
        *ndevs = devs[0]->type() & (iris_cpu | iris_gpu) ? 1 : 0;
    }

private:
    size_t limit_;
};

} // namespace rt
} // namespace brisbane

REGISTER_CUSTOM_POLICY(Ends, ends)

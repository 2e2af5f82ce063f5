// Shows a Situation to one of IRIS's custom policies in the classes that it expects.
#include "core/text.h"
#include "plugin/plugin.h"

#include <iris/rt/Policy.h>

namespace tutti {
namespace {

class IrisPolicy : public policy::DevicePolicy {
public:
    IrisPolicy(iris::rt::Policy* inner, void* parameters, std::span<const policy::Device> devices, bool onlyKernels)
        : inner_(inner), onlyKernels_(onlyKernels) {
        devices_.reserve(devices.size());
        for (const policy::Device& device : devices) {
            pointers_.push_back(
                &devices_.emplace_back(static_cast<int>(devices_.size()), irisTypeOf(device), device.name));
        }
        inner_->SetDevices(pointers_.data(), static_cast<int>(pointers_.size()));
        inner_->Init(parameters);
    }

    policy::DeviceChoice choose(const policy::Situation& situation) override {
        if (onlyKernels_ && situation.kernelName().empty()) {
            return {situation.candidates(), "it has no kernel, so any device may take it"};
        }
        iris::rt::Command command(std::string(situation.kernelName()), situation.globalSize().data());
        iris::rt::Task task(std::string(situation.taskName()), situation.kernelName().empty() ? nullptr : &command);
        for (const std::size_t device : situation.candidates()) {
            task.Allow(static_cast<int>(device));
        }
        std::array<iris::rt::Device*, IRIS_MAX_NDEVS> chosen{};
        int count = 0;
        inner_->GetDevices(&task, chosen.data(), &count);
        policy::DeviceChoice choice;
        for (iris::rt::Device* device : std::span(chosen).first(std::clamp<int>(count, 0, chosen.size()))) {
            choice.devices.push_back(std::ranges::find(pointers_, device) - pointers_.begin());
        }
        return choice;
    }

private:
    std::vector<iris::rt::Device> devices_;
    std::vector<iris::rt::Device*> pointers_;
    std::unique_ptr<iris::rt::Policy> inner_;
    bool onlyKernels_;
};

} // namespace

int irisTypeOf(const policy::Device& device) {
    if (device.type != policy::DeviceType::Gpu) {
        return device.type == policy::DeviceType::Cpu ? iris_cpu : iris_fpga;
    }
    const std::string name = lowerCase(device.name);
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    return device.backend == "cuda" || has("nvidia") || has("tesla") || has("quadro") || has("geforce") ? iris_nvidia
           : has("intel")                                                                               ? iris_gpu_intel
                                                                                                        : iris_amd;
}

std::shared_ptr<policy::DevicePolicy> loadIrisPolicy(const Path& library, const std::string& name, void* parameters,
                                                     std::span<const policy::Device> devices, bool onlyKernels) {
    const auto make = reinterpret_cast<iris::rt::Policy* (*)()>(symbolIn(library, name + "_instance"));
    return std::make_shared<IrisPolicy>(make(), parameters, devices, onlyKernels);
}

} // namespace tutti

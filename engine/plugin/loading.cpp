// Loads policies into this process.
//
// A Qt plugin also exports the plain module's entry, so the processes that run policies need no Qt of their own.
#include "core/shared_library.h"
#include "core/text.h"
#include "plugin/plugin.h"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/format.h>
#include <iris/rt/Policy.h>

namespace tutti {
namespace {

class GivenParameters final : public policy::Parameters {
public:
    explicit GivenParameters(const NamedValues& values) : values_(values) {}

    std::int64_t integer(const std::string& name) const override { return get<std::int64_t>(name, "integer"); }
    double number(const std::string& name) const override { return get<double>(name, "number"); }
    bool flag(const std::string& name) const override { return get<bool>(name, "boolean"); }
    std::string text(const std::string& name) const override { return get<std::string>(name, "string"); }

private:
    template <typename T>
    T get(const std::string& name, const char* type) const {
        const T* value = std::get_if<T>(findValue(values_, name));
        if (value == nullptr) {
            throw Error::badInput(fmt::format("its metadata declares no parameter '{}' of the type {}", name, type));
        }
        return *value;
    }

    const NamedValues& values_;
};

/// Shows a Situation to one of IRIS's custom policies in the classes that it expects.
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

/// The library stays loaded.
void* symbolIn(const Path& library, const std::string& symbol) {
    void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const address = handle != nullptr ? dlsym(handle, symbol.c_str()) : nullptr;
    if (address == nullptr) {
        throw Error::badInput(fmt::format("cannot load it: {}", loadingError()), {library});
    }
    return address;
}

} // namespace

int irisTypeOf(const policy::Device& device) {
    if (device.type != policy::DeviceType::Gpu) {
        return device.type == policy::DeviceType::Cpu ? iris_cpu : iris_fpga;
    }
    const std::string name = lowerCase(device.name);
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    if (device.backend == "cuda" || has("nvidia") || has("tesla") || has("quadro") || has("geforce")) {
        return iris_nvidia;
    }
    return has("intel") ? iris_gpu_intel : iris_amd;
}

std::shared_ptr<policy::DevicePolicy> loadIrisPolicy(const Path& library, const std::string& name, void* parameters,
                                                     std::span<const policy::Device> devices, bool onlyKernels) {
    const auto make = reinterpret_cast<iris::rt::Policy* (*)()>(symbolIn(library, name + "_instance"));
    return std::make_shared<IrisPolicy>(make(), parameters, devices, onlyKernels);
}

std::shared_ptr<policy::Policy> loadPolicy(const Plugin& plugin, const NamedValues& parameters,
                                           std::span<const policy::Device> devices) {
    if (plugin.form == Plugin::Form::Iris) {
        return loadIrisPolicy(plugin.file, plugin.name,
                              reinterpret_cast<void*>(GivenParameters(parameters).integer("params")), devices, true);
    }
    const char* kind = "";
    const auto make = reinterpret_cast<policy::Policy* (*)(const char**)>(symbolIn(plugin.file, "tuttiMakePolicy"));
    std::shared_ptr<policy::Policy> made(make(&kind));
    if (kind != std::string_view(nameOf(plugin.kind))) {
        throw Error::badInput(fmt::format(R"(its class is a {0} policy, so its metadata must say "kind": "{0}")", kind),
                              {plugin.file});
    }
    made->configure(GivenParameters(parameters));
    return made;
}

} // namespace tutti

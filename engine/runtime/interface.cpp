// The public Runtime, over a Core.
#include "runtime/core.h"

namespace tutti::runtime {

Settings::Settings() : settings_(std::make_shared<tasks::RuntimeSettings>()) {}

tasks::RuntimeSettings& Settings::edit() {
    settings_ = std::make_shared<tasks::RuntimeSettings>(*settings_); // A copy of the handle keeps its own values.
    return *settings_;
}

Settings& Settings::queues(std::size_t count) {
    if (count > tasks::mostStreams) {
        throw Error::badInput(fmt::format("a device has at most {} queues, not {}", tasks::mostStreams, count));
    }
    edit().queues = count;
    return *this;
}

Settings& Settings::replay(bool allowed) {
    edit().replays = allowed;
    return *this;
}

Settings& Settings::pinHostMemory(bool allowed) {
    edit().pinsHostMemory = allowed;
    return *this;
}

Runtime::Runtime(const Options& options) : Runtime(options, Settings()) {}

Runtime::Runtime(const Options& options, const Settings& settings)
    : core_(std::make_unique<tasks::Core>(tasks::chooseDevices(tasks::presentDevices(), options.devices), options,
                                          nullptr, tasks::Inside::settings(settings))) {}

Runtime::~Runtime() {
    if (core_->machine->isInherited()) { // Ending it would wait for the parent's threads, and write the parent's files.
        [[maybe_unused]] const tasks::Core* const abandoned = core_.release();
    }
}

const std::vector<Device>& Runtime::devices() const {
    return core_->machine->facts;
}

profiling::Profiler& Runtime::profiler() {
    return core_->machine->profiler;
}

Memory Runtime::memory(std::size_t bytes) {
    return core_->memory(bytes);
}

Memory Runtime::memory(void* data, std::size_t bytes) {
    return core_->memory(bytes, data);
}

void* Runtime::fetch(const Memory& memory) {
    core_->scheduler().refuseOnExecutor();
    return core_->fetch(memory);
}

void Runtime::changed(const Memory& memory) {
    core_->changed(memory);
}

Kernel Runtime::kernel(const std::string& name, const std::vector<Variant>& variants) {
    return libraryKernel(name, {}, variants);
}

Kernel Runtime::libraryKernel(const std::string& name, const std::vector<StreamVariant>& functions) {
    return libraryKernel(name, functions, {});
}

Kernel Runtime::libraryKernel(const std::string& name, const std::vector<StreamVariant>& functions,
                              const std::vector<Variant>& others) {
    std::vector<std::unique_ptr<tasks::Code>> codes;
    codes.reserve(functions.size() + others.size());
    for (const StreamVariant& function : functions) {
        codes.push_back(tasks::makeStreamCode(tasks::Inside::spec(function)));
    }
    for (const Variant& variant : others) {
        codes.push_back(variant.host ? tasks::makeHostCode(variant) : tasks::makeSourceCode(variant, name));
    }
    return core_->kernel(name, std::move(codes));
}

void Runtime::addPolicy(const std::string& name, std::shared_ptr<policy::DevicePolicy> policy) {
    core_->policies.add(name, std::move(policy), PolicyKind::Device);
}

void Runtime::addPolicy(const std::string& name, std::shared_ptr<policy::VariantPolicy> policy) {
    core_->policies.add(name, std::move(policy), PolicyKind::Variant);
}

std::string Runtime::loadPlugin(const std::string& library) {
    const Plugin plugin = describePlugin(library);
    core_->policies.add(plugin);
    return plugin.name;
}

TaskId Runtime::submit(const Task& task) {
    return core_->submit(task);
}

std::vector<TaskId> Runtime::submit(const Graph& graph) {
    return core_->submit(graph);
}

void Runtime::release(TaskId task) {
    core_->scheduler().release(task);
}

void Runtime::cancel(TaskId task) {
    core_->scheduler().cancel(task);
}

void Runtime::cancelAll() {
    core_->scheduler().cancelAll();
}

void Runtime::pause() {
    core_->scheduler().setPaused(true);
}

void Runtime::resume() {
    core_->scheduler().setPaused(false);
}

State Runtime::state(TaskId task) const {
    return core_->scheduler().state(task);
}

State Runtime::wait(TaskId task) {
    core_->scheduler().refuseOnExecutor();
    const tasks::Ending ending = core_->scheduler().wait(task);
    if (!ending.error.empty()) {
        throw Error::failure(ending.error);
    }
    return ending.state;
}

void Runtime::wait() {
    if (const std::string failure = core_->scheduler().waitForAll(); !failure.empty()) {
        throw Error::failure(failure);
    }
}

} // namespace tutti::runtime

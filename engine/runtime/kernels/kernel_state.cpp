#include "runtime/kernels/kernel_state.h"

#include "core/lists.h"

namespace tutti::tasks {

KernelState::~KernelState() {
    for (auto& [key, executables] : loaded_) {
        if (machine->isInherited()) {
            for (auto& executable : executables) {
                [[maybe_unused]] const Executable* const ofTheParentsDriver = executable.release();
            }
        } else if (std::ranges::any_of(executables, [](const auto& executable) { return executable != nullptr; })) {
            machine->contexts[key.first]->device();
            executables.clear();
        }
    }
}

const std::vector<std::unique_ptr<Executable>>& KernelState::executablesFor(DeviceContext& context, const Step& step) {
    using Kind = runtime::Argument::Kind;
    std::pair<std::size_t, std::string> key{context.index, {}};
    for (const runtime::Argument& argument : step.arguments) {
        key.second += argument.isMemory() ? "*"
                      : argument.isPipe() ? "|"
                      : argument.kind == Kind::Local
                          ? "local"
                          : "iufs"[static_cast<int>(argument.kind)] + std::to_string(argument.size);
    }
    const std::scoped_lock lock(mutex_);
    if (const auto found = loaded_.find(key); found != loaded_.end()) {
        return found->second;
    }
    std::vector<std::unique_ptr<Executable>> executables =
        listOf(variants, [&](const auto& variant) { return variant->load(context, step); });
    return loaded_[key] = std::move(executables);
}

} // namespace tutti::tasks

#include "runtime/policies/situation.h"

#include "runtime/memory/memory_state.h"

namespace tutti::tasks {

template <typename Visit>
void TaskSituation::forEachInput(Visit visit) const {
    if (job != nullptr) {
        forEachTouch(*job->task, [&](const MemoryState& memory, const Touch& touch) {
            if (touch.reads) {
                visit(memory, touch);
            }
        });
    }
}

std::size_t TaskSituation::queueLength(std::size_t device) const {
    return load.queueLength(machine.contexts.at(device)->index);
}

std::string_view TaskSituation::kernelName() const {
    return kernelStep() != nullptr ? std::string_view(kernelStep()->kernel->name) : "";
}

std::array<std::size_t, 3> TaskSituation::globalSize() const {
    return kernelStep() != nullptr ? kernelStep()->range.global : std::array<std::size_t, 3>{};
}

std::size_t TaskSituation::inputBytes() const {
    std::size_t bytes = 0;
    forEachInput([&](const MemoryState&, const Touch& touch) { bytes += touch.size; });
    return bytes;
}

std::size_t TaskSituation::residentBytes(std::size_t device) const {
    std::size_t bytes = 0;
    forEachInput([&](const MemoryState& memory, const Touch& touch) {
        bytes += touch.size - memory.lackOn(*machine.contexts.at(device), touch.offset, touch.size).bytes;
    });
    return bytes;
}

double TaskSituation::transferSeconds(std::size_t device) const {
    Nanoseconds time{};
    forEachInput([&](const MemoryState& memory, const Touch& touch) {
        time += memory.lackOn(*machine.contexts.at(device), touch.offset, touch.size).time;
    });
    return toSeconds(time);
}

bool TaskSituation::ranPredecessor(std::size_t device) const {
    return device < deviceCount() && (predecessors & maskOf(device)) != 0;
}

std::vector<std::size_t> TaskSituation::variants(std::size_t device) const {
    std::vector<std::size_t> numbers;
    if (job != nullptr) {
        std::ranges::transform(job->optionsOn(device), std::back_inserter(numbers), &Option::variant);
    }
    return numbers;
}

std::string_view TaskSituation::variantName(std::size_t variant) const {
    return kernelStep() != nullptr ? std::string_view(kernelStep()->kernel->variants.at(variant)->name) : "";
}

std::optional<double> TaskSituation::kernelSeconds(std::size_t device, std::size_t variant) const {
    for (const Option& option : job != nullptr ? job->optionsOn(device) : std::span<const Option>()) {
        if (option.variant == variant && option.timing->kernel.count() > 0) {
            return toSeconds(option.timing->kernel.median());
        }
    }
    return std::nullopt;
}

const Option& Selector::likely(std::span<const Option> options) const {
    return *std::ranges::min_element(options, {}, [](const Option& option) {
        return option.timing->kernel.count() > 0 ? option.timing->kernel.median() : Nanoseconds::max();
    });
}

} // namespace tutti::tasks

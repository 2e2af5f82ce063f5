#include "kernel/plan/loaded_arguments.h"

#include "core/hash.h"
#include "device/openmp/processor.h"
#include "kernel/plan/python_inputs.h"

namespace tutti {
namespace {

/// Each is an open file, and a process may have only so many.
constexpr std::size_t mostLayouts = 256;

Fill fillFrom(const BufferData& data) {
    return {.file = data.file.path(), .hash = data.hash};
}

bool hasVaryingContents(const ArgumentPlan& plan) {
    return plan.contents && plan.varies();
}

} // namespace

BufferData::BufferData(std::string_view bytes) : file(bytes), hash(contentHash(bytes)), size(bytes.size()) {}

LoadedArguments::LoadedArguments(const TuningTask& task, std::stop_token stop)
    : task_(task), stop_(std::move(stop)), mostBytes_(hostMemoryBytes() / 8) {
    const auto isVaryingBuffer = [](const ArgumentPlan& plan) { return plan.spec.isBuffer() && plan.varies(); };
    const Configuration base = task.inputs || std::ranges::any_of(task.arguments, isVaryingBuffer)
                                   ? task.baseConfiguration(stop_)
                                   : Configuration();
    for (const ArgumentPlan& plan : task.arguments) {
        ArgumentSpec& spec = specs_.emplace_back(plan.spec);
        const auto load = [&](const DataSource& source) {
            return fillFrom(
                *data_.emplace_back(std::make_shared<BufferData>(contentsOf(task.space, source, spec, stop_))));
        };
        if (isVaryingBuffer(plan)) {
            spec = plan.specFor(task.space, base);
            checkMemory(specs_, task.deviceId, task.memoryBytes, task.defaultsAt);
        }
        if (hasVaryingContents(plan)) {
            spec.fill = fillFrom(*data_.emplace_back(layoutOf(plan, spec, base)));
        } else if (plan.contents) {
            spec.fill = load(*plan.contents);
        }
        if (plan.expected) {
            spec.expected = load(*plan.expected);
        }
    }
    if (task.inputs) {
        loadInputsFromPython(base);
    }
}

void LoadedArguments::loadInputsFromPython(const Configuration& base) {
    std::vector<ArgumentSpec> passed = specs_;
    for (std::size_t place = 0; place < passed.size(); ++place) {
        if (const ArgumentPlan& plan = task_.arguments[place]; !plan.spec.isBuffer() && plan.varies()) {
            passed[place] = plan.specFor(task_.space, base);
        }
    }
    for (const auto& [place, bytes] : inputsFromPython(task_, passed, stop_)) {
        specs_[place].fill = fillFrom(*data_.emplace_back(std::make_shared<BufferData>(asText(bytes))));
        specs_[place].constant = true; // Other contents might not be valid.
    }
}

SharedData LoadedArguments::complete(KernelSpec& spec, const Configuration& configuration) {
    SharedData used;
    for (std::size_t place = 0; place < specs_.size(); ++place) {
        ArgumentSpec& argument = spec.arguments.at(place);
        if (const ArgumentPlan& plan = task_.arguments[place]; hasVaryingContents(plan)) {
            argument.fill = fillFrom(*used.emplace_back(layoutOf(plan, argument, configuration)));
        } else {
            argument.fill = specs_[place].fill;
        }
    }
    return used;
}

std::shared_ptr<const BufferData> LoadedArguments::layoutOf(const ArgumentPlan& plan, const ArgumentSpec& spec,
                                                            const Configuration& configuration) {
    std::size_t bytes = spec.bytes();
    for (auto layout = layouts_.begin(); layout != layouts_.end(); ++layout) {
        if (layout->first == spec.value.text) {
            layouts_.splice(layouts_.end(), layouts_, layout);
            return layout->second;
        }
        bytes += layout->second->size;
    }
    for (auto layout = layouts_.begin();
         layout != layouts_.end() && (bytes > mostBytes_ || layouts_.size() >= mostLayouts);) {
        if (layout->second.use_count() == 1) {
            bytes -= layout->second->size;
            layout = layouts_.erase(layout);
        } else {
            ++layout;
        }
    }
    const std::string contents = contentsOf(task_.space, plan.contents.value(), spec, stop_, {}, configuration);
    return layouts_.emplace_back(spec.value.text, std::make_shared<BufferData>(contents)).second;
}

bool LoadedArguments::isFull() const {
    std::size_t bytes = 0;
    for (const auto& [text, data] : layouts_) {
        bytes += data.use_count() > 1 ? data->size : 0;
    }
    return bytes > mostBytes_;
}

} // namespace tutti

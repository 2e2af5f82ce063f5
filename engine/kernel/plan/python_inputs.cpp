#include "kernel/plan/python_inputs.h"

#include "core/lists.h"
#include "kernel/verify/buffer_contents.h"
#include "python/arguments.h"
#include "python/helper.h"

#include <fmt/format.h>

namespace tutti {

std::map<std::size_t, Bytes> inputsFromPython(const TuningTask& task, const std::vector<ArgumentSpec>& specs,
                                              const std::stop_token& stop) {
    const KernelSource& source = task.inputs.value();
    const StepPlan& step = source.steps.front();
    const Path file = (task.folder / source.file).lexically_normal();
    python::SharedBuffers shared(!source.torchArrays);
    std::map<std::size_t, Bytes> inputs;
    for (std::size_t place = 0; place < specs.size(); ++place) {
        if (const ArgumentSpec& spec = specs[place]; spec.isInput()) {
            shared.put(place, spec, inputs[place] = contentsOf(spec, spec.fill));
        } else if (spec.isBuffer()) {
            shared.put(place, spec, Bytes(spec.bytes()));
        }
    }
    Json request =
        python::requestAbout("fill", source.file, step.function.text(), listOf(source.options, &TextTemplate::text));
    request.update({{"folder", absolute(task.folder).string()},
                    {"torch", source.torchArrays},
                    {"buffers", shared.describe(specs)},
                    {"arguments", python::describeArguments(specs, step.arguments)}});
    try {
        const Nanoseconds limit = std::max<Nanoseconds>(10 * task.runLimit, std::chrono::minutes(1));
        python::Helper(python::Helper::Watch{stop, limit}).ask(request);
    } catch (const Error& error) {
        Location where = error.where();
        where.file = where.file.empty() ? file : (task.folder / where.file).lexically_normal();
        throw Error(error.kind(), where, "the inputs could not be made: " + error.cause());
    }
    std::erase_if(inputs,
                  [&](auto& input) { return !shared.takeBack(input.first, specs[input.first], inputs[input.first]); });
    if (inputs.empty()) {
        throw Error::badInput(
            fmt::format("{} changed no input. It must fill them in place, as in x[:] = ...", step.function.text()),
            {file});
    }
    for (const auto& [place, bytes] : inputs) {
        if (specs[place].varies) {
            throw Error::badInput(
                fmt::format(R"('{}' depends on tuning parameters, so {} cannot make it; give it a "fill")",
                            specs[place].name, step.function.text()),
                {file});
        }
    }
    return inputs;
}

} // namespace tutti

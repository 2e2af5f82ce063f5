// Triton kernels. A Python helper compiles them, and says how Triton would launch them. Launching needs no Python.
#include "core/lists.h"
#include "core/text.h"
#include "kernel/kinds/argument_linker.h"
#include "kernel/kinds/kinds.h"
#include "kernel/kinds/triton_compiler.h"
#include "python/arguments.h"
#include "python/interpreter.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// A program of the grid is one block or, with num_ctas, a cluster of them.
Launch tritonLaunch(Launch launch, const Json& decided) {
    launch.compilerChoosesBlock = false;
    launch.block = {decided["threads"], 1, 1};
    launch.sharedBytes = decided["shared_bytes"];
    launch.cluster = {decided["blocks_per_program"], 1, 1};
    launch.grid[0] *= launch.cluster[0];
    launch.cooperative = decided["cooperative"];
    return launch;
}

class TritonVariant : public LoadedVariant {
public:
    TritonVariant(const Variant& variant, Device& device)
        : device_(device), specs_(variant.spec.arguments), linker_(variant.spec, device) {
        const Json launches = Json::parse(variant.binary.launches);
        for (const KernelStep& step : variant.spec.steps) {
            const Json& decided = launches.at(steps_.size());
            const Binary own{variant.binary.code.substr(decided["start"], decided["size"]),
                             {variant.binary.entries.at(steps_.size())}};
            Step& loaded = steps_.emplace_back(Step{device.load(own), tritonLaunch(step.launch, decided)});
            for (const Json& parameter : decided["parameters"]) {
                loaded.parameters.push_back(makerOf(parameter, step, loaded.launch));
            }
        }
    }

    QueueEvent enqueue(Queue& queue, Arguments arguments, const std::optional<Launch>& /*launch*/) override {
        return queue.launch(callsWith(arguments));
    }

    Nanoseconds measure(Queue& queue, Arguments arguments, Batching batching) override {
        return queue.measure(callsWith(arguments), batching);
    }

private:
    /// Makes what one parameter of the machine code is passed.
    using Maker = std::function<Argument(Arguments)>;

    struct Step {
        std::unique_ptr<Module> module;
        Launch launch;
        std::vector<Maker> parameters;
    };

    Maker makerOf(const Json& parameter, const KernelStep& step, const Launch& launch) {
        const std::string from = parameter["from"];
        if (from == "constant") {
            Bytes bytes =
                listOf(parameter["bytes"], [](const Json& one) { return std::byte{one.get<std::uint8_t>()}; });
            return [bytes](Arguments) { return bytes; };
        }
        if (from == "scratch") {
            const std::size_t bytes =
                launch.grid[0] * launch.grid[1] * launch.grid[2] * parameter["bytes_per_block"].get<std::size_t>();
            const BufferRange range{scratch_.emplace_back(device_.allocate(bytes)).get(), 0, bytes};
            return [range](Arguments) { return range; };
        }
        const std::size_t place = step.arguments.at(parameter["argument"]);
        if (from == "number") {
            return numberMaker(place, findElementType(parameter["type"].get<std::string>()).value());
        }
        if (from == "tensor_map") {
            TensorMap map = specs_[place].value.tensorMap.value();
            map.box = parameter["box"].get<std::vector<std::size_t>>();
            map.swizzle = parameter["swizzle"];
            map.l2Promotion = parameter["l2_promotion"];
            return [this, map](Arguments arguments) {
                return device_.encode(map, linker_.addressOf(arguments, map.target));
            };
        }
        if (const std::optional<TensorMap>& map = specs_[place].value.tensorMap) { // The GPU has no tensor maps.
            return [this, target = map->target](Arguments arguments) { return linker_.pointerTo(arguments, target); };
        }
        return [this, place](Arguments arguments) { return linker_.passed(arguments, place); };
    }

    /// Triton gives a number the type that it would give Python's.
    Maker numberMaker(std::size_t place, ElementType type) const {
        return [place, given = specs_[place].type, type](Arguments arguments) {
            Bytes bytes(traitsOf(type).size);
            storeElement(type, loadElement(given, std::get<Bytes>(arguments[place]).data()), bytes.data());
            return bytes;
        };
    }

    std::vector<KernelCall> callsWith(Arguments arguments) {
        return listOf(steps_, [&](const Step& step) {
            return KernelCall{&step.module->kernel(0), step.launch,
                              listOf(step.parameters, [&](const Maker& make) { return make(arguments); })};
        });
    }

    Device& device_;
    std::vector<ArgumentSpec> specs_;
    ArgumentLinker linker_;
    std::vector<std::unique_ptr<Buffer>> scratch_; ///< For the descriptors that a kernel makes itself.
    std::vector<Step> steps_;
};

class TritonKind : public ImplementationKind {
public:
    bool handles(const KernelSpec& spec) const override { return spec.language == Language::Triton; }
    std::optional<std::string> ownCompiler() const override { return python::tritonCompiler(); }

    std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& device) const override {
        return makeTritonCompiler(device);
    }

    /// No command builds a Triton kernel, so this one shows the launch that does.
    std::vector<std::string> compileCommand(const DeviceInfo& /*device*/, const KernelSpec& spec,
                                            const Path& /*folder*/) const override {
        return listOf(spec.steps, [&](const KernelStep& step) {
            auto words = listOf(step.arguments, [&](std::size_t place) { return spec.arguments[place].name; });
            append(words, std::span<const std::string>(spec.compilerArguments()).first(spec.defines.size()));
            return fmt::format("{}[({},)]({})", step.function,
                               fmt::join(std::span(step.launch.grid).first(step.launch.dimensions), ", "),
                               join(words, ", "));
        });
    }

    /// Triton specialises on the arguments, and heuristics may read anything of them.
    Json furtherCompilerInputs(const KernelSpec& spec) const override {
        return listOf(spec.steps, [&](const KernelStep& step) {
            return python::describeArguments(spec.arguments, step.arguments);
        });
    }

    std::vector<Launch> launchesOf(const KernelSpec& spec, const Binary& binary) const override {
        std::vector<Launch> launches;
        for (const Json& decided : Json::parse(binary.launches)) {
            launches.push_back(tritonLaunch(spec.steps.at(launches.size()).launch, decided));
        }
        return launches;
    }

    std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& device) const override {
        return std::make_unique<TritonVariant>(variant, device);
    }
};

} // namespace

const ImplementationKind& tritonKind() {
    static const TritonKind kind;
    return kind;
}

} // namespace tutti

// Functions in C, C++, OpenCL, CUDA or HIP, which the device's back end compiles and launches.
#include "device/backends.h"
#include "device/compile_command.h"
#include "kernel/kinds/argument_linker.h"
#include "kernel/kinds/kinds.h"

namespace tutti {
namespace {

class NativeVariant : public LoadedVariant {
public:
    NativeVariant(const Variant& variant, Device& device)
        : module_(device.load(variant.binary)), steps_(variant.spec.steps), linker_(variant.spec, device) {
        for (const auto& [position, name] : variant.binary.symbols) {
            symbols_[steps_.front().arguments.at(position)] = name;
        }
        for (KernelStep& step : steps_) {
            std::erase_if(step.arguments, [this](std::size_t place) { return symbols_.contains(place); });
        }
    }

    void setSymbols(Queue& queue, Arguments arguments) override {
        for (const auto& [place, name] : symbols_) {
            module_->setSymbol(name, linker_.contents(queue, arguments, place));
        }
    }

    QueueEvent enqueue(Queue& queue, Arguments arguments, const std::optional<Launch>& launch) override {
        std::vector<KernelCall> calls = callsWith(arguments);
        if (launch) {
            calls.front().launch = *launch;
        }
        return queue.launch(calls);
    }

    Nanoseconds measure(Queue& queue, Arguments arguments, Batching batching) override {
        return queue.measure(callsWith(arguments), batching);
    }

    bool runWorkgroups(Arguments arguments, const Kernel::NextWorkgroup& next) override {
        const std::vector<KernelCall> calls = callsWith(arguments);
        return calls.size() == 1 && calls.front().kernel->runWorkgroups(calls.front().arguments, next);
    }

private:
    std::vector<KernelCall> callsWith(Arguments arguments) {
        std::vector<KernelCall> calls;
        calls.reserve(steps_.size());
        for (const KernelStep& step : steps_) {
            KernelCall& call = calls.emplace_back(KernelCall{&module_->kernel(calls.size()), step.launch});
            call.arguments.reserve(step.arguments.size());
            for (const std::size_t place : step.arguments) {
                call.arguments.push_back(linker_.passed(arguments, place));
            }
        }
        return calls;
    }

    std::unique_ptr<Module> module_;
    std::vector<KernelStep> steps_;              ///< Without the symbols, which are not passed.
    std::map<std::size_t, std::string> symbols_; ///< By the argument's place.
    ArgumentLinker linker_;
};

class NativeSourceKind : public ImplementationKind {
public:
    bool handles(const KernelSpec& spec) const override {
        return spec.language == Language::C || spec.language == Language::Cpp || usesGrid(spec.language);
    }

    std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& device) const override {
        return tutti::makeCompiler(device);
    }

    std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec,
                                            const Path& folder) const override {
        return tutti::compileCommand(device, spec, folder);
    }

    std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& device) const override {
        return std::make_unique<NativeVariant>(variant, device);
    }
};

} // namespace

const ImplementationKind& nativeSourceKind() {
    static const NativeSourceKind kind;
    return kind;
}

} // namespace tutti

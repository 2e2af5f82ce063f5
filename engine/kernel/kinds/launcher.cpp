// Host functions in CUDA or HIP, which are passed device pointers and launch what they like.
#include "core/lists.h"
#include "device/compile_command.h"
#include "device/gpu/launcher_compiler.h"
#include "kernel/kinds/argument_linker.h"
#include "kernel/kinds/kinds.h"

namespace tutti {
namespace {

class LauncherVariant : public LoadedVariant {
public:
    LauncherVariant(const Variant& variant, Device& device)
        : launcher_(device.loadLauncher(variant.binary)), linker_(variant.spec, device),
          takesStream_(variant.spec.takesStream) {
        for (const std::size_t place : variant.spec.steps.front().arguments) {
            std::vector<std::size_t>& places = variant.spec.arguments[place].symbol ? symbols_ : passed_;
            places.push_back(place);
        }
    }

    void setSymbols(Queue& queue, Arguments arguments) override {
        launcher_->setSymbols(
            listOf(symbols_, [&](std::size_t place) { return linker_.contents(queue, arguments, place); }));
    }

    QueueEvent enqueue(Queue& queue, Arguments arguments, const std::optional<Launch>& /*launch*/) override {
        if (void* const stream = takesStream_ ? queue.handle() : nullptr) {
            launcher_->enqueue(linked(arguments, stream));
            return QueueEvent();
        }
        return QueueEvent(launcher_->run(linked(arguments)));
    }

    Nanoseconds measure(Queue& /*queue*/, Arguments arguments, Batching /*batching*/) override {
        return latest_.emplace(launcher_->measure(linked(arguments))).time;
    }

    std::optional<LauncherCall> latestCall() const override { return latest_; }

private:
    /// A null stream is the default one.
    std::vector<Argument> linked(Arguments arguments, void* stream = nullptr) {
        std::vector<Argument> all =
            listOf(passed_, [&](std::size_t place) { return linker_.passed(arguments, place); });
        if (takesStream_) {
            all.push_back(scalarArgument(stream));
        }
        return all;
    }

    std::unique_ptr<Launcher> launcher_;
    ArgumentLinker linker_;
    bool takesStream_;
    std::vector<std::size_t> passed_; ///< These two are places among the arguments.
    std::vector<std::size_t> symbols_;
    std::optional<LauncherCall> latest_;
};

class LauncherKind : public ImplementationKind {
public:
    bool handles(const KernelSpec& spec) const override { return spec.launcher; }

    std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& device) const override {
        return gpu::makeLauncherCompiler(device);
    }

    std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec,
                                            const Path& folder) const override {
        return tutti::compileCommand(device, spec, folder);
    }

    std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& device) const override {
        return std::make_unique<LauncherVariant>(variant, device);
    }
};

} // namespace

const ImplementationKind& launcherKind() {
    static const LauncherKind kind;
    return kind;
}

} // namespace tutti

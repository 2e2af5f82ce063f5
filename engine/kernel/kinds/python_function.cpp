// A reference or a baseline in Python. A helper calls it on copies of the buffers, as NumPy's arrays or as tensors.
#include "core/lists.h"
#include "kernel/kinds/kinds.h"
#include "python/arguments.h"
#include "python/helper.h"
#include "python/interpreter.h"

#include <cstdio>
#include <unistd.h>

namespace tutti {
namespace {

/// Importing PyTorch takes seconds, so one helper serves a worker for as long as the sources stay the same.
Json askHelper(const KernelSpec& spec, const Json& request) {
    static std::optional<python::Helper> helper;
    static std::map<std::string, std::string> sourceHashes;
    if (sourceHashes.try_emplace(spec.file, spec.sourceHash).first->second != spec.sourceHash) {
        sourceHashes = {{spec.file, spec.sourceHash}};
        helper.reset();
    }
    try {
        Json answer = (helper ? *helper : helper.emplace()).ask(request);
        std::fputs(helper->takeOutput().c_str(), stdout);
        return answer;
    } catch (const python::HelperLost&) {
        helper.reset();
        throw;
    }
}

class PythonVariant : public LoadedVariant {
public:
    /// The imports are done here, so that they count against no launch's time limit.
    PythonVariant(KernelSpec spec, Device& device) : spec_(std::move(spec)), device_(device) {
        askHelper(spec_, requestFor("load"));
    }

    /// This is called whenever the buffers get other inputs.
    void setSymbols(Queue& /*queue*/, Arguments /*arguments*/) override { outputs_.clear(); }
    void expectColdCaches() override { cold_ = true; }

    QueueEvent enqueue(Queue& queue, Arguments arguments, const std::optional<Launch>& /*launch*/) override {
        return QueueEvent(call(queue, arguments, /*isRepeated=*/false));
    }

    /// Copying all buffers would take far longer than a sample, so the helper repeats its last call on its own copies.
    /// The outputs get that call's answer again.
    Nanoseconds measure(Queue& queue, Arguments arguments, Batching /*batching*/) override {
        if (outputs_.empty()) {
            call(queue, arguments, /*isRepeated=*/true);
            keepOutputs(queue, arguments);
        }
        for (const auto& [place, buffer] : outputs_) {
            const auto& output = std::get<BufferRange>(arguments[place]);
            queue.copy(output, {buffer.get(), 0, output.size});
        }
        queue.finish();
        return askHelper(spec_, {{"task", "time"}, {"cold", std::exchange(cold_, false)}})["time"];
    }

private:
    Json requestFor(const char* task) const {
        Json request = python::requestAbout(task, spec_.file, spec_.name(), spec_.options);
        request.update({{"torch", spec_.torchArrays},
                        {"gpu", device_.gpuNumber() ? Json(*device_.gpuNumber()) : Json()},
                        {"cores_of", getppid()}}); // OpenMP may have bound this thread to one core.
        return request;
    }

    Nanoseconds call(Queue& queue, Arguments arguments, bool isRepeated) {
        python::SharedBuffers shared(!spec_.torchArrays);
        std::map<std::size_t, Bytes> outputs;
        for (const std::size_t place : spec_.allPlaces()) {
            if (const ArgumentSpec& argument = spec_.arguments[place]; argument.isBuffer()) {
                Bytes bytes = download(queue, std::get<BufferRange>(arguments[place]));
                shared.put(place, argument, bytes);
                if (argument.isOutput()) {
                    outputs[place] = std::move(bytes);
                }
            }
        }
        Json request = requestFor("call");
        request.update({{"is_repeated", isRepeated},
                        {"buffers", shared.describe(spec_.arguments)},
                        {"arguments", python::describeArguments(spec_.arguments, spec_.steps.front().arguments)}});
        const Nanoseconds time = askHelper(spec_, request)["time"];
        for (auto& [place, bytes] : outputs) {
            shared.takeBack(place, spec_.arguments[place], bytes);
            queue.write(std::get<BufferRange>(arguments[place]), bytes.data()).wait();
        }
        outputs_.clear();
        return time;
    }

    void keepOutputs(Queue& queue, Arguments arguments) {
        for (const std::size_t place : spec_.allPlaces()) {
            if (spec_.arguments[place].isOutput()) {
                const auto& output = std::get<BufferRange>(arguments[place]);
                outputs_[place] = device_.allocate(output.size);
                queue.copy({outputs_[place].get(), 0, output.size}, output);
            }
        }
    }

    KernelSpec spec_;
    Device& device_;
    std::map<std::size_t, std::unique_ptr<Buffer>> outputs_; ///< By place.
    bool cold_ = false;
};

/// The function is read where it runs.
class NothingToCompile : public Compiler {
public:
    CompileResult compile(const KernelSpec& /*spec*/) override { return {Binary()}; }
    std::string assembly(const KernelSpec& /*spec*/) override { return {}; }
};

class PythonFunctionKind : public ImplementationKind {
public:
    bool handles(const KernelSpec& spec) const override { return spec.language == Language::Python; }

    std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& /*device*/) const override {
        return std::make_unique<NothingToCompile>();
    }

    std::vector<std::string> compileCommand(const DeviceInfo& /*device*/, const KernelSpec& spec,
                                            const Path& /*folder*/) const override {
        return {python::interpreter(), "-m", "py_compile", spec.file};
    }

    std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& device) const override {
        return std::make_unique<PythonVariant>(variant.spec, device);
    }
};

} // namespace

const ImplementationKind& pythonFunctionKind() {
    static const PythonFunctionKind kind;
    return kind;
}

} // namespace tutti

// A variant that is one of the program's own functions, and that enqueues work on a device's stream.
#include "runtime/kernels/kernel_state.h"
#include "runtime/streams/device_streams.h"

#include <cerrno>

namespace tutti::tasks {
namespace {

class CallOnStream final : public runtime::StreamCall {
public:
    CallOnStream(const Invocation& invocation, Stream& anyStream, void* handle)
        : invocation_(invocation), anyStream_(anyStream), handle_(handle) {}

    void* stream() const override { return handle_; }
    void* address(std::size_t argument) const override {
        return invocation_.step().arguments.at(argument).isMemory() ? anyStream_.handleOf(invocation_.buffer(argument))
                                                                    : invocation_.address(argument);
    }
    std::size_t bytes(std::size_t argument) const override { return invocation_.bytes(argument); }
    const runtime::Range& range() const override { return invocation_.range(); }
    std::size_t device() const override { return invocation_.device(); }
    /// Waiting here would hold up the device's other tasks.
    bool proceed() const override { return true; }

private:
    const Invocation& invocation_;
    Stream& anyStream_;
    void* handle_;
};

class StreamExecutable : public Executable {
public:
    StreamExecutable(DeviceContext& context, runtime::StreamFunction function)
        : context_(context), function_(std::move(function)) {
        hash = program_invocation_short_name;
        warm = false; // A library loads its kernels in its first call.
        enqueues = true;
    }

    void run(const Invocation& invocation) override { context_.streams->runAlone(*this, invocation); }

    void enqueue(const Invocation& invocation, Queue& queue) override {
        function_(CallOnStream(invocation, context_.streams->first(), queue.handle()));
        context_.device(); // It may have chosen another device.
    }

private:
    DeviceContext& context_;
    runtime::StreamFunction function_;
};

class StreamCode : public Code {
public:
    explicit StreamCode(StreamFunctionSpec spec) : spec_(std::move(spec)) {
        name = spec_.name.empty() ? "stream function" : spec_.name;
    }

    std::unique_ptr<Executable> load(DeviceContext& context, const Step& step) override {
        const bool suits = context.streams && isNamedBy(context.info, spec_.devices) &&
                           std::ranges::none_of(step.arguments, &runtime::Argument::isPipe);
        return suits ? std::make_unique<StreamExecutable>(context, spec_.function) : nullptr;
    }

private:
    StreamFunctionSpec spec_;
};

} // namespace

std::unique_ptr<Code> makeStreamCode(const StreamFunctionSpec& spec) {
    return std::make_unique<StreamCode>(spec);
}

} // namespace tutti::tasks

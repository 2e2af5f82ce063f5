// A variant that is one of the program's own functions.
#include "runtime/kernels/kernel_state.h"

#include <cerrno>

namespace tutti::tasks {
namespace {

class HostExecutable : public Executable {
public:
    explicit HostExecutable(runtime::HostFunction function) : function_(std::move(function)) {
        hash = program_invocation_short_name;
    }

    void run(const Invocation& invocation) override { function_(invocation); }

private:
    runtime::HostFunction function_;
};

class HostCode : public Code {
public:
    explicit HostCode(const runtime::Variant& variant) : function_(variant.host) {
        name = variant.name.empty() ? "host function" : variant.name;
    }

    std::unique_ptr<Executable> load(DeviceContext& context, const Step& step) override {
        return context.isHost() && std::ranges::none_of(step.arguments, &runtime::Argument::isPipe)
                   ? std::make_unique<HostExecutable>(function_)
                   : nullptr;
    }

private:
    runtime::HostFunction function_;
};

} // namespace

std::unique_ptr<Code> makeHostCode(const runtime::Variant& variant) {
    return std::make_unique<HostCode>(variant);
}

} // namespace tutti::tasks

#include "graph/graph_loading.h"

#include "core/hash.h"
#include "core/text.h"
#include "device/backends.h"
#include "worker/remote/remote_device.h"
#include "worker/remote/ssh_connection.h"

#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

/// One of a kernel's implementations, as it was compiled for each device.
class CompiledCode : public tasks::Code {
public:
    CompiledCode(std::shared_ptr<const GraphCode> code, std::string size,
                 std::vector<tasks::VariantExecutable*>& loaded)
        : code_(std::move(code)), size_(std::move(size)), loaded_(loaded) {}

    std::unique_ptr<tasks::Executable> load(tasks::DeviceContext& context, const tasks::Step& step) override {
        const auto found = forms.find(context.index);
        if (found == forms.end()) {
            return nullptr;
        }
        const GraphCode::Form& form = *found->second;
        const KernelSpec& spec = form.spec;
        auto executable =
            std::make_unique<tasks::VariantExecutable>(context, Variant{spec, code_->binaries.at(form.binary)}, step,
                                                       tasks::VariantExecutable::Launches::AsSpecified);
        executable->hash = contentHash(spec.sourceHash + spec.name() + shellLine(spec.compilerArguments()) +
                                       describeForHistory(spec) + size_);
        executable->expected = form.expected;
        loaded_.push_back(executable.get());
        return executable;
    }

    std::map<std::size_t, const GraphCode::Form*> forms; ///< By device. They lie in the code that it keeps.

private:
    /// Users keep their histories, so this text must not change for a variant of one step.
    static std::string describeForHistory(const KernelSpec& spec) {
        std::vector<std::string> parts;
        if (spec.steps.size() > 1 || spec.steps.front().launch.dimensions > 0) {
            parts.push_back(spec.steps.size() > 1 ? spec.describeLaunch() : spec.steps.front().launch.describe());
        }
        std::ranges::transform(spec.arguments, std::back_inserter(parts),
                               [](const auto& one) { return one.value.text; });
        return join(parts, ", ");
    }

    std::shared_ptr<const GraphCode> code_;
    std::string size_;
    std::vector<tasks::VariantExecutable*>& loaded_;
};

} // namespace

std::unique_ptr<Device> openRemoteForGraph(const GraphPlan& plan, const GraphCode& code, const DeviceInfo& device,
                                           HostWorkspaces& hosts) {
    const std::string host = DeviceId::parse(device.id).host;
    std::shared_ptr<RemoteWorkspace>& workspace = hosts[host];
    if (!workspace) {
        workspace = std::make_shared<RemoteWorkspace>(connectFromWorker(findHost(host)), plan.project.folder(),
                                                      RemoteWorkspace::Files::Sent, 1);
        std::set<std::pair<std::string, std::vector<std::string>>> sources;
        for (const GraphCode::Form& form : code.forms) {
            const KernelSpec& spec = form.spec;
            if (spec.language == Language::OpenCl && sources.emplace(spec.file, spec.options).second) {
                workspace->supply(SourceFiles(plan.project.folder(), spec.file, spec.options), spec.file, {});
            }
        }
    }
    const std::shared_ptr<AgentConnection>& connection = workspace->connection({});
    // Behind a batch queue, this connection is another job than the one that compiled, perhaps on another node.
    if (std::ranges::none_of(discoverOn(*connection, {}).devices, [&](const DeviceInfo& one) {
            return one.id == device.id && one.name == device.name && one.architecture == device.architecture;
        })) {
        throw Error::failure(
            fmt::format("{} is no longer a {}; give its host a prefix that always leads to one kind of node", device.id,
                        device.name));
    }
    return openRemoteDevice(connection, device);
}

std::vector<runtime::Kernel> loadGraphKernels(const GraphPlan& plan, const GraphCode& code, tasks::Core& core,
                                              std::vector<tasks::VariantExecutable*>& loaded) {
    const auto kept = std::make_shared<const GraphCode>(code);
    std::vector<std::vector<std::unique_ptr<tasks::Code>>> variants(plan.uses.size());
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        const ProjectKernel& kernel = plan.kernelOf(use);
        for (const Implementation& implementation : kernel.implementations) {
            variants[use].push_back(std::make_unique<CompiledCode>(kept, toText(plan.uses[use].size), loaded));
            variants[use].back()->name = variantNameOf(kernel, implementation);
        }
    }
    for (const GraphCode::Form& form : kept->forms) {
        auto& own = static_cast<CompiledCode&>(*variants.at(form.use).at(form.implementation));
        own.forms[form.device] = &form;
    }
    std::vector<runtime::Kernel> kernels;
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        kernels.push_back(core.kernel(plan.kernelOf(use).name, std::move(variants[use])));
    }
    return kernels;
}

} // namespace tutti

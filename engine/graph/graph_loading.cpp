#include "graph/graph_loading.h"

#include "core/hash.h"
#include "core/text.h"
#include "device/backends.h"
#include "graph/graph_kernels.h"
#include "kernel/remote/remote_device.h"
#include "kernel/remote/ssh_connection.h"

#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

/// One of a kernel's implementations, as it was compiled for each device.
class CompiledCode : public tasks::Code {
public:
    struct Form {
        std::shared_ptr<const Binary> binary;
        KernelSpec spec;
        Nanoseconds expected{};
    };

    std::unique_ptr<tasks::Executable> load(tasks::DeviceContext& context, const tasks::Step& /*step*/) override {
        const auto found = forms.find(context.index);
        if (found == forms.end()) {
            return nullptr;
        }
        const KernelSpec& spec = found->second.spec;
        Launch launch = spec.launch;
        for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
            launch.values[place] = spec.valueOf(place);
        }
        auto loaded = tasks::loadBinary(context, *found->second.binary, spec.language, launch);
        loaded->hash =
            contentHash(spec.sourceHash + spec.name + shellLine(spec.compilerArguments()) + launch.describe() + size);
        loaded->expected = found->second.expected;
        return loaded;
    }

    std::string size;
    std::map<std::size_t, Form> forms;
};

} // namespace

std::unique_ptr<Device> openRemoteForGraph(const GraphPlan& plan, const Json& compiled, const DeviceInfo& device,
                                           Connections& connections) {
    const std::string host = DeviceId::parse(device.id).host;
    std::shared_ptr<AgentConnection>& connection = connections[host];
    if (!connection) {
        connection = connectFromWorker(findHost(host));
        connection->settle(plan.project.folder(), AgentConnection::Files::Sent, 1);
        std::set<std::pair<std::string, std::vector<std::string>>> sources;
        for (const Json& form : compiled.at("forms")) {
            if (const KernelSpec spec = kernelSpecFromJson(form.at("spec"));
                spec.language == Language::OpenCl && sources.emplace(spec.file, spec.options).second) {
                connection->supply(SourceFiles(plan.project.folder(), spec.file, spec.options), spec.file, {});
            }
        }
    }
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

std::vector<runtime::Kernel> loadGraphKernels(const GraphPlan& plan, const Json& compiled, tasks::Core& core) {
    std::vector<std::shared_ptr<const Binary>> binaries;
    for (const Json& binary : compiled.at("binaries")) {
        binaries.push_back(std::make_shared<Binary>(binaryFromJson(binary)));
    }
    std::vector<std::vector<std::unique_ptr<tasks::Code>>> variants(plan.uses.size());
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        const ProjectKernel& kernel = plan.project.kernels[plan.uses[use].kernel];
        for (const Implementation& implementation : kernel.implementations) {
            variants[use].emplace_back(std::make_unique<CompiledCode>())->name = variantNameOf(kernel, implementation);
        }
    }
    for (const Json& form : compiled.at("forms")) {
        auto& code = static_cast<CompiledCode&>(*variants.at(form.at("use")).at(form.at("variant")));
        const KernelSpec spec = kernelSpecFromJson(form.at("spec"));
        code.forms[form.at("device")] = {binaries.at(form.at("binary")), spec, form.at("expected")};
        code.size = toText(plan.uses[form.at("use")].size);
    }
    std::vector<runtime::Kernel> kernels;
    for (std::size_t use = 0; use < plan.uses.size(); ++use) {
        kernels.push_back(core.kernel(plan.project.kernels[plan.uses[use].kernel].name, std::move(variants[use])));
    }
    return kernels;
}

} // namespace tutti

#include "graph/graph_devices.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "kernel/kinds/kinds.h"
#include "worker/remote/ssh_connection.h"

#include <fmt/format.h>
#include <set>

namespace tutti {

bool suits(const Implementation& implementation, const DeviceInfo& device) {
    const Language language = implementation.function.language;
    return kindOf(KernelSpec{language}).sharesBuffers() && contains(findBackend(device.backend).languages, language) &&
           implementation.allows(device.type);
}

void dropSecondWays(const GraphPlan& plan, const std::vector<std::string>& policies, std::vector<DeviceInfo>& devices) {
    std::set<std::string> mentions(policies.begin(), policies.end());
    for (const PlannedTask& task : plan.tasks) {
        mentions.insert({task.devices, task.policy});
    }
    const std::vector<DeviceInfo> all = devices;
    std::erase_if(devices, [&](const DeviceInfo& device) {
        const DeviceInfo& first = *std::ranges::find(all, device.hardware, &DeviceInfo::hardware);
        const auto needsIt = [&](const ProjectKernel& kernel) {
            return kernel.implementationFor(device) != nullptr && kernel.implementationFor(first) == nullptr;
        };
        const auto namesIt = [&](const std::string& text) { return lowerCase(text).find(device.backend) != text.npos; };
        return device.type == DeviceType::Gpu && first.id != device.id &&
               std::ranges::none_of(plan.project.kernels, needsIt) && std::ranges::none_of(mentions, namesIt);
    });
}

std::vector<DeviceInfo> devicesForGraph(const GraphPlan& plan, const std::string& names,
                                        const std::vector<std::string>& policies, HostWorkspaces& hosts,
                                        const std::function<void(const Warning&)>& warn, const std::stop_token& stop) {
    std::vector<DeviceInfo> present = discoverDevices(stop).devices;
    for (const std::string& host : tasks::hostsIn(names)) {
        const std::shared_ptr<AgentConnection> connection = connectTo(findHost(host), warn);
        hosts[host] =
            std::make_shared<RemoteWorkspace>(connection, plan.project.folder(), RemoteWorkspace::Files::Sent, 0);
        append(present, std::move(discoverOn(*connection, stop).devices));
    }
    std::vector<DeviceInfo> devices = tasks::chooseDevices(present, names);
    if (names.empty()) {
        dropSecondWays(plan, policies, devices);
    }
    return devices;
}

std::vector<tasks::DeviceMask> wantedDevices(const GraphPlan& plan, const std::vector<DeviceInfo>& devices) {
    const auto where = [&](const auto& wanted) {
        tasks::DeviceMask mask = 0;
        for (std::size_t device = 0; device < devices.size(); ++device) {
            mask |= wanted(devices[device]) ? tasks::maskOf(device) : 0;
        }
        return mask;
    };
    std::vector<tasks::DeviceMask> able;
    for (const KernelUse& use : plan.uses) {
        const ProjectKernel& kernel = plan.project.kernels[use.kernel];
        if (kernel.obstacle) {
            throw Error(*kernel.obstacle);
        }
        able.push_back(where([&](const DeviceInfo& device) {
            return std::ranges::any_of(kernel.implementations, [&](const auto& one) { return suits(one, device); });
        }));
    }
    std::vector<tasks::DeviceMask> wanted(plan.uses.size());
    std::map<std::string, tasks::DeviceMask> allowed{{"", where([](const DeviceInfo&) { return true; })}};
    for (const PlannedTask& task : plan.tasks) {
        if (!allowed.contains(task.devices)) {
            try {
                allowed[task.devices] =
                    where([&](const DeviceInfo& device) { return tasks::isNamedBy(device, task.devices); });
            } catch (const Error& error) {
                throw Error::badInput(error.cause(), task.where);
            }
        }
        tasks::DeviceMask mask = allowed.at(task.devices);
        std::string reason = mask == 0 ? fmt::format("it is allowed only on '{}'", task.devices) : "";
        for (const PlannedStep& step : task.steps) {
            mask &= step.use ? able[*step.use] : mask;
            if (mask == 0 && reason.empty()) {
                reason = fmt::format("kernel '{}' has no implementation for {}", plan.kernelOf(*step.use).name,
                                     task.devices.empty() ? "any of them" : "'" + task.devices + "'");
            }
        }
        if (mask == 0) {
            const std::vector<std::string> ids = listOf(devices, &DeviceInfo::id);
            throw Error::badInput(
                fmt::format("none of the devices ({}) can run task '{}': {}", join(ids, ", "), task.name, reason),
                task.where);
        }
        for (const PlannedStep& step : task.steps) {
            if (step.use) {
                wanted[*step.use] |= mask;
            }
        }
    }
    return wanted;
}

} // namespace tutti

// tutti devices
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/lists.h"
#include "worker/remote/ssh_connection.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Devices : public Subcommand {
public:
    std::vector<Option> options() override {
        return {
            {"--divide", "PARTS", "List the parts that the driver grants for a request such as cuda:0/30+100", &parts_},
            {"--local", "", "Do not ask the hosts", &local_}};
    }

    int run(bool json) override {
        RunControl control;
        std::optional<InterruptHandler> interrupts; // Only ssh needs ending by hand, and a division heeds no stop.
        if (parts_.empty()) {
            interrupts.emplace(control);
        }
        auto remote =
            std::async(std::launch::async, [&, hosts = local_ || !parts_.empty() ? std::vector<Host>() : knownHosts()] {
                return discoverOnHosts(hosts, control.stopToken());
            });
        Discovery found = parts_.empty() ? discoverDevices(control.stopToken()) : Discovery{discoverParts(parts_)};
        for (const HostDiscovery& host : remote.get()) {
            append(found.devices, host.devices);
            if (!host.trouble.empty()) {
                printWarning({{}, host.trouble});
            }
        }
        Json list = Json::array();
        Table table{{"ID", "Type", "Units", "Memory", "Name"}};
        for (const DeviceInfo& device : found.devices) {
            list.push_back(toJson(device));
            table.add({device.id, nameOf(device.type), device.limits.computeUnits,
                       fmt::format("{:.1f} GB", static_cast<double>(device.memoryBytes) / 1e9), device.name});
        }
        if (json) {
            printJson(list);
        } else {
            printListing(table);
        }
        const auto print = json ? printNote : printLine;
        for (const MissingBackend& missing : found.missing) {
            print(fmt::format("\nNo {} device: {}.", missing.backend, missing.reason));
        }
        return done;
    }

private:
    std::string parts_;
    bool local_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeDevicesCommand() {
    return std::make_unique<Devices>();
}

} // namespace tutti::cli

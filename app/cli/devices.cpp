// tutti devices
#include "cli/command.h"
#include "cli/console.h"
#include "tune/discovery.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Devices : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"--divide", "PARTS", "List the parts that the driver grants for a request such as cuda:0/30+100",
                 &parts_}};
    }

    int run(bool json) override {
        const Discovery found = parts_.empty() ? discoverDevices() : Discovery{discoverParts(parts_)};
        Json list = Json::array();
        std::vector<std::vector<std::string>> rows{{"ID", "TYPE", "UNITS", "MEMORY", "NAME"}};
        for (const DeviceInfo& device : found.devices) {
            list.push_back(toJson(device));
            rows.push_back({device.id, nameOf(device.type), std::to_string(device.limits.computeUnits),
                            fmt::format("{:.1f} GB", static_cast<double>(device.memoryBytes) / 1e9), device.name});
        }
        if (json) {
            printJson(list);
        } else {
            printTable(rows);
        }
        for (const MissingBackend& missing : found.missing) {
            (json ? printNote : printLine)(fmt::format("\nNo {} device: {}.", missing.backend, missing.reason));
        }
        return done;
    }

private:
    std::string parts_;
};

} // namespace

std::unique_ptr<Subcommand> makeDevicesCommand() {
    return std::make_unique<Devices>();
}

} // namespace tutti::cli

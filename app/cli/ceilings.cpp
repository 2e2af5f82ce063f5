// tutti ceilings
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "kernel/ceilings/ceilings_service.h"
#include "worker/discovery.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class ShowCeilings : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"--device", "ID", "One of this machine's devices. Default: the best one", &device_},
                {"--remeasure", "", "Measure again, and keep the better of each figure", &remeasure_}};
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const std::vector<DeviceInfo> devices = device_.empty() ? discoverDevices(control.stopToken()).devices
                                                                : std::vector{findDevice(device_, control.stopToken())};
        if (devices.empty()) {
            throw Error::failure("there is no device; `tutti doctor` says why");
        }
        const DeviceInfo& device = devices.front();
        Arbiter arbiter;
        const Ceilings ceilings = measuredCeilings(device, remeasure_ ? Remeasure::Always : Remeasure::IfMissing,
                                                   arbiter, control.stopToken());
        Json answer{{"device", device.id}, {"device_name", device.name}};
        answer.update(toJson(ceilings));
        printAnswer(json, answer,
                    fmt::format("{} ({})\n{}", device.id, device.name, formatFacts(factsOf(ceilings), 2)));
        return done;
    }

private:
    std::string device_;
    bool remeasure_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeCeilingsCommand() {
    return std::make_unique<ShowCeilings>();
}

} // namespace tutti::cli

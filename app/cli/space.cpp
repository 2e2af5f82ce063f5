// tutti space
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/csv.h"
#include "core/text.h"
#include "space/enumerate.h"
#include "tune/discovery.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::cli {
namespace {

class SpaceCommand : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"file", "LANAI", "The space", &file_, true},
                {"--set", "NAME=VALUE", "Replace a constant or pin a parameter; may be repeated", &settings_},
                {"--device", "ID", "Where limits such as warp_size come from. Default: the best device", &deviceId_},
                {"--csv", "OUT", "Write the valid configurations here", &csvFile_}};
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const Space space = load();
        std::optional<AtomicFile> csv;
        std::function<void(const Configuration&)> visit;
        if (!csvFile_.empty()) {
            csv.emplace(csvFile_);
            csv->write(csvRow({space.parameters().begin(), space.parameters().end()}));
            visit = [&](const Configuration& configuration) { csv->write(csvRow(configuration)); };
        }
        const Enumeration listed = enumerate(space, visit, control.stopToken());
        if (csv) {
            csv->commit();
        }

        std::ranges::for_each(listed.warnings, printWarning);
        if (listed.valid == 0) {
            printWarning({{file_}, "no configuration is valid: " + listed.whyEmpty()});
        }
        if (json) {
            printJson({{"parameters", space.parameters()}, {"valid", listed.valid}});
        } else {
            printLine(
                fmt::format("{}: {}", counted(space.parameters().size(), "parameter"), join(space.parameters(), ", ")));
            printLine(counted(listed.valid, "valid configuration"));
        }
        return done;
    }

private:
    Space load() {
        if (!deviceId_.empty()) {
            device_ = findDevice(deviceId_);
        }
        SpaceOptions options;
        std::ranges::transform(settings_, std::back_inserter(options.settings), Setting::parse);
        for (const NamedValue& constant : constantsOf({})) {
            options.surroundings[constant.name] = [this, name = constant.name] {
                return *findValue(constantsOf(device()), name);
            };
        }
        // A project's space also uses the problem's sizes, which only --set can give it here.
        for (const Setting& setting : options.settings) {
            options.surroundings.try_emplace(setting.name);
        }
        Space space = Space::load(file_, options);
        std::vector<std::string> known = space.settableNames();
        for (const NamedValue& constant : constantsOf({})) {
            known.push_back(constant.name);
        }
        checkSettings(options.settings, known, {file_});
        return space;
    }

    /// Looked for only when the space uses a limit, since starting drivers takes time.
    const DeviceInfo& device() {
        if (!device_) {
            const Discovery found = discoverDevices();
            if (found.devices.empty()) {
                throw Error::failure("the space uses a device's limits, and there is no device; give them with --set",
                                     {file_});
            }
            device_ = found.devices.front();
            printNote(fmt::format("Limits are those of {} ({}).", device_->id, device_->name));
        }
        return *device_;
    }

    std::string file_;
    std::vector<std::string> settings_;
    std::string deviceId_;
    std::string csvFile_;
    std::optional<DeviceInfo> device_;
};

} // namespace

std::unique_ptr<Subcommand> makeSpaceCommand() {
    return std::make_unique<SpaceCommand>();
}

} // namespace tutti::cli

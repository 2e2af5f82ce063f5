// tutti selftest
#include "doctor/selftest.h"
#include "cli/command.h"
#include "cli/console.h"
#include "worker/discovery.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Selftest : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"--device", "ID", "A device to check; may be repeated. Default: all", &ids_}};
    }

    int run(bool json) override {
        std::vector<DeviceInfo> devices = ids_.empty() ? discoverDevices().devices : std::vector<DeviceInfo>();
        for (const std::string& id : ids_) {
            devices.push_back(findDevice(id));
        }
        const auto print = json ? printNote : printLine;
        Json cases = Json::array();
        std::size_t failed = 0;
        for (const DeviceInfo& device : devices) {
            const auto note = [&](const std::string& name, const std::optional<std::string>& failure) {
                failed += failure ? 1 : 0;
                cases.push_back(
                    {{"device", device.id}, {"case", name}, {"failure", failure ? Json(*failure) : Json()}});
                print(fmt::format("{} {} {}{}", failure ? "FAIL" : "ok  ", device.id, name,
                                  failure ? ": " + *failure : ""));
            };
            selftest(device, note);
        }
        const std::size_t passed = cases.size() - failed;
        printAnswer(json, {{"passed", passed}, {"failed", failed}, {"cases", cases}},
                    fmt::format("{} passed, {} failed", passed, failed));
        return failed == 0 && !cases.empty() ? done : jobFailed;
    }

private:
    std::vector<std::string> ids_;
};

} // namespace

std::unique_ptr<Subcommand> makeSelftestCommand() {
    return std::make_unique<Selftest>();
}

} // namespace tutti::cli

// tutti hosts
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "core/text.h"
#include "worker/remote/ssh_connection.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Hosts : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"--add", "SSH_NAME", "Add a host, or change one, and try it", &added_},
                {"--prefix", "COMMAND", "What runs Tutti there, such as 'srun --gpus=1'", &prefix_},
                {"--program", "PATH", "Where tutti is there. Default: on its PATH", &program_},
                {"--name", "NAME", "What follows the @ in its devices' ids. Default: its ssh name", &name_},
                {"--remove", "NAME", "Forget a host. Its results stay", &removed_}};
    }

    int run(bool json) override {
        if (added_.empty() && !(prefix_ + program_ + name_).empty()) {
            throw Error::badInput("--prefix, --program and --name go with --add");
        }
        if (!removed_.empty()) {
            removeHost(removed_);
        }
        const bool answers = added_.empty() || add(Host::of(added_, prefix_, program_, name_));
        Json list = Json::array();
        Table table{{"Name", "SSH", "Prefix", "Program"}};
        for (const Host& host : knownHosts()) {
            list.push_back(
                {{"name", host.name}, {"ssh", host.ssh}, {"prefix", host.prefix}, {"program", host.program}});
            table.add({host.name, host.ssh, shellLine(host.prefix), host.program});
        }
        if (json) {
            printJson(list);
        } else if (list.empty()) {
            printLine("There are no hosts. `tutti hosts --add SSH_NAME` adds one.");
        } else {
            printListing(table);
        }
        return answers ? done : jobFailed;
    }

private:
    static bool add(const Host& host) {
        addHost(host);
        RunControl control;
        const InterruptHandler interrupts(control);
        const HostDiscovery found = discoverOnHosts({host}, control.stopToken()).front();
        for (const DeviceInfo& device : found.devices) {
            printNote(fmt::format("Found {}, {}", device.id, device.name));
        }
        if (!found.trouble.empty()) {
            printWarning({{}, "the host is added, but " + found.trouble});
        }
        return found.trouble.empty();
    }

    std::string added_;
    std::string prefix_;
    std::string program_;
    std::string name_;
    std::string removed_;
};

} // namespace

std::unique_ptr<Subcommand> makeHostsCommand() {
    return std::make_unique<Hosts>();
}

} // namespace tutti::cli

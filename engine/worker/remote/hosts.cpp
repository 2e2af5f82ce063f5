#include "worker/remote/hosts.h"

#include "core/error.h"
#include "core/folder_lock.h"
#include "core/stored_formats.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr int hostsVersion = 1;

Path hostsFile() {
    return settingsFolder() / "hosts.json";
}

Host checkedHost(Host host) {
    const auto isOdd = [](unsigned char letter) { return std::isgraph(letter) == 0; };
    if (host.ssh.empty() || host.ssh.starts_with('-') || std::ranges::any_of(host.ssh, isOdd)) {
        throw Error::badInput(fmt::format("'{}' is not a destination for ssh, such as node7 or me@node7; "
                                          "ssh's options belong in ~/.ssh/config",
                                          host.ssh));
    }
    host.name = lowerCase(host.name);
    if (host.name.empty() ||
        host.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_@") != host.name.npos) {
        throw Error::badInput(fmt::format("'{}' cannot be part of a device's id; give the host a name of letters, "
                                          "digits, dots and hyphens",
                                          host.name));
    }
    return host;
}

void saveHosts(const std::vector<Host>& hosts) {
    Json list = Json::array();
    for (const Host& host : hosts) {
        list.push_back({{"name", host.name}, {"ssh", host.ssh}, {"prefix", host.prefix}, {"program", host.program}});
    }
    saveFile(hostsFile(), dumpJson({{"tutti_hosts", hostsVersion}, {"hosts", list}}, 2) + "\n");
}

} // namespace

Host Host::of(const std::string& ssh, const std::string& prefix, const std::string& program, const std::string& name) {
    const auto orElse = [](const std::string& text, const std::string& usual) {
        return trimmed(trimmed(text).empty() ? usual : text);
    };
    return checkedHost({orElse(name, ssh), trimmed(ssh), wordsOf(prefix), orElse(program, Host().program)});
}

std::vector<Host> knownHosts() try {
    std::vector<Host> hosts;
    if (std::error_code absent; !exists(hostsFile(), absent)) {
        return hosts;
    }
    const Json saved = parseShallowJson(readFile(hostsFile(), mebibyte), hostsFile());
    refuseNewerFormat("hosts", saved.at("tutti_hosts").get<std::int64_t>(), hostsVersion, {hostsFile()});
    for (const Json& host : saved.at("hosts")) {
        const std::string ssh = host.at("ssh");
        hosts.push_back(checkedHost({host.value("name", ssh), ssh, host.value("prefix", std::vector<std::string>()),
                                     host.value("program", Host().program)}));
    }
    return hosts;
} catch (const Json::exception& problem) {
    throw Error::badInput(fmt::format("it is not a list of hosts: {}", problem.what()), {hostsFile()});
} catch (const Error& error) {
    throw Error(error.kind(), {hostsFile()}, error.cause());
}

Host findHost(const std::string& name) {
    std::vector<std::string> names;
    for (const Host& host : knownHosts()) {
        if (host.name == lowerCase(name)) {
            return host;
        }
        names.push_back(host.name);
    }
    throw Error::badInput(fmt::format("there is no host '{}' (`tutti hosts --add` adds one){}", name,
                                      suggestion(lowerCase(name), names)));
}

void addHost(const Host& host) {
    const FileDescriptor lock = lockFolder(settingsFolder());
    std::vector<Host> hosts = knownHosts();
    if (const auto same = std::ranges::find(hosts, host.name, &Host::name); same != hosts.end()) {
        *same = host;
    } else {
        hosts.push_back(host);
    }
    saveHosts(hosts);
}

void removeHost(const std::string& name) {
    const FileDescriptor lock = lockFolder(settingsFolder());
    std::vector<Host> hosts = knownHosts();
    hosts.erase(std::ranges::find(hosts, findHost(name).name, &Host::name));
    saveHosts(hosts);
}

} // namespace tutti

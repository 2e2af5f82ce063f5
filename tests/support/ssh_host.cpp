#include "support/ssh_host.h"

#include "core/text.h"
#include "device/tools.h"

#include <arpa/inet.h>
#include <csignal>
#include <fmt/format.h>
#include <unistd.h>

namespace tutti::test {
namespace {

constexpr const char* sshServer = "/usr/sbin/sshd";

int freePort() {
    const FileDescriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
        throw Error::failure("no port is free");
    }
    return ntohs(address.sin_port);
}

} // namespace

SshHost::SshHost() : settings_("TUTTI_CONFIG_DIR", root_.path() / "settings") {
    create_directory(scratch());
    const Path shell = writeScript(
        "shell", fmt::format("cd {0}\necho \"$SSH_ORIGINAL_COMMAND\" >>commands\necho Welcome\n"
                             "export PATH={1}:\"$PATH\" TMPDIR={0}/tmp TUTTI_CACHE_DIR={0}/cache\n"
                             "exec sh -c \"$SSH_ORIGINAL_COMMAND\"",
                             shellLine({root_.path()}), shellLine({findTuttiProgram("tutti").value().parent_path()})));
    const std::string client = exists(Path(sshServer))
                                   ? startServer(shell)
                                   : // A real host's processes are in no group of the client's parent.
                                   "[ \"$(cut -d' ' -f5 /proc/$$/stat)\" = $$ ] || exec setsid \"$0\" \"$@\"\n"
                                   "for SSH_ORIGINAL_COMMAND; do :; done\nexport SSH_ORIGINAL_COMMAND\nexec " +
                                       shellLine({shell});
    client_.emplace("TUTTI_SSH", shellLine({writeScript("ssh", "echo $$ >\"$0.pid\"\n" + client)}));
}

std::string SshHost::startServer(const Path& shell) {
    const std::string folder = root_.path();
    outputOf({{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder + "/key"}});
    const int port = freePort();
    saveFile(
        folder + "/sshd_config",
        fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/key\nAuthorizedKeysFile {0}/key.pub\nStrictModes no\n"
                    "PasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM no\nPidFile {0}/sshd.pid\n"
                    "ForceCommand {2}\n",
                    folder, port, shell.string()));
    saveFile(folder + "/known_hosts", "box " + textOf(folder + "/key.pub"));
    saveFile(folder + "/ssh_config",
             fmt::format("HostName 127.0.0.1\nPort {1}\nIdentityFile {0}/key\nHostKeyAlias box\n"
                         "UserKnownHostsFile {0}/known_hosts\n",
                         folder, port));
    std::error_code notRoot;
    std::filesystem::create_directory("/run/sshd", notRoot);
    server_.emplace(Command{{sshServer, "-D", "-e", "-f", folder + "/sshd_config"}},
                    Process::Options{.ownGroup = true});
    if (!QTest::qWaitFor([&] { return exists(Path(folder) / "sshd.pid"); }, 20'000)) {
        throw Error::failure("sshd did not start");
    }
    return fmt::format("exec ssh -F {}/ssh_config \"$@\"", folder);
}

Path SshHost::writeScript(const std::string& name, const std::string& body) const {
    Path script = root_.path() / name;
    saveFile(script, "#!/bin/sh\n" + body + '\n');
    permissions(script, std::filesystem::perms::owner_all);
    return script;
}

std::string SshHost::commands() const {
    return textOf(root_.path() / "commands");
}

void SshHost::dropConnections() const {
    kill(-std::stoi(textOf(root_.path() / "ssh.pid")), SIGKILL); // The script that stands for ssh has children.
}

} // namespace tutti::test

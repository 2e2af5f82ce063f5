// This machine as a host named "box", in settings of its own.
#pragma once

#include "support/support.h"

namespace tutti::test {

/// Where OpenSSH's server is installed, it is a real one on the loopback address. Elsewhere a script stands for ssh.
/// Either way the host's processes have their own cache and temporary folder, and `scratch()` is the latter.
class SshHost {
public:
    SshHost();

    Path scratch() const { return root_.path() / "tmp"; }
    /// A script there, by its path.
    Path writeScript(const std::string& name, const std::string& body) const;
    /// The command lines that the host's shell has been given.
    std::string commands() const;
    /// Kills the ssh clients, as a network's failure would end them.
    void dropConnections() const;

private:
    std::string startServer(const Path& shell);

    TemporaryFolder root_;
    std::optional<Process> server_;
    ScopedVariable settings_;
    std::optional<ScopedVariable> client_;
};

} // namespace tutti::test

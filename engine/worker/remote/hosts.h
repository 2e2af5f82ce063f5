// The other machines that the user has added, kept in hosts.json among the user's settings.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti {

struct Host {
    std::string name;                ///< What follows the @ in its devices' ids.
    std::string ssh;                 ///< The destination, as ssh takes it.
    std::vector<std::string> prefix; ///< What runs the program there, such as srun and its options.
    std::string program = "tutti";

    /// From what a person typed. An empty name is the destination, and an empty program the usual one.
    static Host of(const std::string& ssh, const std::string& prefix, const std::string& program,
                   const std::string& name);
};

std::vector<Host> knownHosts();
Host findHost(const std::string& name);
/// In place of any with its name.
void addHost(const Host& host);
void removeHost(const std::string& name);

} // namespace tutti

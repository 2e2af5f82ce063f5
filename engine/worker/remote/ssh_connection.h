// Reaches a host's agent through ssh.
#pragma once

#include "worker/discovery.h"
#include "worker/remote/agent_connection.h"
#include "worker/remote/hosts.h"

namespace tutti {

/// It returns at once, and requests wait for the connection. `warn` is told if that is slow, as in a batch queue.
std::shared_ptr<AgentConnection> connectTo(const Host& host, std::function<void(const Warning&)> warn = {});
/// For a worker, whose end is that of its process group, and so of this connection.
std::shared_ptr<AgentConnection> connectFromWorker(const Host& host);

/// A host's devices, under their ids on this machine.
Discovery discoverOn(AgentConnection& connection, const std::stop_token& stop);

struct HostDiscovery : Discovery {
    Host host;
    std::string trouble; ///< Why it gave no answer.
};

/// Asks them all at once, and gives up on any that takes half a minute.
std::vector<HostDiscovery> discoverOnHosts(const std::vector<Host>& hosts, const std::stop_token& stop = {});

} // namespace tutti

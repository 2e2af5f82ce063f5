// Answers requests for a program on another machine or MPI rank.
//
// Each request names a channel. A channel has its own thread and its own services, so the requests on one are done in
// order, and those on different channels at once. Kernels run in the agent's workers, never in the agent itself.
#pragma once

#include "core/run_control.h"
#include "worker/services.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace tutti {

/// What an agent is for. It holds whatever the channels share.
class AgentRole {
public:
    virtual ~AgentRole() = default;
    /// Called when a channel is first named.
    virtual void addServices(Services& channel) = 0;

    RunControl control; ///< It is stopped when the agent ends.
};

class Agent {
public:
    /// It is called from several threads.
    using Send = std::function<void(Message)>;

    Agent(std::unique_ptr<AgentRole> role, Send send) : role_(std::move(role)), send_(std::move(send)) {}
    Agent(const Agent&) = delete;
    Agent& operator=(const Agent&) = delete;
    ~Agent() { role_->control.stop(); }

    /// Returns at once. For one thread at a time.
    void receive(Message message);

private:
    struct Channel {
        Services services;
        std::mutex mutex;
        std::condition_variable_any arrived;
        std::deque<std::pair<std::uint64_t, std::function<Message()>>> work; ///< Each with the id of its request.
        std::jthread thread;
    };

    void serve(Channel& channel);

    std::unique_ptr<AgentRole> role_;
    Send send_;
    std::map<int, Channel> channels_;
};

/// What an agent says first, on a line of its own. The rest of the line must match this program's.
constexpr std::string_view agentGreeting = "Tutti's agent, version ";
constexpr std::string_view agentVersion = TUTTI_VERSION " (protocol 8)";
/// An agent that hears nothing for a few of these takes the connection for dead.
constexpr Nanoseconds heartbeat = std::chrono::seconds(30);

/// The body of `tutti agent`: serves on standard input and output.
void serveAsAgent(std::unique_ptr<AgentRole> role);

} // namespace tutti

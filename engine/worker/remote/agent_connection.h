// The way to an Agent: through ssh, to an MPI rank, or within this process.
#pragma once

#include "worker/discovery.h"
#include "worker/remote/agent.h"

#include <atomic>
#include <future>

namespace tutti {

/// Safe from several threads.
class AgentConnection {
public:
    /// It gets the answer, which may be an error, on whatever thread receives that.
    using Receiver = std::function<void(Message)>;

    explicit AgentConnection(std::string name) : name_(std::move(name)) {}
    AgentConnection(const AgentConnection&) = delete;
    AgentConnection& operator=(const AgentConnection&) = delete;
    virtual ~AgentConnection() = default;

    /// "gpu-box" or "rank 3".
    const std::string& name() const { return name_; }
    /// Channel 0 is for short requests from anyone.
    int newChannel() { return ++channels_; }

    /// Without a receiver, the message is not answered.
    void post(int channel, Message message, Receiver receiver = {});

    /// An error names the agent.
    template <typename Request>
    std::future<ReplyTo<Request>> start(int channel, const Request& request) {
        const auto reply = std::make_shared<std::packaged_task<ReplyTo<Request>(Message)>>(replyIn<Request>);
        auto future = reply->get_future();
        post(channel, requestMessage(request), [reply](Message answer) { (*reply)(std::move(answer)); });
        return future;
    }

    template <typename Request>
    ReplyTo<Request> ask(int channel, const Request& request, const std::stop_token& stop) {
        return await(start(channel, request), stop);
    }

    /// For whatever carries the messages.
    void deliver(Message answer);
    /// Fails every request, from now on too.
    void lose(const Error& error);

protected:
    /// It must not wait for the other side.
    virtual void transmit(Message message) = 0;

private:
    std::string name_;
    std::atomic<int> channels_ = 0;
    std::mutex mutex_;
    std::uint64_t requests_ = 0;
    std::map<std::uint64_t, Receiver> waiting_;
    std::optional<Error> loss_;
};

std::shared_ptr<AgentConnection> connectInProcess(std::string name, std::unique_ptr<AgentRole> role);

/// Asks an agent what its machine has.
struct SurveyMachine {
    struct Reply {
        std::string host;
        std::vector<int> cores; ///< Those that it may use.
        Discovery found;

        TUTTI_FIELDS(host, cores, found)
    };

    std::vector<std::string> backends; ///< With none, it asks them all.
    CompilerIs compiler = CompilerIs::Needed;

    TUTTI_FIELDS(backends, compiler)
};

void addSurveyService(Services& services, const std::stop_token& stop);

/// A host's device as this machine names it, and the other way round.
DeviceInfo seenFromAfar(DeviceInfo device, const std::string& host);
DeviceInfo seenAtHome(DeviceInfo device);

} // namespace tutti

// Compiles and measures for a program on another machine or rank. Kernels run in its workers, never in itself.
#pragma once

#include "kernel/measure/local_measure_queue.h"

namespace tutti {

class Agent {
public:
    /// It is called from several threads.
    using Send = std::function<void(Json)>;

    explicit Agent(Send send) : send_(std::move(send)) {}
    Agent(const Agent&) = delete;
    Agent& operator=(const Agent&) = delete;
    /// Ends its workers, and removes the files that it was sent.
    ~Agent();

    /// Returns at once. For one thread at a time.
    void receive(Json request);

private:
    struct Channel {
        std::mutex mutex;
        std::condition_variable_any arrived;
        std::deque<std::pair<Json, std::function<Json()>>> work; ///< Each with the id of its request.
        std::optional<MeasuringWorker> measurer;
        std::unique_ptr<LocalMeasureQueue> bench;
        std::optional<Worker> worker;
        std::jthread thread;
    };

    void serve(Channel& channel);
    std::function<Json()> workFor(Channel& channel, Json request);
    Json answer(Channel& channel, const Json& request);
    Json settle(const Json& request);
    Json takeFiles(const Json& files);
    Json takeData(const Json& request);
    Json begin(Channel& channel, const Json& request);
    Json relay(Channel& channel, const Json& request);
    KernelSpec placed(KernelSpec spec) const;
    std::shared_ptr<const SourceFiles> sources();

    Send send_;
    RunControl control_;
    Arbiter arbiter_;
    std::optional<TemporaryFolder> root_; ///< Files that are sent lie in it, under their whole paths.
    Path folder_;
    std::mutex supplies_;
    std::vector<std::string> paths_;
    std::shared_ptr<const SourceFiles> sources_;
    std::map<std::string, MemoryFile> data_; ///< By hash.
    std::optional<Builder> pool_;
    std::map<int, Channel> channels_;
};

/// What an agent says first, on a line of its own. The rest of the line must match this program's.
constexpr std::string_view agentGreeting = "Tutti's agent, version ";
constexpr std::string_view agentVersion = TUTTI_VERSION " (protocol 2)";
/// An agent that hears nothing for a few of these takes the connection for dead.
constexpr Nanoseconds heartbeat = std::chrono::seconds(30);

/// The body of `tutti agent`: serves on standard input and output.
void serveAsAgent();

} // namespace tutti

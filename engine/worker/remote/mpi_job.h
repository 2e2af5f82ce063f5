// The ranks of an MPI job. The first manages, and every one, the first too, has an Agent that works for it.
#pragma once

#include "core/shared_library.h"
#include "worker/remote/agent_connection.h"

namespace tutti {

/// It does not start MPI.
SharedLibrary loadMpiModule();

class MpiJob {
public:
    /// Starts MPI. A process can do so once.
    explicit MpiJob(std::unique_ptr<AgentRole> role);
    MpiJob(const MpiJob&) = delete;
    MpiJob& operator=(const MpiJob&) = delete;
    /// On the first rank this dismisses the others. On those, it waits for that, and works meanwhile.
    ~MpiJob();

    bool manages() const { return rank_ == 0; }

    /// On the first rank: the way to each rank's agent.
    const std::vector<std::shared_ptr<AgentConnection>>& ranks() const { return connections_; }

private:
    struct Module;
    class RankConnection;

    void run(const Module& mpi, std::unique_ptr<AgentRole> role, std::promise<void>& started);
    void manage(const Module& mpi, int working);
    void work(const Module& mpi, std::unique_ptr<AgentRole> role);
    void converse(const Module& mpi, const std::function<bool(int, Message)>& receive);
    void send(int rank, const Message& message);

    int rank_ = 0;
    std::vector<std::shared_ptr<AgentConnection>> connections_;
    std::mutex mutex_;
    std::condition_variable posted_;
    std::deque<std::pair<int, std::string>> outbox_;
    std::thread thread_; ///< The only one that calls MPI.
};

} // namespace tutti

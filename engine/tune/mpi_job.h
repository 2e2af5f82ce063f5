// The ranks of an MPI job. The first manages, and every one, the first too, is a AgentConnection that works for it.
#pragma once

#include "core/shared_library.h"
#include "kernel/remote/agent_connection.h"
#include "tune/rank_devices.h"

namespace tutti {

/// It does not start MPI.
SharedLibrary loadMpiModule();

class MpiJob {
public:
    /// Starts MPI. A process can do so once.
    MpiJob();
    MpiJob(const MpiJob&) = delete;
    MpiJob& operator=(const MpiJob&) = delete;
    /// On the first rank this dismisses the others. On those, it waits for that, and works meanwhile.
    ~MpiJob();

    bool manages() const { return rank_ == 0; }

    /// Asks each rank what it has of those back ends, or else of all.
    std::vector<RankFacts> survey(const std::vector<std::string>& backends, CompilerIs compiler, RunControl& control);
    /// Readies the ranks for a project, and returns them. 0 jobs is each one's share of the cores.
    const std::vector<std::shared_ptr<AgentConnection>>& settle(const std::vector<RankFacts>& ranks, const Path& folder,
                                                                unsigned compileJobs);

private:
    struct Module;
    class RankConnection;

    void run(const Module& mpi, std::promise<void>& started);
    void converse(const Module& mpi, const std::function<bool(int, Json)>& receive);
    void send(int rank, const Json& message);

    int rank_ = 0;
    std::vector<std::shared_ptr<AgentConnection>> connections_;
    std::mutex mutex_;
    std::condition_variable posted_;
    std::deque<std::pair<int, std::vector<std::uint8_t>>> outbox_;
    std::thread thread_; ///< The only one that calls MPI.
};

} // namespace tutti

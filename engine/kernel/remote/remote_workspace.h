// A project's folder as an agent has it. This side sends the sources and the data, each only once.
#pragma once

#include "kernel/build/cached_compiler.h"
#include "kernel/remote/kernel_agent.h"

#include <set>

namespace tutti {

/// Safe from several threads.
class RemoteWorkspace {
public:
    enum class Files {
        Sent,
        InPlaceIfThere ///< The agent uses the project's own folder if it can see it, as a cluster's nodes usually can.
    };

    /// It does not wait for the agent. 0 jobs is one for each of its cores.
    RemoteWorkspace(std::shared_ptr<AgentConnection> connection, const Path& folder, Files files, unsigned compileJobs);

    /// Waits until the agent has its folder.
    const std::shared_ptr<AgentConnection>& connection(const std::stop_token& stop) const;
    /// How many compilations the agent runs at once.
    unsigned compileJobs(const std::stop_token& stop) const { return await(folderSet_, stop).compileJobs; }

    /// Sends the sources, or has the agent check that it sees the same. `main` is the first, as the spec names it.
    void supply(const SourceFiles& sources, const std::string& main, const std::stop_token& stop);
    /// The agent keeps the data for as long as it lasts here.
    void supply(const SharedData& data, const std::stop_token& stop);
    /// The job's device is as the agent knows it.
    std::shared_future<Compiled> build(const BuildJob& job, const std::stop_token& stop);

private:
    void send(const BufferData& data, const std::stop_token& stop);
    void dropUnusedData();

    std::shared_ptr<AgentConnection> connection_;
    Path folder_;
    int buildChannel_;
    std::shared_future<SetFolder::Reply> folderSet_;
    std::mutex supplying_;
    std::set<std::string> suppliedSources_;
    /// By hash. Several layouts of a buffer can have the same contents.
    std::map<std::string, std::set<std::weak_ptr<const BufferData>, std::owner_less<>>> suppliedData_;
};

} // namespace tutti

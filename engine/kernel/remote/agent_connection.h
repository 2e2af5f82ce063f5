// A machine or an MPI rank that works for this program, by way of an Agent there.
#pragma once

#include "core/error.h"
#include "kernel/build/builder.h"
#include "kernel/source/source_files.h"

namespace tutti {

/// Safe from several threads. Requests on one channel are done in order, and those on different lanes at once.
class AgentConnection {
public:
    /// It gets the answer, which may be an error, on whatever thread receives that.
    using Reply = std::function<void(Json)>;

    enum class Files {
        Sent,
        InPlaceIfThere ///< It uses the project's own folder if it can see it, as a cluster's nodes usually can.
    };

    explicit AgentConnection(std::string name) : name_(std::move(name)) {}
    AgentConnection(const AgentConnection&) = delete;
    AgentConnection& operator=(const AgentConnection&) = delete;
    virtual ~AgentConnection() = default;

    /// "gpu-box" or "rank 3".
    const std::string& name() const { return name_; }
    int newChannel() { return ++channels_; }

    /// Without a reply, it is not answered.
    void post(int channel, Json request, Reply reply = {});
    /// An error names the connection.
    Json ask(int channel, Json request, const std::stop_token& stop);

    /// Tells it which folder relative paths start from, before any other request that has paths. 0 jobs is one for
    /// each of its cores.
    void settle(const Path& folder, Files files, unsigned compileJobs);
    /// How many compilations it runs at once.
    unsigned compileJobs(const std::stop_token& stop);
    /// Sends the sources, or has it check that it sees the same. `main` is the first, as the kernel's spec names it.
    void supply(const SourceFiles& sources, const std::string& main, const std::stop_token& stop);
    void supply(const Fill& data, const std::stop_token& stop);
    /// The device is as the connection knows it.
    std::shared_future<Compiled> submit(const Builder::Job& job, const std::stop_token& stop);

    /// For whatever carries the messages.
    void deliver(Json answer);
    /// Fails every request, from now on too.
    void lose(const Error& error);

protected:
    /// It must not wait for the other side.
    virtual void transmit(Json request) = 0;

private:
    std::future<Json> request(int channel, Json request);

    std::string name_;
    std::atomic<int> channels_ = 0;
    std::mutex mutex_;
    std::uint64_t requests_ = 0;
    std::map<std::uint64_t, Reply> waiting_;
    std::optional<Error> loss_;
    Path folder_;
    std::shared_future<Json> settled_;
    std::mutex supplying_;
    std::set<std::string> supplied_; ///< Hashes.
};

/// One in this process.
std::shared_ptr<AgentConnection> connectInProcess(std::string name);

/// A host's device as this machine names it, and the other way round.
DeviceInfo seenFromAfar(DeviceInfo device, const std::string& host);
DeviceInfo seenAtHome(DeviceInfo device);

} // namespace tutti

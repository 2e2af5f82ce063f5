#include "tune/mpi_job.h"

#include "core/at_once.h"
#include "kernel/discovery.h"
#include "kernel/remote/agent.h"
#include "worker/remote/mpi_rank.h"

#include <fmt/format.h>

namespace tutti {
namespace {

std::string howToBuildModule() {
    return fmt::format(
        "Build one for your MPI with `mpicc -shared -fPIC {} -o libtutti_mpi.so`, and put its whole path "
        "in TUTTI_MPI",
        (tuttiPrefix() / "share/tutti/tutti_mpi.c").string());
}

} // namespace

SharedLibrary loadMpiModule() {
    return {{environmentVariable("TUTTI_MPI").value_or(tuttiPrefix() / "lib/tutti/libtutti_mpi.so")},
            "It is the module through which Tutti uses MPI. " + howToBuildModule()};
}

/// tutti_mpi.c.
struct MpiJob::Module {
    Module() {
        const SharedLibrary library = loadMpiModule();
        library.bind(start, "tutti_mpi_start");
        library.bind(send, "tutti_mpi_send");
        library.bind(peek, "tutti_mpi_peek");
        library.bind(receive, "tutti_mpi_receive");
        library.bind(end, "tutti_mpi_end");
    }

    void (*start)(int* rank, int* size) = nullptr;
    void (*send)(int rank, const void* bytes, int size) = nullptr;
    int (*peek)(int* rank) = nullptr;
    void (*receive)(int rank, void* bytes, int size) = nullptr;
    void (*end)() = nullptr;
};

class MpiJob::RankConnection : public AgentConnection {
public:
    RankConnection(MpiJob& team, int rank) : AgentConnection(fmt::format("rank {}", rank)), team_(team), rank_(rank) {}

private:
    void transmit(Json request) override { team_.send(rank_, request); }

    MpiJob& team_;
    int rank_;
};

MpiJob::MpiJob() {
    std::promise<void> started;
    std::future<void> ready = started.get_future();
    thread_ = std::thread([this, mpi = Module(), started = std::move(started)]() mutable { run(mpi, started); });
    try {
        ready.get();
    } catch (...) {
        thread_.join();
        throw;
    }
}

/// A rank's last message is null, and answers the first rank's null. So none is in flight when MPI ends.
MpiJob::~MpiJob() {
    for (int rank = 1; rank < std::ssize(connections_); ++rank) {
        send(rank, nullptr);
    }
    thread_.join();
}

void MpiJob::run(const Module& mpi, std::promise<void>& started) {
    int size = 0;
    mpi.start(&rank_, &size);
    if (size == 1 && launcherSize() > 1) {
        mpi.end();
        started.set_exception(std::make_exception_ptr(Error::failure(
            fmt::format("{} ranks were started, but MPI sees one. Give srun the --mpi that your MPI needs, or Tutti's "
                        "module is for another MPI than the launcher. {}",
                        *launcherSize(), howToBuildModule()))));
        return;
    }
    for (int rank = 0; manages() && rank < size; ++rank) {
        connections_.push_back(rank == 0 ? connectInProcess("rank 0") : std::make_shared<RankConnection>(*this, rank));
    }
    started.set_value();
    if (!manages()) {
        {
            Agent agent([this](const Json& answer) { send(0, answer); });
            converse(mpi, [&](int /*rank*/, Json request) {
                return !request.is_null() && (agent.receive(std::move(request)), true);
            });
        }
        const std::vector<std::uint8_t> farewell = Json::to_cbor(nullptr);
        mpi.send(0, farewell.data(), static_cast<int>(farewell.size()));
    } else if (int working = size - 1; working > 0) {
        converse(mpi, [&](int rank, Json answer) {
            return answer.is_null() ? --working > 0 : (connections_[rank]->deliver(std::move(answer)), true);
        });
    }
    mpi.end();
}

/// Goes on while `receive` returns true. MPI's own waits spin, and would take a core from the kernels and compilers,
/// so this sleeps between looks: briefly after a message, when another is likely, and longer as the silence lasts.
void MpiJob::converse(const Module& mpi, const std::function<bool(int, Json)>& receive) {
    using namespace std::chrono_literals;
    for (Stopwatch silence;;) {
        int from = 0;
        const int size = mpi.peek(&from);
        if (size >= 0) {
            std::string bytes(size, '\0');
            mpi.receive(from, bytes.data(), size);
            if (!receive(from, Json::from_cbor(bytes))) {
                return;
            }
            silence.restart();
        }
        std::unique_lock lock(mutex_);
        if (size < 0) {
            posted_.wait_for(lock, std::clamp<Nanoseconds>(silence.elapsed() / 2, 100us, manages() ? 1ms : 10ms),
                             [this] { return !outbox_.empty(); });
        }
        const auto outgoing = std::exchange(outbox_, {});
        lock.unlock();
        for (const auto& [rank, bytes] : outgoing) {
            mpi.send(rank, bytes.data(), static_cast<int>(bytes.size()));
            silence.restart();
        }
    }
}

void MpiJob::send(int rank, const Json& message) {
    std::vector<std::uint8_t> bytes = Json::to_cbor(message);
    const std::scoped_lock lock(mutex_);
    outbox_.emplace_back(rank, std::move(bytes));
    posted_.notify_one();
}

std::vector<RankFacts> MpiJob::survey(const std::vector<std::string>& backends, CompilerIs compiler,
                                      RunControl& control) {
    std::vector<RankFacts> ranks(connections_.size());
    atOnce(ranks.size(), mostConversations, control, [&](std::size_t rank) {
        const Json found = connections_[rank]->ask(
            0, {{"do", "devices"}, {"backends", backends}, {"compiler", compiler}}, control.stopToken());
        ranks[rank] = {found.at("host"), found.at("cores"), discoveryFromJson(found).devices};
    });
    return ranks;
}

const std::vector<std::shared_ptr<AgentConnection>>& MpiJob::settle(const std::vector<RankFacts>& ranks,
                                                                    const Path& folder, unsigned compileJobs) {
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        connections_[rank]->settle(folder, AgentConnection::Files::InPlaceIfThere,
                                   compileJobs > 0 ? compileJobs : coresFor(ranks, rank));
    }
    return connections_;
}

} // namespace tutti

#include "worker/remote/mpi_job.h"

#include "core/files.h"
#include "worker/remote/agent.h"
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
    RankConnection(MpiJob& job, int rank) : AgentConnection(fmt::format("rank {}", rank)), job_(job), rank_(rank) {}

private:
    void transmit(Message message) override { job_.send(rank_, message); }

    MpiJob& job_;
    int rank_;
};

MpiJob::MpiJob(std::unique_ptr<AgentRole> role) {
    std::promise<void> started;
    std::future<void> ready = started.get_future();
    thread_ = std::thread([this, mpi = Module(), role = std::move(role), started = std::move(started)]() mutable {
        run(mpi, std::move(role), started);
    });
    try {
        ready.get();
    } catch (...) {
        thread_.join();
        throw;
    }
}

/// A rank's last message is an End, and answers the first rank's. So none is in flight when MPI ends.
MpiJob::~MpiJob() {
    for (int rank = 1; rank < std::ssize(connections_); ++rank) {
        send(rank, {Message::Kind::End});
    }
    thread_.join();
}

void MpiJob::run(const Module& mpi, std::unique_ptr<AgentRole> role, std::promise<void>& started) {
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
    if (manages()) {
        connections_.push_back(connectInProcess("rank 0", std::move(role)));
        for (int rank = 1; rank < size; ++rank) {
            connections_.push_back(std::make_shared<RankConnection>(*this, rank));
        }
        started.set_value();
        manage(mpi, size - 1);
    } else {
        started.set_value();
        work(mpi, std::move(role));
    }
    mpi.end();
}

void MpiJob::manage(const Module& mpi, int working) {
    if (working == 0) {
        return;
    }
    converse(mpi, [&](int rank, Message answer) {
        if (answer.kind == Message::Kind::End) {
            return --working > 0;
        }
        connections_[rank]->deliver(std::move(answer));
        return true;
    });
}

void MpiJob::work(const Module& mpi, std::unique_ptr<AgentRole> role) {
    {
        Agent agent(std::move(role), [this](const Message& answer) { send(0, answer); });
        converse(mpi, [&](int /*rank*/, Message request) {
            if (request.kind == Message::Kind::End) {
                return false;
            }
            agent.receive(std::move(request));
            return true;
        });
    }
    const std::string farewell = encode(Message{Message::Kind::End});
    mpi.send(0, farewell.data(), static_cast<int>(farewell.size()));
}

/// Goes on while `receive` returns true. MPI's own waits spin, and would take a core from the kernels and compilers,
/// so this sleeps between looks: briefly after a message, when another is likely, and longer as the silence lasts.
void MpiJob::converse(const Module& mpi, const std::function<bool(int, Message)>& receive) {
    using namespace std::chrono_literals;
    for (Stopwatch silence;;) {
        int from = 0;
        const int size = mpi.peek(&from);
        if (size >= 0) {
            std::string bytes(size, '\0');
            mpi.receive(from, bytes.data(), size);
            if (!receive(from, decode<Message>(std::move(bytes)))) {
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

void MpiJob::send(int rank, const Message& message) {
    std::string bytes = encode(message);
    const std::scoped_lock lock(mutex_);
    outbox_.emplace_back(rank, std::move(bytes));
    posted_.notify_one();
}

} // namespace tutti

#include "worker/worker.h"

#include "core/error.h"
#include "core/run_control.h"
#include "core/text.h"
#include "python/interpreter.h"
#include "python/outline.h"
#include "worker/cpu_watch.h"
#include "worker/remote/mpi_rank.h"

#include <poll.h>
#include <sys/socket.h>

namespace tutti {
namespace {

constexpr std::size_t outputLimit = 1 << 14;

Command workerCommand(const Path& scratch, Worker::Purpose purpose) {
    const auto named = environmentVariable(workerProgramVariable);
    const auto program = named ? std::optional<Path>(*named) : findTuttiProgram("tutti");
    if (!program) {
        throw Error::failure("cannot find the program 'tutti', which belongs beside this one");
    }
    // The worker's temporary files go where they can all be removed, however it ends.
    Command command{{*program, "worker"}, {{"TMPDIR", scratch}}};
    // Unbound threads can land on one core and spin against each other. Binding is left off when the user asks for
    // only some of the cores, which may be shared, and for graphs, whose lanes would inherit one core.
    if (purpose != Worker::Purpose::Graphs && !environmentVariable("OMP_PROC_BIND") &&
        !environmentVariable("OMP_NUM_THREADS")) {
        command.environment["OMP_PROC_BIND"] = "true";
    }
    // Compilers spend a good part of their time faulting in memory that they have just given back. Kernels get the
    // allocator that their applications will have.
    if (purpose == Worker::Purpose::Compiling && !environmentVariable("GLIBC_TUNABLES")) {
        command.environment["GLIBC_TUNABLES"] = "glibc.malloc.trim_threshold=0x10000000:glibc.malloc.top_pad=0x2000000:"
                                                "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.hugetlb=1";
    }
    // It works in another folder.
    if (const std::string chosen = python::interpreter(); chosen.find('/') != chosen.npos) {
        command.environment[python::interpreterVariable] = std::filesystem::absolute(chosen);
    }
    if (const std::vector<Path> folders = python::foldersOfEnvironment(); !folders.empty()) {
        command.environment["PYTHONPATH"] = join({folders.begin(), folders.end()}, ":");
    }
    // With these, a user's program that uses MPI would take itself for this rank.
    if (launcherRank()) {
        command.withheld = {"OMPI_", "PMIX_", "PMI_"};
    }
    return command;
}

} // namespace

Worker::Worker(const Path& folder, std::stop_token stop, Purpose purpose) : stop_(std::move(stop)) {
    {
        auto [channel, theirChannel] = makeSocketPair();
        auto [printed, theirPrinted] = makeSocketPair();
        process_.emplace(workerCommand(scratch_.path(), purpose),
                         Process::Options{theirChannel.get(), theirChannel.get(), theirPrinted.get(), true});
        channel_ = std::move(channel);
        printed_ = std::move(printed);
    }
    try {
        ask(StartWorker{std::filesystem::absolute(folder), scratch_.path()});
    } catch (const WorkerLost& lost) {
        throw Error::failure("a worker process " + lost.cause + " as it started\n" + lost.output);
    }
}

void Worker::setBackground(Arbiter* arbiter, const std::string& gpu) {
    background_.reset();
    if (arbiter != nullptr) {
        background_.emplace(*arbiter, process_->id(), gpu);
    }
}

void Worker::send(const Message& request) {
    const std::string bytes = framed(request);
    for (std::string_view rest = bytes; !rest.empty();) {
        const ssize_t sent = ::send(channel_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            rest.remove_prefix(sent);
        } else if (errno == EAGAIN || errno == EINTR) {
            throwIfStopped(stop_);
            pollfd writable{channel_.get(), POLLOUT, 0};
            ::poll(&writable, 1, 50);
        } else {
            lose(false);
        }
    }
}

bool Worker::poll(int milliseconds) {
    std::array<pollfd, 2> sources{{{channel_.get(), POLLIN, 0}, {printed_.get(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), milliseconds);
    if (sources[1].revents != 0) {
        std::array<char, 1 << 16> block{};
        const ssize_t size = recv(printed_.get(), block.data(), block.size(), MSG_DONTWAIT);
        if (size > 0) {
            output_ = abridged(output_.append(block.data(), size), outputLimit);
        } else if (size == 0) {
            printed_ = FileDescriptor();
        }
    }
    return sources[0].revents == 0 || messages_.readFrom(channel_.get());
}

Message Worker::receive(Nanoseconds limit, const Tick& tick) {
    constexpr int period = 50;
    const Nanoseconds waitedBefore = timeWaitedForCore(process_->id());
    for (Nanoseconds spent{};;) {
        try {
            if (std::optional<Message> message = messages_.next()) {
                return std::move(*message);
            }
        } catch (const Error&) { // A kernel has scribbled on the worker's memory.
            lose(false);
        }
        throwIfStopped(stop_);
        if (spent > limit && spent - (timeWaitedForCore(process_->id()) - waitedBefore) > limit) {
            lose(true);
        }
        const Stopwatch waited;
        if (!poll(period)) {
            lose(false);
        }
        // A wait far longer than the period means that this program itself was suspended.
        if (!background_ || !background_->suspended()) {
            const Nanoseconds passed = std::min<Nanoseconds>(waited.elapsed(), std::chrono::milliseconds(4 * period));
            spent += passed;
            if (tick) {
                tick(passed);
            }
        }
    }
}

Message Worker::exchange(const Message& request, Nanoseconds limit, const Tick& tick) {
    send(request);
    Message answer = receive(limit, tick);
    while (answer.kind == Message::Kind::TimeLimit) {
        answer = receive(decode<Nanoseconds>(answer.body), tick);
    }
    return answer;
}

std::string Worker::takeOutput() {
    return trimmed(std::exchange(output_, {}));
}

void Worker::lose(bool timedOut) {
    background_.reset();
    const Exit exit = process_->kill();
    poll(0);
    throw WorkerLost{timedOut, timedOut ? "did not answer in time" : exit.describe(), takeOutput()};
}

} // namespace tutti

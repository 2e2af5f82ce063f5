// A worker process, seen from the program that started it. Drivers, compilers and users' kernels run only in workers.
#pragma once

#include "core/duration.h"
#include "core/files.h"
#include "core/process.h"
#include "worker/arbiter.h"
#include "worker/services.h"

namespace tutti {

/// The worker died or ran out of time, and has been killed.
struct WorkerLost {
    bool timedOut = false;
    std::string cause; ///< How it ended, such as "was ended by signal 11 (Segmentation fault)".
    std::string output;
};

/// For steps whose length the user's limits do not cover, such as starting a driver.
constexpr Nanoseconds patientLimit = std::chrono::minutes(5);

/// Names the program that workers run, if it is not the `tutti` beside this one.
constexpr const char* workerProgramVariable = "TUTTI_WORKER";

class Worker {
public:
    enum class Purpose { Kernels, Compiling, Graphs };

    /// Starts `tutti worker` in `folder`.
    Worker(const Path& folder, std::stop_token stop, Purpose purpose = Purpose::Kernels);

    /// Whether the arbiter's quiet periods suspend it; null for no. `gpu` is as in Arbiter::Background.
    void setBackground(Arbiter* arbiter, const std::string& gpu = {});

    /// It is called about twenty times a second, with the time that has counted towards the limit since its last call.
    using Tick = std::function<void(Nanoseconds)>;

    /// Sends a request, and waits for the reply. Throws WorkerLost, Stopped, or the Error that the worker reports. Time
    /// during which the worker or this program is suspended, or the worker waits for a core, does not count towards the
    /// limit.
    template <typename Request>
    ReplyTo<Request> ask(const Request& request, Nanoseconds limit = patientLimit, const Tick& tick = {}) {
        return replyIn<Request>(exchange(requestMessage(request), limit, tick));
    }
    /// The same for any message. An error is returned, and not thrown.
    Message exchange(const Message& request, Nanoseconds limit, const Tick& tick = {});

    /// What it has printed since the last call.
    std::string takeOutput();

private:
    void send(const Message& request);
    Message receive(Nanoseconds limit, const Tick& tick);
    /// Waits a little for a message or output. False once the worker has closed its end.
    bool poll(int milliseconds);
    [[noreturn]] void lose(bool timedOut);

    std::stop_token stop_;
    TemporaryFolder scratch_;
    FileDescriptor channel_;
    FileDescriptor printed_;
    std::optional<Process> process_;
    std::optional<Arbiter::Background> background_;
    MessageBuffer messages_;
    std::string output_;
};

/// The first request to every worker.
struct StartWorker {
    Path folder;  ///< In which it works.
    Path scratch; ///< It removes this when its parent ends.

    TUTTI_FIELDS(folder, scratch)
};

/// The body of `tutti worker`: answers requests on standard input, one at a time, until that closes.
[[noreturn]] void serveAsWorker(Services& services);

} // namespace tutti

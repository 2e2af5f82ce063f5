// A worker process, seen from the program that started it. Drivers, compilers and users' kernels run only in workers.
#pragma once

#include "core/duration.h"
#include "core/files.h"
#include "core/process.h"
#include "worker/arbiter.h"
#include "worker/message.h"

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

    /// Whether the arbiter's quiet periods suspend it; null for no.
    void setBackground(Arbiter* arbiter);

    void send(const Json& request);
    /// The next message. Throws WorkerLost, Stopped, or the Error that the worker reports. Time during which the
    /// worker or this program is suspended, or the worker waits for a core, does not count towards the limit. `tick` is
    /// called about twenty times a second, with the time that counts since its last call.
    Json receive(Nanoseconds limit, const std::function<void(Nanoseconds)>& tick = {});
    Json ask(const Json& request, Nanoseconds limit = patientLimit);

    /// What it has printed since the last call.
    std::string takeOutput();

private:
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

/// The body of `tutti worker`: answers requests on standard input until it closes. `others` gets those that are not
/// about tuning.
[[noreturn]] void serveAsWorker(const std::function<Json(const Json&)>& others);

} // namespace tutti

// Runs a user's program with the probe in it, and reads what the probe logged.
#pragma once

#include "capture/probe/protocol.h"
#include "core/files.h"
#include "core/run_control.h"
#include "device/device_info.h"

namespace tutti::capture {

struct UserProgram {
    std::vector<std::string> arguments;
    Path folder;                                    ///< Empty for Tutti's own.
    std::map<std::string, std::string> environment; ///< Added to Tutti's own.

    /// The last part of its path.
    std::string name() const { return Path(arguments.at(0)).filename(); }
};

/// How the program and its user meet.
struct ProgramConsole {
    /// The program's streams, with -1 for none. An input that is a file starts from the same place in every run.
    int input = -1;
    int output = -1;
    int errors = -1;
    /// If there is one, it is given what the program prints instead. A stop then ends the program and its children.
    std::function<void(std::string_view)> takeOutput;
    /// Otherwise a stop sends the program this signal, unless it is 0, and waits for as long as it takes.
    std::function<int()> signalForStop;
    /// It is told each step that begins.
    std::function<void(const std::string&)> tell = [](const std::string&) {};
};

struct ProcessLog {
    std::string process; ///< Its id.
    probe::LogBatch all;
};

struct RunLog {
    Exit exit;
    Time start = 0;
    Time end = 0;
    std::vector<ProcessLog> processes;
    std::vector<std::string> problems;

    /// Why nothing was seen, if that is so, and what to try. Otherwise it is empty.
    std::string whyEmpty() const;
};

class ProbedProgram {
public:
    /// Refuses what cannot be started, or is already under another profiler.
    ProbedProgram(UserProgram program, ProgramConsole console, const RunControl& control);

    /// It returns after a stop too, with what was logged until then.
    RunLog run(probe::Order order);
    /// Of a launch in an earlier survey.
    probe::KernelCode codeOf(const probe::ProgramLaunch& launch) const;

private:
    Command commandFor(const probe::Order& order, const Path& orderFile) const;
    void await(const Command& command, RunLog& log) const;

    UserProgram program_;
    ProgramConsole console_;
    const RunControl& control_;
    Path probe_;
    std::string cupti_;
    std::string whyNoCupti_;
    off_t inputStart_;
    TemporaryFolder folder_;
};

/// This machine's device that is the launch's, or has its name. The program may count devices differently.
DeviceInfo deviceLike(const std::string& id, const std::string& name, const std::stop_token& stop);

} // namespace tutti::capture

#include "capture/probed_program.h"

#include "capture/python_hooks.h"
#include "core/encoding.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/toolkit.h"
#include "worker/discovery.h"

#include <csignal>
#include <fmt/format.h>
#include <fstream>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

namespace tutti::capture {
namespace {

using Job = probe::Order::Job;

constexpr const char* injectionVariable = "CUDA_INJECTION64_PATH";

std::string variableOf(const UserProgram& program, const std::string& name) {
    const auto own = program.environment.find(name);
    return own != program.environment.end() ? own->second : environmentVariable(name.c_str()).value_or("");
}

/// A process that was killed may have left its last batch unfinished.
probe::LogBatch readLog(const Path& file, std::vector<std::string>& problems) {
    probe::LogBatch all;
    std::ifstream stream(file, std::ios::binary);
    std::uint64_t left = file_size(file);
    for (std::uint64_t length = 0; left > 0; left -= sizeof length + length) {
        if (!stream.read(reinterpret_cast<char*>(&length), sizeof length) || length > left - sizeof length) {
            addOnce(problems, "the end of a process's log is missing: it was killed, or the temporary folder is full");
            break;
        }
        std::string body(length, '\0');
        stream.read(body.data(), std::ssize(body));
        auto batch = decode<probe::LogBatch>(std::move(body));
        append(all.names, std::move(batch.names));
        append(all.activities, batch.activities);
        append(all.launches, std::move(batch.launches));
        std::ranges::for_each(batch.problems, [&](const std::string& problem) { addOnce(problems, problem); });
    }
    if (all.activities.size() > probe::mostActivities) {
        addOnce(problems,
                fmt::format("only the first {} events of a process are kept", withThousands(probe::mostActivities)));
    }
    return all;
}

/// The logs are removed, so that the next run has the folder to itself.
void takeLogs(const Path& folder, RunLog& log) {
    std::vector<Path> files{std::filesystem::directory_iterator(folder), {}};
    std::erase_if(files, [](const Path& file) { return file.extension() != probe::logEnding; });
    const auto whenMade = [](const Path& file) {
        return std::stoll(file.stem().string().substr(file.stem().string().find('-') + 1));
    };
    std::ranges::sort(files, {}, whenMade);
    for (const Path& file : files) {
        const std::string name = file.filename();
        probe::LogBatch all = readLog(file, log.problems);
        log.processes.push_back({name.substr(0, name.find('-')), std::move(all)});
        remove(file);
    }
}

/// Passes on what has been printed so far.
void passOutput(int socket, const std::function<void(std::string_view)>& take) {
    constexpr int mostBlocks = 64;
    std::array<char, 1 << 16> block{};
    for (int count = 0; count < mostBlocks; ++count) {
        const ssize_t size = recv(socket, block.data(), block.size(), MSG_DONTWAIT);
        if (size <= 0) {
            break;
        }
        take({block.data(), static_cast<std::size_t>(size)});
    }
}

} // namespace

std::string RunLog::whyEmpty() const {
    if (std::ranges::any_of(processes, [](const ProcessLog& log) { return !log.all.activities.empty(); })) {
        return {};
    }
    if (!problems.empty()) {
        return join(problems, "; ");
    }
    if (!processes.empty() && exit.succeeded()) {
        return "the program used CUDA or OpenCL, but no launch came to its end; it may have faulted";
    }
    if (!exit.succeeded()) {
        return fmt::format("the program {} before it gave a device any work that could be seen", exit.describe());
    }
    return "the program did nothing with CUDA or OpenCL that could be seen. OpenCL needs a libOpenCL.so.1 that takes "
           "layers, such as ocl-icd 2.3; the one in older CUDA toolkits does not. For HIP on AMD's GPUs, record with "
           "rocprofv3";
}

ProbedProgram::ProbedProgram(UserProgram program, ProgramConsole console, const RunControl& control)
    : program_(std::move(program)), console_(std::move(console)), control_(control),
      probe_(tuttiPrefix() / "lib/tutti/libtutti_probe.so"), inputStart_(lseek(console_.input, 0, SEEK_CUR)) {
    std::error_code absent;
    if (program_.arguments.empty()) {
        throw Error::badInput("name the program to run");
    }
    if (!program_.folder.empty() && !is_directory(program_.folder, absent)) {
        throw Error::badInput("there is no such folder to run the program in", {program_.folder});
    }
    if (!exists(probe_, absent)) {
        throw Error::failure("it is missing from this installation of Tutti, so no program can be watched", {probe_});
    }
    if (const std::string other = variableOf(program_, injectionVariable); !other.empty()) {
        throw Error::badInput(
            fmt::format("another profiler is set up ({} is {}), and CUDA takes one at a time; run Tutti outside it",
                        injectionVariable, other));
    }
    const Discovery found = discoverDevices(control.stopToken(), {"cuda"}, CompilerIs::Optional);
    try {
        if (found.devices.empty()) {
            throw Error::failure(found.missing.empty() ? "Tutti finds no CUDA device" : found.missing.front().reason);
        }
        cupti_ = cuda::findCupti(found.devices.front());
    } catch (const Error& error) {
        whyNoCupti_ = error.cause();
    }
}

Command ProbedProgram::commandFor(const probe::Order& order, const Path& orderFile) const {
    Command command{.arguments = program_.arguments, .environment = program_.environment, .folder = program_.folder};
    const auto prepend = [&](const std::string& name, const std::string& first) {
        const std::string rest = variableOf(program_, name);
        command.environment[name] = rest.empty() ? first : first + ":" + rest;
    };
    command.environment[probe::orderVariable] = orderFile;
    command.environment[injectionVariable] = probe_;
    prepend("OPENCL_LAYERS", probe_);
    if (order.job == Job::Record) {
        command.environment["NVTX_INJECTION64_PATH"] = probe_;
        return command;
    }
    // Every run must have the same code: from source, and with the same choices by Triton's own tuner.
    command.environment["PYOPENCL_NO_CACHE"] = "1";
    command.environment["TRITON_CACHE_AUTOTUNING"] = "1";
    prepend("PYTHONPATH", writePythonHooks(folder_.path()));
    return command;
}

void ProbedProgram::await(const Command& command, RunLog& log) const {
    using namespace std::chrono_literals;
    constexpr auto patience = 5s;
    auto [ours, theirs] = makeSocketPair();
    const bool isRelayed = static_cast<bool>(console_.takeOutput);
    if (inputStart_ >= 0) {
        lseek(console_.input, inputStart_, SEEK_SET);
    }
    std::optional<Process> process;
    log.start = profiling::now();
    try {
        process.emplace(command, isRelayed ? Process::Options{-1, theirs.get(), theirs.get(), true}
                                           : Process::Options{console_.input, console_.output, console_.errors});
    } catch (const Error& error) {
        throw Error::badInput(error.cause());
    }
    std::future<Time> end = std::async(std::launch::async, [&] {
        process->awaitEnd();
        return profiling::now();
    });
    std::optional<Stopwatch> sinceStop;
    for (bool ended = false; !ended;) {
        ended = end.wait_for(20ms) == std::future_status::ready;
        if (isRelayed) {
            passOutput(ours.get(), console_.takeOutput);
        }
        if (control_.stopToken().stop_requested() && !sinceStop) {
            sinceStop.emplace();
            process->signal(isRelayed || !console_.signalForStop ? SIGTERM : console_.signalForStop());
        } else if (isRelayed && sinceStop && sinceStop->elapsed() > patience) {
            process->signal(SIGKILL);
        }
    }
    if (sinceStop) { // Its children may still be writing their logs.
        std::this_thread::sleep_for(200ms);
    }
    log.end = end.get();
    log.exit = process->wait();
}

RunLog ProbedProgram::run(probe::Order order) {
    control_.checkpoint();
    order.folder = absolute(folder_.path());
    order.cupti = cupti_;
    order.whyNoCupti = whyNoCupti_;
    const Path orderFile = Path(order.folder) / "order";
    saveFile(orderFile, encode(order), AtomicFile::Sync::No);
    RunLog log;
    await(commandFor(order, orderFile), log);
    takeLogs(order.folder, log);
    return log;
}

probe::KernelCode ProbedProgram::codeOf(const probe::ProgramLaunch& launch) const {
    return decode<probe::KernelCode>(readRawFile(folder_.path() / (launch.code + probe::codeEnding), 1024 * mebibyte));
}

DeviceInfo deviceLike(const std::string& id, const std::string& name, const std::stop_token& stop) {
    const std::vector<DeviceInfo> named =
        thoseWhere(discoverDevices(stop, {DeviceId::parse(id).backend}, CompilerIs::Optional).devices,
                   [&](const DeviceInfo& device) { return device.name == name; });
    if (named.empty()) {
        throw Error::failure(fmt::format("the program's kernel runs on {}, and Tutti finds no such device; give Tutti "
                                         "the same environment as the program",
                                         name));
    }
    const DeviceInfo* same = findBy(named, &DeviceInfo::id, id);
    return findDevice((same != nullptr ? *same : named.front()).id, stop);
}

} // namespace tutti::capture

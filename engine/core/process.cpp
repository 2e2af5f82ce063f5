#include "core/process.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/run_control.h"
#include "core/text.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace tutti {
namespace {

std::vector<std::string> environmentOf(const Command& command) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name(*entry, std::strcspn(*entry, "="));
        if (!command.environment.contains(name) &&
            std::ranges::none_of(command.withheld, [&](const std::string& start) { return name.starts_with(start); })) {
            entries.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : command.environment) {
        entries.push_back(fmt::format("{}={}", name, value));
    }
    return entries;
}

std::vector<char*> nullTerminated(std::vector<std::string>& strings) {
    std::vector<char*> pointers = listOf(strings, [](std::string& text) { return text.data(); });
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

FileDescriptor::~FileDescriptor() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

std::pair<FileDescriptor, FileDescriptor> makeSocketPair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error::failure("cannot connect to a child process: " + systemMessage(errno));
    }
    return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

std::string Exit::describe() const {
    if (signal == 0) {
        return fmt::format("exited with status {}", code);
    }
    return fmt::format("was ended by signal {} ({})", signal,
                       sigdescr_np(signal) != nullptr ? sigdescr_np(signal) : "unknown");
}

Process::Process(const Command& command, const Options& options) : ownGroup_(options.ownGroup) {
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> environment = environmentOf(command);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::array streams{options.input, options.output, options.errors};
    for (int target = 0; target < 3; ++target) {
        if (streams[target] < 0) {
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        } else {
            posix_spawn_file_actions_adddup2(&actions, streams[target], target);
        }
    }
    if (!command.folder.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    }

    // The child must not inherit the signals that this program blocks in order to handle them on one thread.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | (ownGroup_ ? POSIX_SPAWN_SETPGROUP : 0));

    const int code = posix_spawnp(&id_, command.arguments.at(0).c_str(), &actions, &attributes,
                                  nullTerminated(arguments).data(), nullTerminated(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) {
        throw Error::failure(fmt::format("cannot start '{}': {}", arguments[0], systemMessage(code)));
    }
}

Process::~Process() {
    kill();
}

Exit Process::wait() {
    if (!ended_) {
        int status = 0;
        while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
        }
        ended_ = true;
        exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.code = WEXITSTATUS(status)};
    }
    return exit_;
}

void Process::awaitEnd() const {
    siginfo_t info{};
    while (waitid(P_PID, id_, &info, WEXITED | WNOWAIT) < 0 && errno == EINTR) {
    }
}

void Process::signal(int number) const {
    ::kill(ownGroup_ ? -id_ : id_, number);
}

Exit Process::kill() {
    // Until wait() has reaped the child, no other process can have its id.
    if (!ended_) {
        signal(SIGKILL);
    }
    return wait();
}

Finished runToEnd(const Command& command, const std::stop_token& stop, std::size_t outputLimit) {
    auto [ours, theirs] = makeSocketPair();
    Process process(command, {.output = theirs.get(), .errors = theirs.get(), .ownGroup = stop.stop_possible()});
    theirs = FileDescriptor();
    const std::stop_callback interrupt(stop, [socket = ours.get()] { shutdown(socket, SHUT_RD); });

    std::string output;
    std::array<char, 1 << 14> block{};
    for (ssize_t size = 0; (size = read(ours.get(), block.data(), block.size())) != 0;) {
        if (size > 0) {
            output.append(block.data(), size);
            if (output.size() > 2 * outputLimit) {
                output = abridged(std::move(output), outputLimit);
            }
        } else if (errno != EINTR) {
            break;
        }
    }
    throwIfStopped(stop);
    return {process.wait(), abridged(std::move(output), outputLimit)};
}

unsigned usableCores() {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
        return std::max(1U, std::thread::hardware_concurrency());
    }
    return CPU_COUNT(&cores);
}

std::vector<int> usableCoreNumbers() {
    cpu_set_t set{};
    sched_getaffinity(getpid(), sizeof set, &set);
    std::vector<int> cores;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &set)) {
            cores.push_back(core);
        }
    }
    return cores;
}

std::string hostName() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

} // namespace tutti

// Child processes, started from an argument list and never through a shell.
#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <sys/types.h>
#include <utility>
#include <vector>

namespace tutti {

class FileDescriptor {
public:
    explicit FileDescriptor(int descriptor = -1) : descriptor_(descriptor) {}
    FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~FileDescriptor();

    int get() const { return descriptor_; }

private:
    int descriptor_;
};

/// Two connected ends. Unlike a pipe's, a write to a closed one can fail without raising SIGPIPE.
std::pair<FileDescriptor, FileDescriptor> makeSocketPair();

struct Command {
    std::vector<std::string> arguments;
    std::map<std::string, std::string> environment; ///< Added to this process's own.
    std::vector<std::string> withheld;              ///< Variables that begin with one of these are not passed on.
    std::string folder;                             ///< In which it starts. Empty for this process's own.
};

/// How a process ended.
struct Exit {
    int code = 0;
    int signal = 0;

    bool succeeded() const { return code == 0 && signal == 0; }
    /// As a shell gives it.
    int status() const { return signal != 0 ? 128 + signal : code; }
    /// "exited with status 3" or "was ended by signal 11 (Segmentation fault)".
    std::string describe() const;
};

/// A running child. Destroying it kills it.
class Process {
public:
    struct Options {
        int input = -1; ///< -1 is /dev/null.
        int output = -1;
        int errors = -1;
        bool ownGroup = false; ///< Signals then reach its children too, and the terminal's Ctrl-C does not reach it.
    };

    Process(const Command& command, const Options& options);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }
    Exit wait();
    /// Waits until it has ended, but leaves its id taken, so that another thread may signal() it meanwhile.
    void awaitEnd() const;
    /// It must not have been waited for.
    void signal(int number) const;
    /// Kills it unless it has ended, and tells how it ended.
    Exit kill();

private:
    pid_t id_ = 0;
    bool ownGroup_;
    bool ended_ = false;
    Exit exit_;
};

struct Finished {
    Exit exit;
    std::string output; ///< Standard output and standard error, abridged past 64 KiB.
};

/// After `stop`, it kills the command and its children, and throws Stopped. Past `outputLimit` bytes, it keeps the
/// start and the end of the output.
Finished runToEnd(const Command& command, const std::stop_token& stop = {}, std::size_t outputLimit = 1 << 16);

/// The cores that this process may use.
unsigned usableCores();
std::vector<int> usableCoreNumbers();
std::string hostName();

} // namespace tutti

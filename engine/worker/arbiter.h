// Keeps the parts of a sweep from disturbing each other's timings.
#pragma once

#include "core/process.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <sys/types.h>

namespace tutti {

class Arbiter {
public:
    /// Sole use of one piece of hardware, which several devices and sweeps may share. Turns are given in the order
    /// asked.
    class Turn {
    public:
        Turn(Arbiter& arbiter, const std::string& hardware, const std::stop_token& stop);
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn();

    private:
        Arbiter& arbiter_;
        std::string hardware_;
        FileDescriptor lock_; ///< It keeps out the machine's other Tutti processes, whoever runs them.
    };

    /// Marks a process group as work that a Quiet suspends. It must end before the group's leader is reaped.
    class Background {
    public:
        Background(Arbiter& arbiter, pid_t group);
        Background(const Background&) = delete;
        Background& operator=(const Background&) = delete;
        ~Background();

        bool suspended() const;

    private:
        Arbiter& arbiter_;
        pid_t group_;
    };

    /// Suspends all background work, for timing on the CPU. Waiting for compilers to finish would leave cores idle;
    /// stopping them where they are loses nothing. Only the holder of the CPU's Turn makes one, so they never overlap.
    class Quiet {
    public:
        explicit Quiet(Arbiter& arbiter);
        Quiet(const Quiet&) = delete;
        Quiet& operator=(const Quiet&) = delete;
        ~Quiet();

    private:
        Arbiter& arbiter_;
    };

private:
    struct Tickets {
        std::size_t issued = 0;
        std::size_t serving = 0;
    };

    std::mutex mutex_;
    std::condition_variable_any turnEnded_;
    std::map<std::string, Tickets> tickets_; ///< By hardware.
    std::set<pid_t> background_;
    bool quiet_ = false;
};

} // namespace tutti

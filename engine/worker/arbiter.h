// Keeps the parts of a sweep from disturbing each other's timings.
#pragma once

#include "core/process.h"
#include "device/device_info.h"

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
        /// `gpu` is the hardware that the group uses beside the CPU, if it uses any.
        Background(Arbiter& arbiter, pid_t group, std::string gpu = {});
        Background(const Background&) = delete;
        Background& operator=(const Background&) = delete;
        ~Background();

        bool suspended() const;

    private:
        Arbiter& arbiter_;
        pid_t group_;
    };

    /// Suspends the background work that uses some hardware, for a timing there. All of it uses the CPU. Waiting for
    /// compilers to finish would leave cores idle; stopping them where they are loses nothing.
    class Quiet {
    public:
        explicit Quiet(Arbiter& arbiter, std::string hardware = hostHardware);
        Quiet(const Quiet&) = delete;
        Quiet& operator=(const Quiet&) = delete;
        ~Quiet();

    private:
        Arbiter& arbiter_;
        std::string hardware_;
    };

private:
    /// The mutex is held.
    bool suspends(pid_t group) const;

    struct Tickets {
        std::size_t issued = 0;
        std::size_t serving = 0;
    };

    std::mutex mutex_;
    std::condition_variable_any turnEnded_;
    std::map<std::string, Tickets> tickets_;  ///< By hardware.
    std::map<pid_t, std::string> background_; ///< With the GPU that each group uses.
    std::multiset<std::string> quiet_;        ///< The hardware of each Quiet.
};

} // namespace tutti

// Checks exported winners against the kernel as it is now: `tutti regress`.
#pragma once

#include "core/run_control.h"
#include "tune/stored_task.h"

namespace tutti {

struct RegressionRequest {
    Path baseline;           ///< What `tutti export` wrote as JSON.
    double threshold = 0.05; ///< The share by which a winner may become slower.
    ExperimentChoice choice;
};

struct WinnerCheck {
    enum class Verdict : std::uint8_t { Passed, Faster, Slower, Wrong, NotChecked };

    std::string title;
    Verdict verdict = Verdict::NotChecked;
    Nanoseconds before{};
    std::optional<Nanoseconds> now;
    double noise = 0; ///< The share by which the two times could differ by chance.
    std::string reason;

    bool failed() const { return verdict == Verdict::Slower || verdict == Verdict::Wrong; }
    /// Above 0 if it has become slower.
    std::optional<double> change() const;
};

/// "passed", "faster", "slower", "wrong" or "not_checked".
const char* nameOf(WinnerCheck::Verdict verdict);

/// Verifies and times each winner of the baseline. Nothing is stored. Refuses if no winner's device is here.
std::vector<WinnerCheck> checkWinners(const Project& project, const RegressionRequest& request,
                                      const RunControl& control,
                                      const std::function<void(const std::string&)>& progress);

/// "No regression." or "2 regressions."
std::string describeChecks(std::span<const WinnerCheck> checks);
Table checkTable(std::span<const WinnerCheck> checks);

} // namespace tutti

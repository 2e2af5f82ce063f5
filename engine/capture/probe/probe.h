// What all parts of the probe share inside a user's program: the order, and the process's log.
//
// Nothing here prints, throws into the program, or is destroyed when the program ends.
#pragma once

#include "capture/probe/protocol.h"

namespace tutti::probe {

/// Null if Tutti did not start this program, or has ended. The probe then does nothing.
const Order* order();

Time now();
std::uint64_t thisThread();

/// Any thread may call these. What they are given reaches the file at the next flush.
void logActivity(Activity activity, std::string_view name, std::string_view device = {});
void logLaunch(LoggedLaunch launch);
/// A whole sentence for the user. It is logged once.
void logProblem(const std::string& text);
void flushLog();

/// From now on `collect` is called, and the log is flushed, many times a second. `isLast` is true when the program
/// ends, by exit() or by a signal that it does not handle.
void collectRegularly(void (*collect)(bool isLast));

/// Keeps the code for Tutti, if this is a survey.
void saveCode(const std::string& hash, const KernelCode& code);
/// It appears whole or not at all, and only its owner may read it.
void savePrivately(const std::string& file, std::string_view bytes);

/// Does the work, and logs what it throws. False if it threw.
template <typename Work>
bool guarded(Work work) noexcept {
    try {
        work();
        return true;
    } catch (const std::exception& problem) {
        logProblem(problem.what());
        return false;
    }
}

/// The one object of its type, which outlives the program's own destructors.
template <typename T>
T& lasting() {
    static T* const object = new T();
    return *object;
}

} // namespace tutti::probe

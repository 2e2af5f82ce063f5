// What a slice means to the analysis, as far as its name and category tell.
#pragma once

#include <cstdint>
#include <string_view>

namespace tutti::trace {

enum class Kind : std::uint8_t {
    Work,       ///< Anything else that takes a processor's time.
    Kernel,     ///< Computation on a device.
    Copy,       ///< A copy or a fill of memory.
    Call,       ///< A call of a driver or runtime, or a runtime's overhead.
    Sync,       ///< Such a call that can wait for a device.
    Wait,       ///< Waiting for other workers.
    Idle,       ///< A state that says that nothing happens.
    Annotation, ///< A name for a stretch of time, which is no work of its own.
};

Kind kindOf(std::string_view name, std::string_view category);
std::string_view nameOf(Kind kind);

/// Whether it only marks when the profiler was on, as PyTorch's "Record Window End" does. It is an annotation.
bool isProfilerMarker(std::string_view name);

/// Whether a kernel of this name exchanges data with other devices.
bool isCollectiveName(std::string_view name);

/// What a device does. One such slice inside another runs beside it, and is no part of it.
inline bool isDeviceWork(Kind kind) {
    return kind == Kind::Kernel || kind == Kind::Copy;
}

inline bool isCall(Kind kind) {
    return kind == Kind::Call || kind == Kind::Sync;
}

inline bool isActivity(Kind kind) {
    return kind != Kind::Annotation && kind != Kind::Idle;
}

} // namespace tutti::trace

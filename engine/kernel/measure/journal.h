// What a worker did on its device, and when. It travels to the parent, which turns it into profiling events.
#pragma once

#include "core/run_control.h"
#include "store/records.h"

#include <tutti/profiling.hpp>

namespace tutti {

struct JournalEntry {
    profiling::Operation operation = profiling::Operation::Kernel;
    std::string name;
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::size_t bytes = 0;

    TUTTI_FIELDS(operation, name, start, end, bytes)
};

/// The worker's side. Both processes read the same clock.
class Journal {
public:
    explicit Journal(bool kept = false) : kept_(kept) {}

    void setKept(bool kept) { kept_ = kept; }
    bool kept() const { return kept_; }

    /// Something that began at `start` and has just ended. A kernel with no name is the variant in hand.
    void note(profiling::Operation operation, const std::string& name, std::int64_t start, std::size_t bytes = 0);
    /// The entries since the last call.
    std::vector<JournalEntry> take() { return std::exchange(entries_, {}); }

private:
    bool kept_;
    std::vector<JournalEntry> entries_;
};

/// The parent's side, for one device.
class JournalRelay {
public:
    /// The profiler may be null.
    JournalRelay(profiling::Profiler* profiler, const std::string& device, bool inHostMemory);
    JournalRelay(const JournalRelay&) = delete;
    JournalRelay& operator=(const JournalRelay&) = delete;
    ~JournalRelay() { freeAll(); }

    bool observed() const { return profiler_ != nullptr && profiler_->observed(); }
    /// An action on the device, which has no state yet.
    profiling::Action action(profiling::Operation operation, const std::string& name, std::uint64_t user = 0) const;
    void relay(std::span<const JournalEntry> entries, const std::string& variant = {});
    /// The worker's buffers are gone.
    void freeAll();

private:
    profiling::Profiler* profiler_;
    profiling::DeviceId device_;
    bool inHostMemory_;
    std::vector<profiling::Event> allocations_;
};

/// Ends a measurement's action.
void conclude(profiling::Action& action, Status status);

/// A checkpoint, during which an action that has not begun is on hold.
void waitOutPause(const RunControl& control, profiling::Action& action);

} // namespace tutti

#include "kernel/measure/journal.h"

namespace tutti {

void Journal::note(profiling::Operation operation, const std::string& name, std::int64_t start, std::size_t bytes) {
    if (kept_) {
        entries_.push_back({operation, name, start, profiling::now(), bytes});
    }
}

JournalRelay::JournalRelay(profiling::Profiler* profiler, const std::string& device, bool inHostMemory)
    : profiler_(profiler), device_(profiler != nullptr ? profiler->device(device) : profiling::host),
      inHostMemory_(inHostMemory) {
    if (profiler != nullptr) {
        profiler->nameQueue(device_, 0, "Measurements");
    }
}

profiling::Action JournalRelay::action(profiling::Operation operation, const std::string& name,
                                       std::uint64_t user) const {
    return observed() ? profiling::Action(
                            profiler_,
                            {.operation = operation, .device = device_, .name = profiler_->intern(name), .user = user})
                      : profiling::Action();
}

void JournalRelay::relay(std::span<const JournalEntry> entries, const std::string& variant) {
    if (!observed()) {
        return;
    }
    for (const auto& [operation, name, start, end, bytes] : entries) {
        profiling::Event event{operation, profiling::Executing,   device_,
                               0,         profiler_->newAction(), profiler_->intern(name.empty() ? variant : name)};
        event.time = start;
        if (event.operation == profiling::Operation::Copy) {
            event.copy = {profiling::host, device_, bytes,
                          inHostMemory_ ? profiling::CopyKind::HostToHost : profiling::CopyKind::HostToDevice};
        } else if (event.operation == profiling::Operation::Allocate) {
            event.allocation = {bytes, inHostMemory_ ? profiling::HostMemory : profiling::DeviceMemory};
            allocations_.push_back(event);
        }
        profiler_->emitEvent(event);
        event.state = profiling::Completed;
        event.time = end;
        profiler_->emitEvent(event);
    }
}

void JournalRelay::freeAll() {
    for (const profiling::Event& allocation : std::exchange(allocations_, {})) {
        profiler_->emitEvent({.operation = profiling::Operation::Free,
                              .device = device_,
                              .action = profiler_->newAction(),
                              .name = "free",
                              .allocation = allocation.allocation});
    }
}

void conclude(profiling::Action& action, Status status) {
    action.enter(status == Status::Ok        ? profiling::Completed
                 : status == Status::Timeout ? profiling::Killed
                                             : profiling::Failed,
                 dumpJson({{"status", nameOf(status)}}));
}

void waitOutPause(const RunControl& control, profiling::Action& action) {
    if (control.paused()) {
        action.enter(profiling::OnHold);
    }
    control.checkpoint();
}

} // namespace tutti

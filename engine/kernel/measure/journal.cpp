#include "kernel/measure/journal.h"

namespace tutti {

void Journal::note(profiling::Operation operation, const std::string& name, std::int64_t start, std::size_t bytes) {
    if (kept_) {
        entries_.push_back({operation, name, start, profiling::now(), bytes});
    }
}

Json Journal::attachTo(Json answer) {
    answer["journal"] = std::exchange(entries_, Json::array());
    return answer;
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

void JournalRelay::relay(const Json& answer, const std::string& variant) {
    if (!observed() || !answer.contains("journal")) {
        return;
    }
    for (const Json& entry : answer["journal"]) {
        const std::string name = entry.at(1);
        profiling::Event event{entry.at(0), profiling::Executing,   device_,
                               0,           profiler_->newAction(), profiler_->intern(name.empty() ? variant : name)};
        event.time = entry.at(2);
        if (event.operation == profiling::Operation::Copy) {
            event.copy = {profiling::host, device_, entry.at(4),
                          inHostMemory_ ? profiling::CopyKind::HostToHost : profiling::CopyKind::HostToDevice};
        } else if (event.operation == profiling::Operation::Allocate) {
            event.allocation = {entry.at(4), inHostMemory_ ? profiling::HostMemory : profiling::DeviceMemory};
            allocations_.push_back(event);
        }
        profiler_->emitEvent(event);
        event.state = profiling::Completed;
        event.time = entry.at(3);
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

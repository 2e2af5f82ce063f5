#include <tutti/profiling.hpp>

#include <utility>

namespace tutti::profiling {

Action::Action(Profiler* profiler, const Event& model) : profiler_(profiler), model_(model) {
    model_.action = profiler != nullptr ? profiler->newAction() : 0;
    model_.after = {};
    model_.details = {};
}

Action::Action(Action&& other) noexcept {
    *this = std::move(other);
}

Action& Action::operator=(Action&& other) noexcept {
    std::swap(profiler_, other.profiler_);
    std::swap(model_, other.model_);
    std::swap(open_, other.open_);
    return *this;
}

Action::~Action() {
    if (open_) {
        enter(Killed);
    }
}

void Action::enter(State state, std::string_view details, std::span<const std::uint64_t> after) noexcept {
    open_ = (state & (Completed | Failed | Killed)) == 0;
    if (profiler_ != nullptr) {
        Event event = model_;
        event.state = state;
        event.details = details;
        event.after = after;
        profiler_->emitEvent(event);
    }
}

} // namespace tutti::profiling

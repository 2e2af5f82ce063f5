#include "gui/jobs/controlled_job.h"

#include <utility>

namespace tutti {

void ControlledJob::Channel::progress(std::function<void()> show) {
    const std::scoped_lock lock(mutex_);
    progress_ = std::move(show);
}

void ControlledJob::Channel::warn(const Warning& warning) {
    const std::scoped_lock lock(mutex_);
    warnings_.push_back(warning);
}

ControlledJob::ControlledJob(QString failure) : failure_(std::move(failure)) {
    timer_.setInterval(50);
    connect(&timer_, &QTimer::timeout, this, &ControlledJob::passOnNews);
}

ControlledJob::~ControlledJob() {
    if (channel_) {
        channel_->control.stop();
    }
}

void ControlledJob::begin() {
    channel_ = std::make_shared<Channel>();
    timer_.start();
    setState(State::Running);
    emit progressed(tr("Starting…"), 0, 0);
}

void ControlledJob::setPaused(bool paused) {
    if (state_ == State::Running || state_ == State::Paused) {
        channel_->control.setPaused(paused);
        setState(paused ? State::Paused : State::Running);
    }
}

void ControlledJob::stop() {
    if (!idle()) {
        channel_->control.stop();
        setState(State::Stopping);
    }
}

void ControlledJob::setState(State state) {
    state_ = state;
    emit stateChanged();
}

void ControlledJob::passOnNews() {
    std::unique_lock lock(channel_->mutex_);
    const auto show = std::exchange(channel_->progress_, {});
    const auto warnings = std::exchange(channel_->warnings_, {});
    lock.unlock();
    if (show) {
        show();
    }
    for (const Warning& warning : warnings) {
        emit warned(warning);
    }
}

void ControlledJob::end() {
    passOnNews();
    timer_.stop();
    setState(State::Idle);
}

} // namespace tutti

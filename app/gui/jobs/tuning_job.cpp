#include "gui/jobs/tuning_job.h"

#include "gui/jobs/background.h"
#include "trace/profiling/recording.h"

#include <utility>

namespace tutti {

/// The sweep leaves its news here and the window collects it on a timer, so a fast sweep cannot flood the event loop.
struct TuningJob::Shared {
    RunControl control;
    std::mutex mutex;
    std::optional<SweepProgress> progress;
    std::vector<Warning> warnings;
    std::shared_ptr<const trace::Trace> trace; ///< Read only after the end.
};

TuningJob::TuningJob(QObject* parent) : QObject(parent) {
    timer_.setInterval(100);
    connect(&timer_, &QTimer::timeout, this, &TuningJob::passOnNews);
}

TuningJob::~TuningJob() {
    if (shared_) {
        shared_->control.stop();
    }
}

void TuningJob::start(const Path& projectFile, const TuneRequest& request) {
    shared_ = std::make_shared<Shared>();
    timer_.start();
    setState(State::Running);
    emit progressed({});
    const auto sweep = [shared = shared_, projectFile, request] {
        const SweepObserver observer{[&](const SweepProgress& progress) {
                                         const std::scoped_lock lock(shared->mutex);
                                         shared->progress = progress;
                                     },
                                     [&](const Warning& warning) {
                                         const std::scoped_lock lock(shared->mutex);
                                         shared->warnings.push_back(warning);
                                     }};
        profiling::Profiler profiler;
        profiling::Recorder recorder(profiler);
        TuneRequest recorded = request;
        recorded.sweep.profiler = &profiler;
        SweepOutcome outcome = tuneProject(Project::load(projectFile), recorded, shared->control, observer);
        shared->trace = std::make_shared<const trace::Trace>(finishRecording(recorder));
        return outcome;
    };
    inBackground(
        this, sweep,
        [this](const SweepOutcome& outcome) {
            end();
            emit traced(shared_->trace);
            emit finished(outcome);
        },
        [this](const Error& error) {
            end();
            emit failed(error);
        });
}

void TuningJob::setPaused(bool paused) {
    if (state_ == State::Running || state_ == State::Paused) {
        shared_->control.setPaused(paused);
        setState(paused ? State::Paused : State::Running);
    }
}

void TuningJob::stop() {
    if (state_ != State::Idle) {
        shared_->control.stop();
        setState(State::Stopping);
    }
}

void TuningJob::setState(State state) {
    state_ = state;
    emit stateChanged(state);
}

void TuningJob::passOnNews() {
    std::unique_lock lock(shared_->mutex);
    const auto progress = std::exchange(shared_->progress, std::nullopt);
    const auto warnings = std::exchange(shared_->warnings, {});
    lock.unlock();
    if (progress) {
        emit progressed(*progress);
    }
    for (const Warning& warning : warnings) {
        emit warned(warning);
    }
}

void TuningJob::end() {
    passOnNews();
    timer_.stop();
    setState(State::Idle);
}

} // namespace tutti

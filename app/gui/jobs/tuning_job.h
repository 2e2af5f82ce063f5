// One sweep at a time, off the GUI thread.
#pragma once

#include "project/tuning.h"

#include <QObject>
#include <QTimer>

namespace tutti {

class TuningJob : public QObject {
    Q_OBJECT

public:
    enum class State { Idle, Running, Paused, Stopping };

    explicit TuningJob(QObject* parent = nullptr);
    /// Stops the sweep. What it has measured is already stored.
    ~TuningJob() override;

    State state() const { return state_; }
    /// Reads the project file afresh, since the user may have edited it.
    void start(const Path& projectFile, const TuneRequest& request);
    void setPaused(bool paused);
    void stop();

signals:
    void stateChanged(tutti::TuningJob::State state);
    void progressed(const tutti::SweepProgress& progress);
    void warned(const tutti::Warning& warning);
    void finished(const tutti::SweepOutcome& outcome);
    /// Just before finished().
    void traced(std::shared_ptr<const tutti::trace::Trace> trace);
    void failed(const tutti::Error& error);

private:
    struct Shared;

    void setState(State state);
    void passOnNews();
    void end();

    State state_ = State::Idle;
    std::shared_ptr<Shared> shared_;
    QTimer timer_;
};

} // namespace tutti

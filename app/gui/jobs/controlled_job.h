// A long job that runs off the GUI thread, one at a time, and that can be paused and stopped.
#pragma once

#include "core/run_control.h"
#include "gui/jobs/background.h"

#include <QTimer>

namespace tutti {

class ControlledJob : public QObject {
    Q_OBJECT

public:
    enum class State { Idle, Running, Paused, Stopping };

    ~ControlledJob() override;

    State state() const { return state_; }
    bool idle() const { return state_ == State::Idle; }
    void setPaused(bool paused);
    void stop();

signals:
    void stateChanged();
    void progressed(const QString& text, std::size_t done, std::size_t total);
    /// How it ended, in a sentence.
    void ended(const QString& message);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

protected:
    /// The work leaves its news here and the window collects it on a timer, so that it cannot flood the event loop.
    class Channel {
    public:
        /// `show` runs on the GUI thread, unless later news replaces it first.
        void progress(std::function<void()> show);
        void warn(const Warning& warning);

        RunControl control;

    private:
        friend ControlledJob;
        std::mutex mutex_;
        std::function<void()> progress_;
        std::vector<Warning> warnings_;
    };

    /// `failure` is what ended() says after an error.
    explicit ControlledJob(QString failure);

    /// `work` takes the channel, and may outlive this object.
    template <typename Work, typename Done>
    void launch(Work work, Done done) {
        begin();
        inBackground(
            this, [work, channel = channel_] { return work(*channel); },
            [this, done](auto outcome) {
                end();
                done(std::move(outcome));
            },
            [this](const Error& error) {
                end();
                emit ended(failure_);
                emit failed(error);
            });
    }

private:
    void begin();
    void setState(State state);
    void passOnNews();
    void end();

    QString failure_;
    State state_ = State::Idle;
    std::shared_ptr<Channel> channel_;
    QTimer timer_;
};

} // namespace tutti

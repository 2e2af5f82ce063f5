// Runs one long job at a time, with a bar and a Cancel button that show only meanwhile.
#pragma once

#include "gui/jobs/latest_job.h"

#include <QTimer>
#include <QWidget>
#include <atomic>

class QProgressBar;

namespace tutti {

class ElidedLabel;

class ProgressStrip : public QWidget {
    Q_OBJECT

public:
    ProgressStrip();

    bool running() const { return job_.running(); }
    void cancel();

    /// `work` takes a stop token, and a function to tell its progress from 0 to 1.
    template <typename Work, typename Done>
    void start(const QString& title, Work work, Done done) {
        begin(title);
        job_.start([work, share = share_](
                       const std::stop_token& stop) { return work(stop, [share](double now) { *share = now; }); },
                   [this, done](auto outcome) {
                       end();
                       done(std::move(outcome));
                   },
                   [this](const Error& error) {
                       end();
                       emit failed(error);
                   });
    }

signals:
    void failed(const tutti::Error& error);

private:
    void begin(const QString& title);
    void end();

    LatestJob job_;
    std::shared_ptr<std::atomic<double>> share_;
    QTimer timer_;
    ElidedLabel* title_;
    QProgressBar* bar_;
};

} // namespace tutti

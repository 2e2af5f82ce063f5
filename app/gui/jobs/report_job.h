// Has tutti-report write a report, so that the window never waits for one.
#pragma once

#include "core/error.h"
#include "loop/reports.h"
#include <QObject>

namespace tutti {

class ReportJob : public QObject {
    Q_OBJECT

public:
    struct Request {
        static Request ofResults(const Path& subject, const ReportedResults& results);

        Path subject; ///< The file that the report is about, beside which it is saved by default.
        /// It runs in the background, so it must own what it uses.
        std::function<void(const Path& report, const std::stop_token& stop)> write;
    };

    bool running() const { return stop_.has_value(); }
    void start(const Request& request, const QString& output);
    /// Closing the window does not cancel it: the user asked for it, and may quit straight afterwards.
    void cancel();

signals:
    void runningChanged();
    void written(const QString& file);
    void failed(const tutti::Error& error);

private:
    std::optional<std::stop_source> stop_;
};

} // namespace tutti

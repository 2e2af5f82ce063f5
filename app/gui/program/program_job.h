// A job in which a user's program runs. What the program prints is passed on as it comes.
#pragma once

#include "capture/probed_program.h"
#include "gui/jobs/controlled_job.h"

#include <QStringDecoder>

namespace tutti {

class ProgramJob : public ControlledJob {
    Q_OBJECT

public:
    /// It runs in the background, and returns what then shows its outcome.
    using Work = std::function<std::function<void()>(const capture::ProgramConsole&, const RunControl&)>;

    ProgramJob() : ControlledJob(tr("It failed.")) {}

    void start(const Work& work);

signals:
    void printed(const QString& text);

private:
    QStringDecoder decoder_{QStringDecoder::Utf8};
};

} // namespace tutti

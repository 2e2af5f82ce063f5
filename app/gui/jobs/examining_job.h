// Runs a tuned kernel again, to explain its winner or to check exported winners.
#pragma once

#include "gui/jobs/controlled_job.h"
#include "tune/explain/explain.h"
#include "tune/regression.h"

namespace tutti {

class ExaminingJob : public ControlledJob {
    Q_OBJECT
public:
    ExaminingJob() : ControlledJob(tr("The winner could not be examined. See Problems.")) {}

    /// Both read the project file afresh. The explanation goes to the database.
    void explain(const Path& projectFile, const ExplainRequest& request);
    void checkWinners(const Path& projectFile, const RegressionRequest& request);

signals:
    void checked(const std::vector<tutti::WinnerCheck>& checks);

private:
    std::function<void(const std::string&)> reporterFor(Channel& channel);
};

} // namespace tutti

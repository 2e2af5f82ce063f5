// A sweep. What it has measured is stored at once, so stopping it loses nothing.
#pragma once

#include "gui/jobs/controlled_job.h"
#include "trace/trace.h"
#include "tune/tune_project.h"

namespace tutti {

class TuningJob : public ControlledJob {
    Q_OBJECT

public:
    enum class Subject { Kernel, Graph };

    TuningJob() : ControlledJob(tr("The sweep failed. See Problems.")) {}

    /// Reads the project file afresh, since the user may have edited it.
    void start(const Path& projectFile, const TuneRequest& request, Subject subject = Subject::Kernel);

signals:
    void traced(std::shared_ptr<const tutti::trace::Trace> trace);
};

} // namespace tutti

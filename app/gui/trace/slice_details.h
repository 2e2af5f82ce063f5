// Shows the selected slice, with links to those that it is tied to. With none, it lists the timeline's keys.
#pragma once

#include "gui/timeline/timeline.h"
#include "gui/trace/analysis_job.h"

class QTextBrowser;

namespace tutti {

class SliceDetails : public QWidget {
    Q_OBJECT

public:
    SliceDetails();

    /// Of several timelines, it shows the one in which a slice was selected last, and else the first.
    void follow(Timeline& timeline, const AnalysisJob& analysis);

signals:
    void instancesWanted(const tutti::trace::Trace* trace, tutti::trace::SliceRef slice);
    void linkFollowed(tutti::Timeline* timeline, const tutti::trace::Evidence& evidence);
    void said(const QString& message);

private:
    struct Source {
        Timeline* timeline = nullptr;
        const AnalysisJob* analysis = nullptr;
    };

    /// Null unless a slice is selected in it.
    const Scene* scene() const;
    void write();
    void copyName();
    void openLink(const QUrl& link);

    Source first_;
    Source shown_;
    QTextBrowser* text_;
};

} // namespace tutti

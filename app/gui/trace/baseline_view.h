// The timeline of a baseline, under that of the trace. The two pan and zoom together, each from its own start.
#pragma once

#include "gui/timeline/timeline.h"

namespace tutti {

class ElidedLabel;

class BaselineView : public QWidget {
    Q_OBJECT

public:
    explicit BaselineView(Timeline& leader);

    /// With no outline it hides.
    void setTrace(const QString& title, const std::shared_ptr<const TraceOutline>& outline);
    Timeline& timeline() const { return *timeline_; }

signals:
    void closeWanted();

private:
    void copyView(const Timeline& from, Timeline& to);
    /// The baseline's range follows the trace's, until the user selects another in the baseline.
    void copyRange();

    Timeline& leader_;
    Timeline* timeline_;
    ElidedLabel* title_;
    bool isCopying_ = false;
};

} // namespace tutti

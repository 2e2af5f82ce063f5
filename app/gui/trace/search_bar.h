// The filter on a timeline's tracks, and the search through its slices.
#pragma once

#include "gui/jobs/latest_job.h"
#include "gui/timeline/timeline.h"

class QLabel;
class QLineEdit;

namespace tutti {

class SearchBar : public QWidget {
public:
    explicit SearchBar(Timeline& timeline);

    void clear();
    void clearFilter();
    bool settled() const { return !searching_.running(); }

private:
    void search();
    void go(trace::SliceSearch::Direction direction);

    Timeline& timeline_;
    QLineEdit* filter_;
    QLineEdit* text_;
    QLabel* count_;
    LatestJob searching_;
    /// Asked for while the search was still running.
    std::optional<trace::SliceSearch::Direction> wanted_;
};

} // namespace tutti

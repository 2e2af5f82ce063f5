// The findings of the selected range, each with a link to its evidence.
#pragma once

#include "gui/trace/trace_pane.h"

class QCheckBox;
class QTextBrowser;

namespace tutti {

class FindingsPane : public TracePane {
public:
    explicit FindingsPane(AnalysisJob& analysis);

private:
    void refresh() override;
    void clear() override;

    std::vector<trace::Finding> findings_;
    QTextBrowser* text_;
    QCheckBox* startUp_;
};

} // namespace tutti

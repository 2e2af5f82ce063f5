// What the analysis found in the selected range, with a tab for each part.
#pragma once

#include "gui/trace/trace_pane.h"

#include <QTabWidget>

namespace tutti {

class InstancesPane;
class TablePane;

class AnalysisTabs : public QTabWidget {
    Q_OBJECT

public:
    /// The `baselineActions` become the Comparison tab's buttons.
    AnalysisTabs(AnalysisJob& analysis, const AnalysisJob& baseline, const QList<QAction*>& baselineActions);

    void showComparison();
    void showInstances(trace::FamilyId family);
    bool settled() const;

signals:
    void evidenceChosen(const tutti::trace::Evidence& evidence);
    void pathTabChosen();
    void failed(const tutti::Error& error);

private:
    template <typename Pane>
    Pane* add(Pane* pane);
    void addTables();
    void addComparison(const QList<QAction*>& actions);
    /// Hides the tabs that have nothing to show of the new trace.
    void suitTrace();
    void followBaseline();

    AnalysisJob& analysis_;
    const AnalysisJob& baseline_;
    std::vector<TracePane*> panes_;
    TablePane* ranks_ = nullptr;
    TablePane* path_ = nullptr;
    TablePane* comparison_ = nullptr;
    InstancesPane* instances_ = nullptr;
    /// Whether the GPU Time tab has yet to choose a table that the trace can fill.
    bool isNewTrace_ = false;
};

} // namespace tutti

// The selected range's time by stack of names: as a flame graph, or as a tree from the top or from the bottom.
#pragma once

#include "gui/trace/call_tree_model.h"
#include "gui/trace/trace_pane.h"

class QPushButton;
class QStackedWidget;
class QTreeView;

namespace tutti {

class FlameGraph;

class StacksPane : public TracePane {
public:
    explicit StacksPane(const AnalysisJob& analysis);

private:
    void refresh() override;
    void clear() override;
    bool showsLaunches() const;
    void addTree(CallTreeModel::Direction direction);
    void setStacks(std::shared_ptr<const CallStacks> stacks);
    /// Gives the stacks and the filter to the view that is chosen.
    void fillView();
    void describe();
    void showLongest(const trace::CallTime& call);
    Subject subjectOf(const trace::CallTime& call) const;

    std::shared_ptr<const CallStacks> stacks_;
    /// By family. It is empty while the filter is.
    std::vector<char> matches_;
    QComboBox* form_;
    QComboBox* source_;
    QLineEdit* filter_;
    QPushButton* reset_;
    QStackedWidget* views_;
    FlameGraph* flames_;
    std::vector<std::pair<QTreeView*, CallTreeModel*>> trees_;
};

} // namespace tutti

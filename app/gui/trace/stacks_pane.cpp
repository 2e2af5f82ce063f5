#include "gui/trace/stacks_pane.h"

#include "gui/trace/flame_graph.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

class CallTreeView : public QTreeView {
public:
    explicit CallTreeView(const QString& title) {
        setObjectName(title);
        setAccessibleName(title);
        setFrameShape(QFrame::NoFrame);
        setUniformRowHeights(true);
        setAlternatingRowColors(true);
        setAllColumnsShowFocus(true);
        setExpandsOnDoubleClick(false);
        setTextElideMode(Qt::ElideMiddle);
        setIndentation(13);
        setIconSize({12, 12});
        connect(this, &QTreeView::expanded, this, &CallTreeView::makeRoomUnder);
    }

    /// The names go last, where they can be indented as far as they must be without pushing the figures out of view.
    void arrangeColumns(int sortedBy) {
        for (int column = CallTreeModel::Total; column < CallTreeModel::ColumnCount; ++column) {
            setColumnWidth(column, fontMetrics().horizontalAdvance("00,000,000") + 10);
        }
        header()->moveSection(CallTreeModel::Name, CallTreeModel::ColumnCount - 1);
        header()->setSortIndicator(sortedBy, Qt::DescendingOrder);
        setSortingEnabled(true);
    }

protected:
    /// Qt's own key opens all levels, of which a tree may have thousands.
    void keyPressEvent(QKeyEvent* event) override {
        constexpr int mostLevels = 6;
        if (event->key() == Qt::Key_Asterisk && currentIndex().isValid()) {
            expandRecursively(currentIndex().siblingAtColumn(CallTreeModel::Name), mostLevels);
        } else {
            QTreeView::keyPressEvent(event);
        }
    }

private:
    void makeRoomUnder(QModelIndex index) {
        int needed = 300;
        for (; index.isValid(); index = index.parent()) {
            needed += indentation();
        }
        if (needed > columnWidth(CallTreeModel::Name)) {
            setColumnWidth(CallTreeModel::Name, needed);
        }
    }
};

} // namespace

StacksPane::StacksPane(const AnalysisJob& analysis)
    : TracePane(tr("Call Stacks"), analysis),
      form_(addChooser("form", tr("How to show the stacks"), {tr("Flame graph"), tr("Top-down"), tr("Bottom-up")})),
      source_(addChooser("source", tr("Which time to show"), {tr("Time on tracks"), tr("GPU time by launch")})),
      filter_(addFilter()),
      reset_(makeButton("resetZoom", tr("Reset Zoom"), tr("Show the whole flame graph (Escape)"))),
      views_(new QStackedWidget), flames_(new FlameGraph) {
    addControl(reset_);
    reset_->hide();
    views_->addWidget(flames_);
    addTree(CallTreeModel::Direction::TopDown);
    addTree(CallTreeModel::Direction::BottomUp);
    setBody(views_);
    addSubjectActions(*flames_, [this] {
        return stacks_ ? std::optional(subjectOf(stacks_->tree[flames_->current()])) : std::nullopt;
    });

    form_->disconnect(this); // All forms show the same tree, so it need not be made again.
    connect(form_, &QComboBox::currentIndexChanged, this, &StacksPane::fillView);
    connect(filter_, &QLineEdit::textChanged, this, &StacksPane::fillView);
    connect(reset_, &QPushButton::clicked, this, [this] { flames_->zoomTo(trace::CallTree::root); });
    connect(flames_, &FlameGraph::zoomChanged, this, &StacksPane::describe);
    connect(flames_, &FlameGraph::activated, this, [this](trace::CallId node) { showLongest(stacks_->tree[node]); });
    // The time on tracks needs no analysis, so it does not wait for one.
    connect(&analysis, &AnalysisJob::rangeChanged, this, &StacksPane::invalidate);
    connect(&analysis, &AnalysisJob::measured, this, [this] {
        if (showsLaunches()) {
            invalidate();
        }
    });
}

void StacksPane::addTree(CallTreeModel::Direction direction) {
    const bool isTopDown = direction == CallTreeModel::Direction::TopDown;
    auto* view = new CallTreeView(isTopDown ? tr("Top-down") : tr("Bottom-up"));
    auto* model = new CallTreeModel(direction, *view);
    view->setModel(model);
    view->arrangeColumns(isTopDown ? CallTreeModel::Total : CallTreeModel::Self);
    views_->addWidget(view);
    trees_.emplace_back(view, model);
    addSubjectActions(*view, [this, view, model] {
        return view->currentIndex().isValid() ? std::optional(subjectOf(model->callAt(view->currentIndex())))
                                              : std::nullopt;
    });
    connect(view, &QTreeView::activated, this,
            [this, model](const QModelIndex& index) { showLongest(model->callAt(index)); });
}

TracePane::Subject StacksPane::subjectOf(const trace::CallTime& call) const {
    const trace::Trace& trace = *stacks_->outline->trace;
    return {stacks_->nameOf(call), call.family,
            call.longestSlice ? std::optional(trace::Evidence::of(trace, call.longestSlice)) : std::nullopt};
}

void StacksPane::showLongest(const trace::CallTime& call) {
    if (const std::optional<trace::Evidence> evidence = subjectOf(call).evidence) {
        emit evidenceChosen(*evidence);
    }
}

bool StacksPane::showsLaunches() const {
    return source_->currentIndex() == 1;
}

void StacksPane::clear() {
    setStacks(nullptr);
}

void StacksPane::refresh() {
    const auto take = [this](const std::shared_ptr<const CallStacks>& stacks) { setStacks(stacks); };
    const std::shared_ptr<const TraceOutline>& outline = analysis_.outline();
    say(tr("Analysing…"));
    if (!showsLaunches()) {
        compute(
            [outline, range = analysis_.range().value_or(outline->trace->span)](const std::stop_token& stop) {
                return std::make_shared<const CallStacks>(outline,
                                                          trace::CallTree::ofTracks(*outline->trace, range, stop));
            },
            take);
    } else if (const std::shared_ptr<const trace::Analysis> tables = analysis_.analysis(AnalysisJob::Stage::Measured)) {
        compute(
            [outline, tables, analyser = analysis_.analyser()](const std::stop_token& stop) {
                return std::make_shared<const CallStacks>(
                    outline, trace::CallTree::ofLaunches(analyser->launches(), tables->gpuTime, stop));
            },
            take);
    }
}

void StacksPane::setStacks(std::shared_ptr<const CallStacks> stacks) {
    stacks_ = std::move(stacks);
    matches_.clear();
    flames_->setStacks(stacks_);
    fillView();
}

void StacksPane::fillView() {
    matches_ = stacks_ ? stacks_->matches(filter_->text().trimmed()) : std::vector<char>();
    views_->setCurrentIndex(form_->currentIndex());
    flames_->setMatches(matches_);
    for (const auto& [view, model] : trees_) {
        model->setStacks(view == views_->currentWidget() ? stacks_ : nullptr, matches_);
        for (const QModelIndex& row : model->rowsAboveMatches()) {
            view->expand(row);
        }
    }
    describe();
}

void StacksPane::describe() {
    const bool showsFlames = views_->currentWidget() == flames_;
    const bool isZoomed = showsFlames && flames_->zoomed() != trace::CallTree::root;
    reset_->setVisible(isZoomed);
    if (!stacks_) {
        return say(tr("Analysing…"));
    }
    const auto part = [this](Time time) {
        return tr("%1 (%2)").arg(toQt(formatDuration(time)), toQt(trace::showShare(time, stacks_->total())));
    };
    if (stacks_->total() == 0) {
        say(showsLaunches() ? tr("No kernel or copy takes time here.") : tr("No slice takes time here."));
    } else if (!matches_.empty()) {
        say(tr("The matches take %1.").arg(part(stacks_->timeIn(matches_))));
    } else if (isZoomed) {
        const trace::CallTime& call = stacks_->tree[flames_->zoomed()];
        say(tr("%1: %2").arg(shownName(stacks_->nameOf(call), 32), part(call.total)));
    } else {
        say(showsFlames ? tr("Click a box to zoom, and double-click for its longest slice.")
                        : tr("Double-click a row for its longest slice."));
    }
}

} // namespace tutti

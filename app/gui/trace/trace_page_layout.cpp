// The Trace page's actions and bars, and how its parts are arranged.
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/timeline/overview.h"
#include "gui/trace/analysis_tabs.h"
#include "gui/trace/baseline_view.h"
#include "gui/trace/colour_key.h"
#include "gui/trace/place_history.h"
#include "gui/trace/range_bar.h"
#include "gui/trace/search_bar.h"
#include "gui/trace/slice_details.h"
#include "gui/trace/trace_page.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"

#include <QtWidgets>

namespace tutti {
namespace {

QCheckBox* makeSwitch(const char* name, const QString& text, const QString& tip) {
    auto* box = new QCheckBox(text);
    box->setObjectName(name);
    box->setToolTip(tip);
    return box;
}

QToolButton* makeIconButton(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    return button;
}

} // namespace

void TracePage::makeActions() {
    const auto make = [this](const char* name, const QString& text, auto act) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        connect(action, &QAction::triggered, this, act);
        return action;
    };
    openFolder_ = make("openTraceFolder", tr("Open a &Folder of Traces…"), [this] { askForFolder(false); });
    compare_ = make("compare", tr("Choose Baseline…"), [this] { askToCompare(); });
    compareFolder_ = make("compareFolder", tr("Choose a Folder as the Baseline…"), [this] { askForFolder(true); });
    saveRange_ = make("saveRange", tr("Export Range as &Trace…"), [this] { askToSave(true); });
    record_ = make("record", tr("Record a Pro&gram…"), [this] { askToRecord(session_, window()); });
    capture_ = make("capture", tr("&Capture and Tune…"), [this] { captureKernel(); });
    menuActions.emplace(Menu::New, record_);
    menuActions.emplace(Menu::Open, openFolder_);
}

QWidget* TracePage::makeInvitation() {
    return new Invitation(tr("No trace is open"),
                          {tr("Drop one on the window: Chrome JSON, Perfetto, Nsight Systems, rocprofv3 or Paje."),
                           tr("A folder with a file for each rank opens as one trace."),
                           tr("After a sweep or a graph's run, its own trace appears here.")},
                          {makeActionButton(session_.open, tr("Open a Trace…")),
                           makeActionButton(openFolder_, tr("Open a Folder…")), makeActionButton(record_)});
}

QWidget* TracePage::makeBar() {
    offered_ = makeButton("offered", {});
    summary_ = new ElidedLabel(TextStyle::Muted);
    summary_->setObjectName("traceSummary");
    summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    unit_ = new QComboBox;
    unit_->setObjectName("timeUnit");
    unit_->setAccessibleName(tr("The unit of the file's times"));
    unit_->setToolTip(tr("A Paje file does not state the unit of its times"));
    for (const char* name : {"s", "ms", "us", "ns"}) {
        unit_->addItem(tr("Times in %1").arg(QString(name).replace('u', "µ")), name);
    }
    connect(unit_, &QComboBox::activated, this, [this] { reopen(unit_->currentData().toString()); });

    auto* menu = new QMenu(this);
    menu->addAction(tr("Export View as &Image…"), timeline_, &Timeline::askToExport)->setObjectName("saveView");
    menu->addAction(saveRange_);
    menu->addAction(tr("Export &Whole Trace…"), this, [this] { askToSave(false); })->setObjectName("saveWhole");
    auto* exporting = new QPushButton(tr("Export"));
    exporting->setMenu(menu);

    auto* steps = new QMenu(this);
    steps->addAction(capture_);
    steps->addAction(tr("&Tune the Costliest Kernel"), this, &TracePage::adviseTuning)->setObjectName("tuneCostliest");
    steps->addAction(tr("Make a &Scenario…"), this, &TracePage::makeScenario)->setObjectName("makeScenario");
    auto* next = new QPushButton(tr("Improve"));
    next->setToolTip(tr("Tune a kernel of this trace, or plan how its kernels share a GPU"));
    next->setMenu(steps);

    auto* record = new QPushButton(tr("Record…"));
    connect(record, &QPushButton::clicked, record_, &QAction::trigger);

    QHBoxLayout* history = makeRow({makeIconButton(history_->back), makeIconButton(history_->forward)});
    history->setSpacing(0);
    return makePanel(makeRow({history, search_, {summary_, 1}, offered_, unit_, record, next, exporting}));
}

QWidget* TracePage::makeViewBar() {
    showPath_ = makeSwitch("criticalPath", tr("Critical path"), tr("Fade all that is not on the critical path"));
    showArrows_ = makeSwitch("arrows", tr("Arrows"), tr("Draw launches, dependencies and messages"));
    showArrows_->setChecked(true);
    connect(showPath_, &QCheckBox::toggled, this, &TracePage::highlightPath);
    connect(showArrows_, &QCheckBox::toggled, this,
            [this](bool on) { timeline_->change([on](Scene& scene) { scene.showsArrows = on; }); });

    bandKey_ = new BandKey;
    auto* key = new ColourKey(*timeline_, this);
    connect(key, &ColourKey::familyChosen, tabs_, &AnalysisTabs::showInstances);
    QPushButton* colours = makeButton("colours", tr("Colour Key"), tr("What the timeline's colours mean"));
    colours->setMenu(key);
    return makePanel(makeRow({{makeRangeBar(*timeline_, analysis_), 1}, bandKey_, showArrows_, showPath_, colours}));
}

QWidget* TracePage::makeContent() {
    tabs_ = new AnalysisTabs(analysis_, baselineAnalysis_, {compare_, compareFolder_});
    QWidget* own = makePanel(makeColumn({new Overview(*timeline_), {timeline_, 1}}));
    own->layout()->setSpacing(0);
    QSplitter* timelines = makeSplitter("traceBaseline", Qt::Vertical, own, baseline_, 52);

    QSplitter* panes = makeSplitter("traceDetails", Qt::Horizontal, tabs_, framed(details_), 74);
    QWidget* lower = makePanel(makeColumn({makeViewBar(), {panes, 1}}));
    lower->layout()->setSpacing(2);
    QSplitter* halves = makeSplitter("traceAnalysis", Qt::Vertical, framed(timelines), lower, 53);
    halves->setCollapsible(1, true);

    return makePanel(makeColumn({makeBar(), {halves, 1}}));
}

} // namespace tutti

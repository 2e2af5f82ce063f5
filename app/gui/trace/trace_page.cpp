#include "gui/trace/trace_page.h"

#include "core/text.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/timeline/overview.h"
#include "gui/trace/analysis_tabs.h"
#include "gui/trace/search_bar.h"
#include "gui/trace/slice_details.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/progress_strip.h"
#include "gui/widgets/splitters.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "project/file_kind.h"
#include "trace/crop.h"
#include "trace/formats/formats.h"

#include <QtWidgets>

namespace tutti {

using namespace trace;

namespace {

QCheckBox* makeSwitch(const char* name, const QString& text, const QString& tip) {
    auto* box = new QCheckBox(text);
    box->setObjectName(name);
    box->setToolTip(tip);
    return box;
}

} // namespace

TracePage::TracePage(Session& session)
    : Page(session, {.name = "trace",
                     .title = tr("Trace"),
                     .help = "traces.md#the-page",
                     .wantsWholeWidth = true,
                     .opens = FileKind::Trace}),
      watch_([this](const Path& file) { followFile(file); }), compare_(new QAction(tr("Choose Baseline…"), this)),
      showPath_(makeSwitch("criticalPath", tr("Critical path"), tr("Fade all that is not on the critical path"))),
      showArrows_(makeSwitch("arrows", tr("Arrows"), tr("Draw launches, dependencies and messages"))),
      saveRange_(new QAction(tr("Export Range as &Trace…"), this)),
      record_(new QAction(tr("Record a Pro&gram…"), this)), capture_(new QAction(tr("&Capture and Tune…"), this)),
      views_(new QStackedWidget), progress_(new ProgressStrip), saving_(new ProgressStrip), timeline_(new Timeline),
      search_(new SearchBar(*timeline_)), tabs_(new AnalysisTabs(compare_)),
      summary_(new ElidedLabel(TextStyle::Muted)), unit_(new QComboBox), offered_(new QPushButton) {
    offered_->setObjectName("offered");
    compare_->setObjectName("compare");
    saveRange_->setObjectName("saveRange");
    record_->setObjectName("record");
    capture_->setObjectName("capture");
    menuActions.emplace(Menu::New, record_);
    summary_->setObjectName("traceSummary");
    showArrows_->setChecked(true);
    views_->addWidget(
        new Invitation(tr("No trace is open"),
                       {tr("Drop one on the window: Paje, Chrome JSON or an SQLite export of Nsight Systems."),
                        tr("After a sweep or a graph's run, its own trace appears here.")},
                       {makeActionButton(session.open, tr("Open a Trace…")), makeActionButton(record_)}));
    views_->addWidget(makeContent());
    setLayout(makeColumn({progress_, saving_, {views_, 1}}));

    connectSession();
    connect(progress_, &ProgressStrip::failed, &session, &Session::openFailed);
    connect(saving_, &ProgressStrip::failed, this, &TracePage::failed);
    connect(compare_, &QAction::triggered, this, &TracePage::askToCompare);
    connect(saveRange_, &QAction::triggered, this, [this] { askToSave(true); });
    connect(showPath_, &QCheckBox::toggled, this, &TracePage::highlightPath);
    connect(showArrows_, &QCheckBox::toggled, this,
            [this](bool on) { timeline_->change([on](Scene& scene) { scene.showsArrows = on; }); });
    connect(unit_, &QComboBox::activated, this, [this] { read(file_, unit_->currentData().toString(), baseline_); });
    connect(tabs_, &AnalysisTabs::evidenceChosen, this, &TracePage::showEvidence);
    connect(tabs_, &AnalysisTabs::pathTabChosen, this, [this] { showPath_->setChecked(true); });
    connect(timeline_, &Timeline::selectionChanged, this,
            [this] { emit session_.sliceChosen(trace().get(), timeline_->scene()->selected); });
    connect(timeline_, &Timeline::rangeChanged, this, &TracePage::measureRange);
    connect(timeline_, &Timeline::menuOpening, this, [this](QMenu* menu) { menu->addActions({saveRange_, capture_}); });
    connect(record_, &QAction::triggered, this, [this] { askToRecord(session_, window()); });
    connect(capture_, &QAction::triggered, this, &TracePage::captureKernel);
}

QWidget* TracePage::makeBar() {
    unit_->setObjectName("timeUnit");
    unit_->setAccessibleName(tr("The unit of the file's times"));
    unit_->setToolTip(tr("A Paje file does not state the unit of its times"));
    for (const char* name : {"s", "ms", "us", "ns"}) {
        unit_->addItem(tr("Times in %1").arg(QString(name).replace('u', "µ")), name);
    }
    auto* menu = new QMenu(this);
    menu->addAction(tr("Export View as &Image…"), timeline_, &Timeline::askToExport)->setObjectName("saveView");
    menu->addAction(saveRange_);
    menu->addAction(tr("Export &Whole Trace…"), this, [this] { askToSave(false); });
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

    summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    QHBoxLayout* layout = makeRow({search_, {summary_, 1}});
    layout->addSpacing(8);
    for (QWidget* part :
         std::initializer_list<QWidget*>{offered_, unit_, showArrows_, showPath_, record, next, exporting}) {
        layout->addWidget(part);
    }
    return makePanel(layout);
}

QWidget* TracePage::makeContent() {
    QWidget* upper = makePanel(makeColumn({new Overview(*timeline_), {timeline_, 1}}));
    upper->layout()->setSpacing(0);

    QSplitter* lower = makeSplitter("traceDetails", Qt::Horizontal, tabs_, framed(makeSliceDetails(*timeline_)), 73);
    QSplitter* halves = makeSplitter("traceAnalysis", Qt::Vertical, framed(upper), lower, 62);
    halves->setCollapsible(1, true);

    return makePanel(makeColumn({makeBar(), {halves, 1}}));
}

std::shared_ptr<const Trace> TracePage::trace() const {
    return timeline_->scene() != nullptr ? timeline_->scene()->trace : nullptr;
}

Range TracePage::range() const {
    return timeline_->scene()->range.value_or(trace()->span);
}

bool TracePage::settled() const {
    return !progress_->running() && !saving_->running() && !analysing_.running() && !measuring_.running() &&
           !improving_.running() && search_->settled();
}

void TracePage::open(const Path& file, const Path& baseline) {
    read(file, {}, baseline);
}

void TracePage::followFile(const Path& file) {
    if (progress_->running()) {
        watch_.watch(file, {}); // So that the change is told again.
    } else {
        read(file_, chosenUnit_, baseline_);
    }
}

void TracePage::read(const Path& file, const QString& unit, const Path& baseline) {
    progress_->start(
        tr("Opening %1…").arg(toQt(file.filename())),
        [file, unit = unitIfNamed(unit.toStdString())](const std::stop_token& stop,
                                                       const std::function<void(double)>& progress) {
            return std::make_shared<const Trace>(readTrace(file, {unit, progress, stop}));
        },
        [this, file, unit, baseline, before = FileWatch::stampOf(file)](const std::shared_ptr<const Trace>& trace) {
            showTrace(toQt(file.filename()), trace);
            chosenUnit_ = unit;
            awaitedBaseline_ = baseline;
            watch_.watch(file_ = file, before);
            unit_->setCurrentIndex(
                (static_cast<int>(Unit::Second) - static_cast<int>(trace->pajeUnit.value_or(Unit::Second))) / 3);
            unit_->setVisible(trace->pajeUnit.has_value());
            offered_->setVisible(!offered_->text().isEmpty());
            emit session_.opened(file);
            std::ranges::for_each(trace->warnings, [this](const Warning& warning) { emit warned(warning); });
        });
}

void TracePage::offer(const QString& title, const std::shared_ptr<const Trace>& trace) {
    offered_->setText(title);
    offered_->show();
    offered_->disconnect(this);
    connect(offered_, &QPushButton::clicked, this, [this, title, trace] { showTrace(title, trace); });
    if (file_.empty()) {
        showTrace(title, trace);
    }
}

void TracePage::showTrace(const QString& title, std::shared_ptr<const Trace> trace) {
    file_.clear();
    watch_.clear();
    baseline_.clear();
    awaitedBaseline_.clear();
    chosenUnit_.clear();
    analysis_.reset();
    measuring_.cancel();
    search_->clear();
    showPath_->setChecked(false);
    saveRange_->setEnabled(false);
    compare_->setEnabled(false);
    unit_->hide();
    unit_->setCurrentIndex(0);
    offered_->hide();
    const QString content =
        trace->sliceCount() == 0 && !trace->counters.empty()
            ? toQt(counted(trace->counters.size(), "counter"))
            : tr("%1 on %2")
                  .arg(toQt(counted(trace->sliceCount(), "slice")), toQt(counted(trace->trackCount(), "track")));
    summary_->setText(tr("%1: %2, over %3").arg(title, content, toQt(formatDuration(trace->span.length()))));
    views_->setCurrentIndex(1);
    tabs_->setTrace(trace);
    timeline_->setTrace(std::move(trace));
    timeline_->change([this](Scene& scene) { scene.showsArrows = showArrows_->isChecked(); });
    if (isVisible()) {
        timeline_->setFocus();
    }
    analyse();
    emit changed();
}

void TracePage::analyse() {
    analysing_.start(
        [shown = trace()](const std::stop_token& stop) {
            return std::make_shared<const Analysis>(trace::analyse(*shown, stop));
        },
        [this](const std::shared_ptr<const Analysis>& analysis) {
            analysis_ = analysis;
            tabs_->setAnalysis(analysis);
            compare_->setEnabled(true);
            highlightPath();
            if (!awaitedBaseline_.empty()) {
                compareWith(std::exchange(awaitedBaseline_, {}));
            }
        },
        [this](const Error& error) { emit failed(error); });
}

void TracePage::highlightPath() {
    timeline_->change([this](Scene& scene) {
        scene.path = analysis_ && showPath_->isChecked()
                         ? std::shared_ptr<const CriticalPath>(analysis_, &analysis_->path)
                         : nullptr;
    });
}

void TracePage::measureRange() {
    const std::optional<Range> range = timeline_->scene()->range;
    saveRange_->setEnabled(range.has_value());
    measuring_.cancel();
    if (!range) {
        return tabs_->setRange(range);
    }
    if (!showingEvidence_) {
        tabs_->showRange();
    }
    measuring_.start(
        [shown = trace(), range](const std::stop_token& stop) { return statisticsOf(*shown, *range, stop); },
        [this, range](std::vector<NameStatistics> names) { tabs_->setRange(range, std::move(names)); },
        [this](const Error& error) { emit failed(error); });
}

void TracePage::showEvidence(const Evidence& evidence) {
    const QScopedValueRollback keepTab(showingEvidence_, true);
    if (evidence.track != none && !timeline_->scene()->rows.passesFilter(evidence.track)) {
        search_->clearFilter();
    }
    timeline_->showEvidence(evidence);
}

void TracePage::askToCompare() {
    const QString file = askFileToOpen(this, tr("Choose the Baseline"), toQt(file_.parent_path()),
                                       {tr("Traces (*.json *.paje *.trace *.sqlite *.gz)"), tr("All files (*)")});
    if (!file.isEmpty()) {
        compareWith(toPath(file));
    }
}

void TracePage::compareWith(const Path& baseline) {
    progress_->start(
        tr("Comparing with %1…").arg(toQt(baseline.filename())),
        [baseline, after = analysis_, unit = unitIfNamed(chosenUnit_.toStdString())](
            const std::stop_token& stop, const std::function<void(double)>& progress) {
            expectKind(baseline, {FileKind::Trace});
            const Trace before = readTrace(baseline, {unit, progress, stop});
            return std::pair(compare(trace::analyse(before, stop), *after), before.warnings);
        },
        [this, baseline, after = analysis_](const std::pair<Comparison, std::vector<Warning>>& outcome) {
            if (after == analysis_) {
                baseline_ = baseline;
                emit said(tr("%1 is the baseline.").arg(toQt(baseline.filename())));
                tabs_->showComparison(toQt(outcome.first.sentence()), comparisonTable(*trace(), outcome.first));
                std::ranges::for_each(outcome.second, [this](const Warning& warning) { emit warned(warning); });
            }
        });
}

void TracePage::askToSave(bool onlyRange) {
    const QString file =
        askWhereToSaveTrace(this, nameBeside(file_.empty() ? "run" : file_, onlyRange ? "-range" : "-export"));
    if (file.isEmpty()) {
        return;
    }
    saving_->start(
        tr("Writing %1…").arg(file),
        [file, shown = trace(),
         range = onlyRange ? timeline_->scene()->range : std::nullopt](const std::stop_token& stop, const auto&) {
            if (range) {
                saveTrace(crop(*shown, *range, stop), toPath(file), stop);
            } else {
                saveTrace(*shown, toPath(file), stop);
            }
            return tr("Wrote %1.").arg(file);
        },
        [this](const QString& news) { emit said(news); });
}

} // namespace tutti

#include "gui/trace/trace_page.h"

#include "core/text.h"
#include "gui/shell/session.h"
#include "gui/trace/analysis_tabs.h"
#include "gui/trace/baseline_view.h"
#include "gui/trace/place_history.h"
#include "gui/trace/search_bar.h"
#include "gui/trace/slice_details.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/progress_strip.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

QString summaryOf(const QString& title, const trace::Trace& trace) {
    const std::string holders =
        trace.ranks.empty() ? counted(trace.trackCount(), "track") : counted(trace.ranks.size(), "rank");
    const QString content =
        trace.sliceCount() == 0 && !trace.counters.empty()
            ? toQt(counted(trace.counters.size(), "counter"))
            : QObject::tr("%1 on %2").arg(toQt(counted(trace.sliceCount(), "slice")), toQt(holders));
    return QObject::tr("%1: %2, over %3").arg(title, content, toQt(formatDuration(trace.span.length())));
}

} // namespace

TracePage::TracePage(Session& session)
    : Page(session, {.name = "trace",
                     .title = tr("Trace"),
                     .help = "trace-page.md",
                     .wantsWholeWidth = true,
                     .opens = FileKind::Trace}),
      watch_([this](const Path& file) { followFile(file); }), views_(new QStackedWidget), progress_(new ProgressStrip),
      saving_(new ProgressStrip), timeline_(new Timeline), baseline_(new BaselineView(*timeline_)),
      history_(new PlaceHistory(*timeline_, *this)), search_(new SearchBar(*timeline_)), details_(new SliceDetails) {
    makeActions();
    views_->addWidget(makeInvitation());
    views_->addWidget(makeContent());
    setLayout(makeColumn({progress_, saving_, {views_, 1}}));

    connectSession();
    connectAnalysis();
    connectTimelines();
    connect(progress_, &ProgressStrip::failed, &session, &Session::openFailed);
    connect(saving_, &ProgressStrip::failed, this, &TracePage::failed);
}

void TracePage::connectAnalysis() {
    for (const auto& [timeline, analysis] :
         {std::pair(timeline_, &analysis_), {&baseline_->timeline(), &baselineAnalysis_}}) {
        details_->follow(*timeline, *analysis);
        connect(analysis, &AnalysisJob::failed, this, &TracePage::failed);
        connect(timeline, &Timeline::rangeChanged, analysis,
                [from = timeline, to = analysis] { to->setRange(from->scene()->range); });
    }
    connect(&analysis_, &AnalysisJob::explanationChanged, this, &TracePage::highlightPath);
    connect(tabs_, &AnalysisTabs::evidenceChosen, this,
            [this](const trace::Evidence& evidence) { showEvidence(evidence, true); });
    connect(tabs_, &AnalysisTabs::pathTabChosen, this, [this] { showPath_->setChecked(true); });
    connect(tabs_, &AnalysisTabs::failed, this, &TracePage::failed);
    connect(details_, &SliceDetails::instancesWanted, this, &TracePage::listInstances);
    connect(details_, &SliceDetails::said, this, &TracePage::said);
    connect(details_, &SliceDetails::linkFollowed, this, [this](Timeline* timeline, const trace::Evidence& evidence) {
        if (timeline == timeline_) {
            showEvidence(evidence, false);
        } else {
            timeline->showEvidence(evidence, false);
        }
    });
}

void TracePage::connectTimelines() {
    for (Timeline* timeline : {timeline_, &baseline_->timeline()}) {
        QAction* list = timeline->addAction(tr("List &Instances"), Qt::Key_I, this, [this, timeline] {
            if (const Scene* scene = timeline->scene(); scene != nullptr && scene->selected) {
                listInstances(scene->trace.get(), scene->selected);
            }
        });
        list->setShortcutContext(Qt::WidgetShortcut);
        connect(timeline, &Timeline::menuOpening, this, [list](QMenu* menu, trace::SliceRef slice) {
            if (slice) {
                menu->insertAction(menu->actions().constFirst(), list);
            }
        });
    }
    connect(timeline_, &Timeline::menuOpening, this, [this](QMenu* menu) { menu->addActions({saveRange_, capture_}); });
    connect(timeline_, &Timeline::selectionChanged, this,
            [this] { emit session_.sliceChosen(trace().get(), timeline_->scene()->selected); });
    connect(timeline_, &Timeline::rangeChanged, this,
            [this] { saveRange_->setEnabled(timeline_->scene()->range.has_value()); });
    connect(&baseline_->timeline(), &Timeline::aboutToJump, history_, &PlaceHistory::remember);
    connect(baseline_, &BaselineView::closeWanted, this, [this] { showBaseline({}); });
}

std::shared_ptr<const trace::Trace> TracePage::trace() const {
    return timeline_->scene() != nullptr ? timeline_->scene()->trace : nullptr;
}

bool TracePage::settled() const {
    return !progress_->running() && !saving_->running() && !analysis_.running() && !baselineAnalysis_.running() &&
           !improving_.running() && search_->settled() && tabs_->settled();
}

void TracePage::showTrace(const QString& title, const std::shared_ptr<const TraceOutline>& outline) {
    showBaseline({});
    paths_.clear();
    watch_.clear();
    chosenUnit_.clear();
    search_->clear();
    history_->clear();
    showPath_->setChecked(false);
    saveRange_->setEnabled(false);
    unit_->hide();
    unit_->setCurrentIndex(0);
    offered_->hide();
    bandKey_->setVisible(!outline->trace->ranks.empty());
    summary_->setText(summaryOf(title, *outline->trace));
    timeline_->clear(); // The analysis lets go of the last trace in the background, so it must be the last to hold it.
    analysis_.setTrace(outline);
    timeline_->setOutline(outline);
    timeline_->change([this](Scene& scene) { scene.showsArrows = showArrows_->isChecked(); });
    views_->setCurrentIndex(1);
    if (isVisible()) {
        timeline_->setFocus();
    }
    emit changed();
}

void TracePage::showBaseline(const TraceFiles& baseline) {
    baselinePaths_ = baseline.paths;
    if (!baseline.outline) {
        baseline_->setTrace({}, nullptr);
        return baselineAnalysis_.setTrace(nullptr);
    }
    const QString title = titleOf(baseline.paths);
    baselineAnalysis_.setTrace(baseline.outline);
    baseline_->setTrace(tr("Baseline %1").arg(summaryOf(title, *baseline.outline->trace)), baseline.outline);
    tabs_->showComparison();
    emit said(tr("%1 is the baseline.").arg(title));
    for (const Warning& warning : baseline.outline->trace->warnings) {
        emit warned(warning);
    }
}

void TracePage::highlightPath() {
    const std::shared_ptr<const trace::Analysis> analysis = analysis_.analysis(AnalysisJob::Stage::Explained);
    timeline_->change([&](Scene& scene) {
        scene.path = analysis && showPath_->isChecked()
                         ? std::shared_ptr<const trace::CriticalPath>(analysis, &analysis->path)
                         : nullptr;
    });
}

void TracePage::showEvidence(const trace::Evidence& evidence, bool zoom) {
    if (evidence.track != trace::none && !timeline_->scene()->rows.passesFilter(evidence.track)) {
        search_->clearFilter();
    }
    timeline_->showEvidence(evidence, zoom);
}

void TracePage::listInstances(const trace::Trace* of, trace::SliceRef slice) {
    const trace::Family& wanted = of->families[of->labelOf(slice).family];
    const std::vector<trace::Family>& families = analysis_.outline()->trace->families;
    const auto found = std::ranges::find_if(families, [&](const trace::Family& family) {
        return family.kind == wanted.kind && family.name == wanted.name;
    });
    if (found == families.end()) {
        emit said(tr("Only the baseline has slices of that name."));
    } else {
        tabs_->showInstances(found - families.begin());
    }
}

} // namespace tutti

#include "gui/tune/tune_page.h"

#include "core/text.h"
#include "gui/jobs/background.h"
#include "gui/program/capture_bar.h"
#include "gui/shell/session.h"
#include "gui/tune/details_pane.h"
#include "gui/tune/options_bar.h"
#include "gui/tune/replay_pane.h"
#include "gui/tune/strategies_pane.h"
#include "gui/tune/summary_panel.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "plots/convergence_plot.h"
#include "plots/qt_text.h"
#include "store/result_reader.h"

#include <utility>

namespace tutti {
namespace {

QTableView* makeTable(ResultModel& model) {
    auto* table = new QTableView;
    table->setObjectName("sweepResults");
    table->setAccessibleName(QObject::tr("Results"));
    table->setModel(&model);
    makeRowList(*table);
    table->sortByColumn(ResultModel::TimeColumn, Qt::AscendingOrder);
    table->setSortingEnabled(true);
    return table;
}

/// What can change a headline while the results stay the same.
Json headlineTermsOf(const Experiment& experiment) {
    return {experiment.search.startedAt, experiment.roofline ? toJson(*experiment.roofline) : Json(),
            experiment.earlier ? toJson(*experiment.earlier) : Json()};
}

/// It looks only at the later results, so that a long backlog does not cost ever more for each batch.
Summary extended(Summary summary, std::span<const Result> later) {
    const Summary rest = Summary::of(summary.experiment, later);
    std::vector<Result> rivals;
    for (const std::optional<Result>& best : {summary.best, rest.best}) {
        if (best) {
            rivals.push_back(*best);
        }
    }
    summary.best = Summary::of(summary.experiment, rivals).best;
    if (!summary.defaultResult) {
        summary.defaultResult = rest.defaultResult;
    }
    summary.counts.add(rest.counts);
    summary.outsideSpace += rest.outsideSpace;
    return summary;
}

} // namespace

TunePage::TunePage(Session& session)
    : Page(session,
           {.name = "tune", .title = tr("Tune"), .help = "tuning.md#in-the-window", .policies = PolicyKind::Strategy}),
      project_(session.workspace().project), captured_(new CaptureBar(session)),
      options_(new OptionsBar(session.policies)), experiments_(new ElidedComboBox), views_(new QStackedWidget),
      open_(makeActionButton(session.open)), run_(makeActionButton(session.controls->runAction())),
      empty_(new Invitation({}, {}, {open_, run_})), summaryPanel_(new SummaryPanel), plot_(new ConvergencePlot),
      table_(makeTable(model_)), details_(new DetailsPane),
      strategies_(new StrategiesPane(session.library, session.policies)),
      replay_(new ReplayPane(session.library, session.policies)), tabs_(new QTabWidget) {
    setAcceptDrops(true);
    menuActions.emplace(Menu::Run, captured_->confirmAction());
    feed_.setWatched(false);
    experiments_->setAccessibleName(tr("Results shown"));
    experiments_->setToolTip(tr("The kernel, device and size whose results are shown"));
    experiments_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    experiments_->setMinimumContentsLength(16);
    QHBoxLayout* top = makeRow({{experiments_, 1}, {options_, 1}});
    top->setSpacing(16);
    views_->addWidget(empty_);
    views_->addWidget(makeResultsView());
    QWidget* sweep = makePanel(makeColumn({captured_, top, {views_, 1}}), {0, 6, 0, 0});
    tabs_->setObjectName("tuneViews");
    tabs_->setDocumentMode(true);
    tabs_->addTab(sweep, tr("Sweep"));
    tabs_->addTab(strategies_, tr("Compare Strategies"));
    tabs_->addTab(replay_, tr("Replay"));
    fillWith(*this, makeColumn({tabs_}), {9, 3, 9, 9});

    connect(&feed_, &ResultFeed::updated, this, &TunePage::apply);
    connect(strategies_, &StudyPane::failed, this, &TunePage::failed);
    connect(replay_, &StudyPane::failed, this, &TunePage::failed);
    connect(&feed_, &ResultFeed::failed, this, &TunePage::failed);
    connect(&feed_, &ResultFeed::caughtUp, this, [this] {
        showState();
        if (std::exchange(wantsWinner_, false)) {
            selectWinner();
        }
    });
    connect(experiments_, &QComboBox::textActivated, this, [this](const QString& title) {
        wantsWinner_ = !sweeping_;
        feed_.follow(title.toStdString());
    });
    connect(summaryPanel_, &SummaryPanel::winnerWanted, this, &TunePage::selectWinner);
    connect(summaryPanel_, &SummaryPanel::explanationWanted, &session, &Session::explanationWanted);
    connect(summaryPanel_, &SummaryPanel::flagsWanted, this, &TunePage::copyWinnersFlags);
    connect(summaryPanel_, &SummaryPanel::keepingWanted, session.project->keepOutputs, &QAction::trigger);
    connect(plot_, &ConvergencePlot::picked, this, &TunePage::select);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &TunePage::followSelection);
    connect(details_, &DetailsPane::errorsChosen, &session, &Session::compilerErrorsChosen);
    connectSession();
    showState();
}

QWidget* TunePage::makeResultsView() {
    QSplitter* upper = makeSplitter("sweepDetails", Qt::Horizontal, framed(plot_), details_, 68);
    QSplitter* both = makeSplitter("sweepTable", Qt::Vertical, upper, framed(table_), 58);
    return makePanel(makeColumn({summaryPanel_, {both, 1}}));
}

bool TunePage::settled() const {
    return (feed_.isCaughtUp() || feed_.isWaiting()) && !details_->loading() && strategies_->settled() &&
           replay_->settled() && captured_->settled();
}

void TunePage::assign(const ChosenPolicy& policy, bool /*toTask*/) {
    if (strategies_->isVisible()) {
        strategies_->add(policy.text);
    } else if (replay_->isVisible()) {
        replay_->setStrategy(policy.text);
    } else {
        options_->setStrategy(policy.text);
    }
}

void TunePage::dragEnterEvent(QDragEnterEvent* event) {
    const std::optional<ChosenPolicy> policy = ChosenPolicy::in(*event->mimeData());
    event->setAccepted(policy && policy->kind == PolicyKind::Strategy);
}

void TunePage::dropEvent(QDropEvent* event) {
    assign(ChosenPolicy::in(*event->mimeData()).value(), false);
}

void TunePage::apply(ResultUpdate& update) {
    listExperiments(update);
    reading_ = update.more;
    const Experiment followed = update.followed.value_or(Experiment());
    if (!update.restarts && update.results.empty() &&
        headlineTermsOf(followed) == headlineTermsOf(model_.experiment())) {
        return;
    }
    const bool hadResults = hasResults() && !update.restarts;
    const bool sameSweep = hadResults && followed.search.startedAt == model_.experiment().search.startedAt;
    const std::size_t known = model_.results().size();
    if (update.restarts) {
        model_.reset(followed);
    } else {
        model_.updateExperiment(followed);
    }
    const int columns = model_.columnCount();
    const int objective = model_.objectiveColumn();
    const bool appended = model_.merge(std::move(update.results));
    if (model_.objectiveColumn() != objective ||
        table_->horizontalHeader()->sortIndicatorSection() >= model_.columnCount()) {
        const bool highest =
            model_.objectiveColumn() != ResultModel::TimeColumn && followed.search.goal.objectives.front().highest;
        table_->sortByColumn(model_.objectiveColumn(), highest ? Qt::DescendingOrder : Qt::AscendingOrder);
    }
    const std::int64_t oldBest = summary_.best ? summary_.best->id : 0;
    summary_ = sameSweep && appended && update.more ? extended(summary_, model_.results().subspan(known))
                                                    : Summary::of(followed, model_.results());
    plot_->setResults(model_.results(), summary_);
    if (!hadResults) {
        detailed_ = {};
    }
    if (!hadResults || model_.columnCount() != columns) {
        fitColumns();
    }
    table_->setColumnHidden(ResultModel::RateColumn, followed.flops == 0 && followed.bytes == 0);
    for (int column = ResultModel::RegistersColumn; column < ResultModel::FirstParameterColumn; ++column) {
        table_->setColumnHidden(column, !summary_.best || !summary_.best->resources.registers);
    }
    // The selection stays with the best result, until the user moves it.
    if (summary_.best && (detailed_.first == 0 || (detailed_.first == oldBest && summary_.best->id != oldBest))) {
        selectWinner();
    }
    followSelection();
    showState();
    shareResults();
}

void TunePage::listExperiments(const ResultUpdate& update) {
    QStringList titles;
    for (const Experiment& experiment : update.experiments) {
        titles.append(toQt(experiment.title()));
    }
    titles.sort();
    bool same = titles.size() == experiments_->count();
    for (int i = 0; same && i < titles.size(); ++i) {
        same = titles[i] == experiments_->itemText(i);
    }
    if (!same) {
        experiments_->clear();
        experiments_->addItems(titles);
    }
    if (update.followed && !experiments_->view()->isVisible()) {
        experiments_->setCurrentText(toQt(update.followed->title()));
    }
}

/// Wide enough for what is there, and for what may yet come.
void TunePage::fitColumns() {
    const QStringList widest{"000000", tr("runtime error, default"), "000.0 ms", "±00.0%", "000,000"};
    table_->horizontalHeader()->setResizeContentsPrecision(50);
    table_->resizeColumnsToContents();
    // The metrics matter most, and then the parameters, so they come before the resources.
    QHeaderView& header = *table_->horizontalHeader();
    int place = ResultModel::RegistersColumn;
    for (const auto& [first, end] : {std::pair(model_.firstMetricColumn(), header.count()),
                                     {ResultModel::FirstParameterColumn, model_.firstMetricColumn()}}) {
        for (int column = first; column < end; ++column) {
            header.moveSection(header.visualIndex(column), place++);
        }
    }
    for (int column = 0; column < widest.size(); ++column) {
        table_->setColumnWidth(
            column, std::max(table_->columnWidth(column), fontMetrics().horizontalAdvance(widest[column]) + 12));
    }
}

void TunePage::showState() {
    session_.project->showState(hasResults(), !session_.idle());
    options_->setVisible(project_.has_value());
    options_->setEnabled(!sweeping_);
    experiments_->setVisible(hasResults());
    views_->setCurrentIndex(hasResults() ? 1 : 0);
    shareChange();
    if (hasResults()) {
        summaryPanel_->setSummary(summary_, sweeping_ || reading_);
        return;
    }
    open_->setVisible(!project_);
    run_->setVisible(project_ && !sweeping_);
    if (!project_) {
        empty_->setText(tr("No results to show"), {tr("Open a project, or choose an example on the Welcome page.")});
    } else if (sweeping_) {
        empty_->setText(toQt(project_->name), {tr("Compiling the reference and the first variants…")});
    } else {
        empty_->setText(
            toQt(project_->name),
            {toQt(project_->description), project_->recorded.empty()
                                              ? tr("There are no results yet. Choose a device, then press Run.")
                                              : tr("Its recorded results are on the Results page. To add your own, "
                                                   "choose a device and press Run.")});
    }
}

void TunePage::select(std::size_t index) {
    const QModelIndex cell = model_.index(model_.rowOf(index), 0);
    table_->setCurrentIndex(cell);
    table_->scrollTo(cell);
}

void TunePage::selectWinner() {
    if (hasResults()) { // With no winner, the first failure's log is the next thing to read.
        select(summary_.best ? model_.indexOfId(summary_.best->id).value() : 0);
    }
}

void TunePage::copyWinnersFlags() {
    inBackground(
        this,
        [database = feed_.database(), summary = summary_] {
            return shellLine(ResultReader(database).details(summary.experiment, summary.best.value().id).variant.flags);
        },
        [](const std::string& flags) { QApplication::clipboard()->setText(toQt(flags)); },
        [this](const Error& error) { emit failed(error); });
}

void TunePage::followSelection() {
    const QItemSelection selection = table_->selectionModel()->selection();
    if (selection.isEmpty()) {
        detailed_ = {};
        plot_->setSelected(std::nullopt);
        details_->showNothing();
        return;
    }
    const std::size_t index = model_.indexAt(selection.first().top());
    const Result& result = model_.results()[index];
    plot_->setSelected(index);
    if (const std::pair shown(result.id, result.timing.samples); std::exchange(detailed_, shown) != shown) {
        details_->showResult(feed_.database(), model_.experiment(), result.id, index + 1);
    }
}

} // namespace tutti

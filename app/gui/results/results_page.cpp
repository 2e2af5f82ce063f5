#include "gui/results/results_page.h"

#include "core/lists.h"
#include "core/text.h"
#include "gui/results/choices.h"
#include "gui/results/file_bar.h"
#include "gui/results/panes.h"
#include "gui/results/variant_diff_dialog.h"
#include "gui/shell/session.h"
#include "gui/widgets/invitation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

ResultsPage::ResultsPage(Session& session)
    : Page(session, {.name = "results",
                     .title = tr("Results"),
                     .help = "results.md#the-results-page",
                     .wantsWholeWidth = true,
                     .opens = FileKind::Results}),
      library_(session.library), add_(new QAction(tr("&Add Results…"), this)),
      objective_(new ObjectiveBox("objective")), filter_(new QLineEdit), winner_(new ElidedLabel),
      limit_(new ElidedLabel), selected_(new ElidedLabel(TextStyle::Muted)),
      compare_(
          makeButton("compareWithWinner", tr("Co&mpare…"),
                     tr("Set the winner beside the chosen variant, or else the default, with their machine code"))),
      clear_(makeButton("clearSelection", tr("&Clear Selection"))), layers_(new QStackedWidget) {
    layers_->addWidget(
        new Invitation(tr("No results to explain"),
                       {tr("Run a sweep, or open results from Tutti, Kernel Tuner or KTT, a T4 file or a CSV."),
                        tr("The N-body example on the Welcome page has results from a GPU.")},
                       {makeActionButton(add_, tr("Add Results…"))}));
    layers_->addWidget(makeViews());
    setLayout(makeColumn({new FileBar(library_), {layers_, 1}}));

    library_.addViewer(this);
    connect(&library_, &ResultLibrary::changed, this, &ResultsPage::followLibrary);
    connect(add_, &QAction::triggered, this, &ResultsPage::askToAdd);
    connect(objective_, &QComboBox::activated, this, &ResultsPage::rank);
    connect(filter_, &QLineEdit::textEdited, this, [this] {
        if (view_) {
            select(view_->ranking, view_->brushes);
        }
    });
    connect(clear_, &QPushButton::clicked, this, [this] {
        filter_->clear();
        select(view_->ranking, {});
        pick({});
    });
}

QLayout* ResultsPage::makeTopRow() {
    filter_->setObjectName("resultFilter");
    filter_->setPlaceholderText(tr("such as registers < 64, tile = 2|4"));
    filter_->setToolTip(tr("Limits on any parameter, any measured column or the status, parted by commas"));
    filter_->setClearButtonEnabled(true);
    auto* row = new QHBoxLayout;
    row->addWidget(makeSetBox(library_), 4);
    addLabelled(*row, tr("&Objective"), objective_, 1);
    addLabelled(*row, tr("F&ilter"), filter_, 3);
    row->addWidget(makeFilesButton());
    return row;
}

QWidget* ResultsPage::makeViews() {
    const auto add = [this](ResultsPane* pane) {
        connect(pane, &ResultsPane::brushed, this,
                [this](const std::vector<Brush>& brushes) { select(view_->ranking, brushes); });
        connect(pane, &ResultsPane::picked, this, &ResultsPage::pick);
        return panes_.emplace_back(pane);
    };
    auto* tabs = new QTabWidget;
    tabs->setObjectName("resultViews");
    tabs->addTab(add(makeWhyPane(session_)), tr("Why It Wins"));
    tabs->addTab(add(makeRooflinePane()), tr("Roofline"));
    tabs->addTab(add(makeHistoryPane(session_)), tr("History"));
    tabs->addTab(add(makeImportancePane()), tr("Importance"));
    tabs->addTab(add(makeEffectsPane()), tr("Effects"));
    tabs->addTab(add(makeMapPane()), tr("Heat Map"));
    tabs->addTab(add(makeDistributionPane()), tr("Distribution"));
    tabs->addTab(add(makeFailuresPane()), tr("Failures"));
    tabs->addTab(add(makeParetoPane()), tr("Pareto Front"));
    tabs->addTab(add(makeDevicesPane(library_)), tr("Devices"));
    QSplitter* lower = makeSplitter("resultRows", Qt::Horizontal, tabs, framed(add(makeRowsPane())), 68);
    QSplitter* both = makeSplitter("resultAxes", Qt::Vertical, framed(add(makeParallelPane())), lower, 43);
    connect(&session_, &Session::explanationWanted, this, [this, tabs] {
        tabs->setCurrentIndex(0);
        emit wanted();
    });

    connect(compare_, &QPushButton::clicked, this, &ResultsPage::compareVariants);
    limit_->setObjectName("selectionLimit");
    winner_->setObjectName("selectionWinner");
    selected_->setObjectName("selectionSummary");
    QPushButton* copy =
        makeButton("copyConfiguration", tr("Co&py"),
                   tr("Copy this configuration, as NAME=VALUE words that the Tune page and the command line take"));
    connect(copy, &QPushButton::clicked, this, [this] {
        if (const std::optional<Rank> rank = picked_ ? picked_ : view_ ? view_->winner : std::nullopt) {
            QApplication::clipboard()->setText(toQt(toText(view_->set().configuration(view_->ranking->rows[*rank]))));
            emit said(tr("Copied the configuration."));
        }
    });
    auto* facts = new QGridLayout;
    facts->setVerticalSpacing(2);
    facts->setColumnStretch(0, 1);
    facts->addWidget(winner_, 0, 0, 1, 4);
    facts->addWidget(limit_, 1, 0, 1, 4);
    facts->addWidget(selected_, 2, 0);
    facts->addWidget(compare_, 2, 1);
    facts->addWidget(copy, 2, 2);
    facts->addWidget(clear_, 2, 3);

    return makePanel(makeColumn({makeTopRow(), facts, {both, 1}}));
}

bool ResultsPage::settled() const {
    return !ranking_.running() && writing_ == 0 && std::ranges::all_of(panes_, &ResultsPane::settled);
}

void ResultsPage::showEvent(QShowEvent* /*event*/) {
    followLibrary();
}

void ResultsPage::followLibrary() {
    if (!isVisible() || library_.current() == set_) {
        return;
    }
    const SharedResults before = std::exchange(set_, library_.current());
    if (!set_) {
        ranking_.cancel();
        view_.reset();
        std::ranges::for_each(panes_, [](ResultsPane* pane) { pane->setView({}); });
        layers_->setCurrentIndex(0);
        emit changed();
        return;
    }
    // The user's objective and filter stay for as long as the sets are alike.
    const Goal own = set_->applicable(set_->goal);
    const bool alike =
        std::exchange(ownGoal_, own) == own && before && before->table.parameters() == set_->table.parameters();
    const std::optional<Objective> chosen = objective_->objective();
    std::vector<std::string> metrics = listOf(set_->metrics, &MetricColumn::name);
    objective_->offer(metrics);
    if (!alike || !objective_->setObjective(chosen)) {
        // Results with no times are ranked by what they have.
        objective_->setObjective(set_->best(own) || metrics.size() < 2 || !own.isPlain() ? own.objectives.front()
                                                                                         : Objective{metrics[1]});
    }
    if (!alike) {
        const std::vector<std::string> limits = listOf(own.limits, &Limit::text);
        filter_->setText(toQt(join(limits, ", ")));
    }
    rank();
}

void ResultsPage::rank() {
    ranking_.start([set = set_, objective = objective_->objective().value()](
                       const std::stop_token&) { return std::make_shared<const Ranking>(set, objective); },
                   [this](const std::shared_ptr<const Ranking>& ranking) {
                       const SharedView before = view_;
                       const std::optional<Rank> chosen = picked_;
                       pick({});
                       select(ranking, before ? before->brushesFor(*ranking) : std::vector<Brush>());
                       if (chosen && before->set().table.parameters() == ranking->set->table.parameters()) {
                           const std::optional<Row> row = ranking->set->table.find(
                               before->set().table.configuration(before->ranking->rows[*chosen]));
                           pick(row ? std::optional(ranking->ranks[*row]) : std::nullopt);
                       }
                       layers_->setCurrentIndex(1);
                       emit changed();
                   },
                   [this](const Error& error) { emit failed(error); });
}

void ResultsPage::select(const std::shared_ptr<const Ranking>& ranking, const std::vector<Brush>& brushes) {
    // While the filter is half typed, the last one that made sense stands.
    std::vector<Limit> limits = view_ && view_->ranking == ranking ? view_->limits : std::vector<Limit>();
    filterError_.clear();
    try {
        const std::string text = trimmed(filter_->text().toStdString());
        limits = text.empty() ? std::vector<Limit>() : ranking->set->resolved(Goal::parse({}, {text})).limits;
    } catch (const Error& error) {
        filterError_ = toQt(error.cause());
    }
    view_ = std::make_shared<ResultView>(ranking, std::move(limits), brushes);
    std::ranges::for_each(panes_, [this](ResultsPane* pane) { pane->setView(view_); });
    showSelection();
}

void ResultsPage::pick(std::optional<Rank> rank) {
    if (std::exchange(picked_, rank) != rank) {
        std::ranges::for_each(panes_, [rank](ResultsPane* pane) { pane->setPicked(rank); });
        showSelection();
    }
}

void ResultsPage::compareVariants() {
    const auto valuesAt = [this](Rank rank) { return view_->set().configuration(view_->ranking->rows[rank]); };
    const Rank winner = view_->winner.value();
    const Rank other = picked_ && picked_ != winner ? *picked_ : view_->baseline.value_or(winner);
    showVariantDiff(session_, *view_->set().experiment, {valuesAt(winner), valuesAt(other)}, this);
}

void ResultsPage::showLimit(std::optional<Rank> rank) {
    const ResultSet& set = view_->set();
    QStringList sentences;
    if (rank && set.experiment) {
        const Row row = view_->ranking->rows[*rank];
        for (const Fact& fact : limitFacts(*set.experiment, set.shareOfLimit(row), set.changeSinceEarlierRun(row))) {
            sentences.append(toQt(fact.name + ": " + fact.value + "."));
            sentences.back()[0] = sentences.back()[0].toUpper();
        }
    }
    limit_->setText(sentences.join("  "));
    limit_->setVisible(set.experiment && (set.experiment->roofline || set.experiment->earlier));
}

void ResultsPage::showSelection() {
    if (!view_) {
        return;
    }
    const Ranking& ranking = *view_->ranking;
    const bool all = view_->selection.size() == ranking.rows.size();
    const std::optional<Rank> shown = picked_ ? picked_ : view_->winner;
    const QString role = picked_ ? tr("Chosen") : all ? tr("Winner") : tr("Winner of the selection");
    const std::optional<Verification> verification =
        shown && *shown < ranking.firstFailure ? view_->set().verificationOf(ranking.rows[*shown]) : std::nullopt;
    const QString heading = verification ? tr("%1 (%2)").arg(role, toQt(verification->describe())) : role;
    winner_->setText(shown ? tr("%1: %2").arg(heading, toQt(view_->describe(*shown)).replace('\n', ".  "))
                           : tr("No selected result worked, so there is no winner."));
    showLimit(shown);
    compare_->setVisible(view_->winner && belongsToProject(view_->set(), session_));
    const auto failures = static_cast<std::size_t>(view_->selection.end() -
                                                   std::ranges::lower_bound(view_->selection, ranking.firstFailure));
    const QString count = toQt((all ? "" : withThousands(view_->selection.size()) + " of ") +
                               counted(ranking.rows.size(), "result") + ", " + withThousands(failures) + " failed");
    selected_->setText(!filterError_.isEmpty() ? tr("The filter is not applied: %1").arg(filterError_)
                       : view_->brushes.empty()
                           ? tr("%1. Drag along an axis, or click a value in any view, to select.").arg(count)
                           : tr("%1: %2").arg(count, toQt(ranking.describe(view_->brushes))));
    clear_->setEnabled(picked_ || !view_->brushes.empty() || !filter_->text().isEmpty());
}

} // namespace tutti

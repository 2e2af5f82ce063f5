// The views of how the results came out.
#include "core/lists.h"
#include "gui/results/choices.h"
#include "gui/results/panes.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "plots/qt_text.h"
#include "plots/results/distribution_plot.h"
#include "plots/results/pareto_plot.h"
#include "plots/results/portability_plot.h"
#include "plots/results/result_map_plot.h"

#include <QtWidgets>
#include <numeric>

namespace tutti {
namespace {

/// A line of text or choices, over a row with the plot.
void arrange(QWidget& body, QLayout* top, QLayout* below) {
    fillWith(body, makeColumn({top, {below, 1}}), {8, 4, 4, 0});
    body.layout()->setSpacing(2);
}

QLayout* sentenceRow(QLabel* label) {
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return makeRow({label});
}

class DistributionPane : public ResultsPane {
public:
    DistributionPane() : plot_(new DistributionPlot(brusher())) {
        arrange(body(), new QHBoxLayout, makeRow({{plot_, 1}}));
    }

protected:
    void compute(const SharedView& view) override {
        if (view->ranking->values.empty()) {
            say(tr("No result worked."));
        } else {
            work([view] { return view; }, [this](const SharedView& same) { plot_->setView(same); });
        }
    }

private:
    DistributionPlot* plot_;
};

class FailuresPane : public ResultsPane {
public:
    FailuresPane() : plot_(new ResultMapPlot(brusher())) {
        arrange(body(), sentenceRow(sentence_), makeRow({{table_, 1}, {plot_, 1}}));
        table_->setWidestColumn(100); // The last takes what is left.
        table_->setToolTip(tr("Double-click a region to select it"));
        connect(table_, &QTableView::activated, this, [this](const QModelIndex& cell) {
            brusher()(view()->toggled(failures_.regions.at(cell.row()).bounds));
        });
    }

protected:
    void compute(const SharedView& view) override {
        if (view->selection.empty() || view->selection.back() < view->ranking->firstFailure) {
            say(view->ranking->firstFailure < view->ranking->rows.size() ? tr("Nothing in the selection failed.")
                                                                         : tr("Nothing failed."));
            return;
        }
        if (view->ranking->columns.size() < 2) {
            say(toQt(failuresOf(*view->ranking, view->selection).counts.describe()));
            return;
        }
        work(
            [view] {
                const Failures failures = failuresOf(*view->ranking, view->selection);
                return std::pair(failures, ResultMapPlot::Map::ofFailures(view, failures));
            },
            [this, view](auto found) {
                failures_ = std::move(found.first);
                sentence_->setText(toQt(describeFailures(failures_)));
                table_->setTable(failureTable(*view->ranking, failures_).withColumns({1, 2, 0}));
                table_->setVisible(!failures_.regions.empty());
                plot_->setMap(std::move(found.second));
            });
    }

private:
    Failures failures_;
    QLabel* sentence_ = makeLabel({});
    TableView* table_ = new TableView("failureRegions", tr("Regions that fail"));
    ResultMapPlot* plot_;
};

class ParetoPane : public ResultsPane {
public:
    ParetoPane() : plot_(new ParetoPlot(picker())) {
        auto* choices = new QHBoxLayout;
        addLabelled(*choices, tr("Against"), second_, 1);
        addLabelled(*choices, tr("and"), third_, 1);
        choices->addStretch(1);
        arrange(body(), choices, makeRow({{table_, 1}, {plot_, 3}}));
        for (QComboBox* box : {second_, third_}) {
            connect(box, &QComboBox::activated, this, [this] { recompute(); });
        }
        connect(table_, &QTableView::clicked, this,
                [this](const QModelIndex& cell) { picker()(plot_->front().ranks.at(cell.row())); });
    }

protected:
    void compute(const SharedView& view) override {
        const Ranking& ranking = *view->ranking;
        const std::vector<Objective> rivals = rivalObjectives(ranking);
        if (rivals.empty()) {
            say(tr("A front needs a second measured column that varies, such as error, registers or a metric of your "
                   "own."));
            return;
        }
        std::vector<std::string> names =
            listOf(std::span(ranking.columns).subspan(ranking.parameters), &BinnedColumn::name);
        std::erase(names, ranking.objective.column);
        if (std::exchange(names_, names) != names) {
            second_->offer(names);
            third_->offer(names, tr("nothing else"));
            second_->setObjective(rivals[0]);
            third_->setObjective(rivals.size() > 1 ? std::optional(rivals[1]) : std::nullopt);
        }
        std::vector<Objective> others{second_->objective().value()};
        if (third_->objective()) {
            others.push_back(*third_->objective());
        }
        work(
            [view, others] {
                constexpr std::size_t mostListed = 10'000;
                ParetoPlot::Front front = ParetoPlot::Front::of(view, others);
                front.ranks = sampleOf(front.ranks, mostListed);
                return std::pair(frontTable(*view->ranking, front.ranks, others), std::move(front));
            },
            [this](auto found) {
                std::vector<std::size_t> objectives(found.first.columns.size() - 1); // A click shows the configuration.
                std::iota(objectives.begin(), objectives.end(), 0);
                table_->setTable(found.first.withColumns(objectives));
                plot_->setFront(std::move(found.second));
            });
    }

    void showPicked(std::optional<Rank> rank) override {
        const Selection& ranks = plot_->front().ranks;
        const auto found = std::ranges::find(ranks, rank.value_or(UINT32_MAX));
        if (found == ranks.end()) {
            table_->clearSelection();
        } else {
            table_->selectRow(static_cast<int>(found - ranks.begin()));
        }
        plot_->setPicked(rank);
    }

private:
    std::vector<std::string> names_;
    ObjectiveBox* second_ = new ObjectiveBox("secondObjective");
    ObjectiveBox* third_ = new ObjectiveBox("thirdObjective");
    TableView* table_ = new TableView("front", tr("The Pareto front"));
    ParetoPlot* plot_;
};

class DevicesPane : public ResultsPane {
public:
    explicit DevicesPane(const ResultLibrary& library)
        : library_(library), plot_(new PortabilityPlot([this](Row row) {
              if (row < view()->ranking->ranks.size()) {
                  picker()(view()->ranking->ranks[row]);
              }
          })) {
        sentence_->setObjectName("mostPortable");
        arrange(body(), sentenceRow(sentence_), makeRow({{plot_, 1}}));
        connect(&library, &ResultLibrary::changed, this, [this] { recompute(); });
    }

protected:
    void compute(const SharedView& view) override {
        const SharedResults& own = view->ranking->set;
        std::vector<SharedResults> others = library_.sets(); // Among them may be a later reading of its own.
        std::erase_if(others,
                      [&](const SharedResults& set) { return set->file == own->file && set->subject == own->subject; });
        const std::vector<SharedResults> sets = comparableWith(own, others);
        if (sets.size() < 2) {
            say(tr("Tune this kernel on another device or at another size, or add a file of such results, to see them "
                   "side by side."));
            return;
        }
        work([view, sets] { return portabilityOf(sets, view->rows(), view->limits); },
             [this](Portability portability) {
                 sentence_->setText(toQt(describePortability(portability)));
                 plot_->setPortability(std::move(portability));
             });
    }

private:
    const ResultLibrary& library_;
    QLabel* sentence_ = makeLabel({});
    PortabilityPlot* plot_;
};

} // namespace

ResultsPane* makeDistributionPane() {
    return new DistributionPane;
}

ResultsPane* makeFailuresPane() {
    return new FailuresPane;
}

ResultsPane* makeParetoPane() {
    return new ParetoPane;
}

ResultsPane* makeDevicesPane(const ResultLibrary& library) {
    return new DevicesPane(library);
}

} // namespace tutti

// The views of what the parameters do.
#include "core/lists.h"
#include "gui/results/choices.h"
#include "gui/results/panes.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"
#include "plots/results/effects_plot.h"
#include "plots/results/importance_plot.h"
#include "plots/results/parallel_plot.h"
#include "plots/results/result_map_plot.h"
#include "store/analysis/tables.h"

#include <QtWidgets>

namespace tutti {
namespace {

class ParallelPane : public ResultsPane {
public:
    ParallelPane() : plot_(new ParallelPlot(brusher())) {
        auto* axes = new QToolButton;
        axes->setObjectName("axes");
        axes->setText(tr("Axes"));
        axes->setPopupMode(QToolButton::InstantPopup);
        axes->setMenu(new QMenu(axes));
        connect(axes->menu(), &QMenu::aboutToShow, this, [this, axes] { listAxes(*axes->menu()); });
        auto* layout = new QGridLayout(&body());
        layout->setContentsMargins({});
        layout->addWidget(plot_, 0, 0);
        layout->addWidget(axes, 0, 0, Qt::AlignBottom | Qt::AlignRight);
    }

protected:
    void compute(const SharedView& view) override {
        if (view->ranking->columns.size() < 2) {
            say(tr("It takes two columns that vary to draw this."));
            return;
        }
        work([view, columns = columnsOf(*view->ranking),
              last = plot_->lines()] { return ParallelPlot::Lines::of(view, columns, last); },
             [this](ParallelPlot::Lines lines) { plot_->setLines(std::move(lines)); });
    }
    void showPicked(std::optional<Rank> rank) override { plot_->setPicked(rank); }

private:
    std::vector<std::size_t> columnsOf(const Ranking& ranking) const {
        const std::vector<std::size_t> usual = ParallelPlot::usualColumns(ranking);
        std::vector<std::size_t> columns;
        for (std::size_t column = 0; column < ranking.columns.size(); ++column) {
            const auto choice = wanted_.find(ranking.columns[column].name);
            if (choice != wanted_.end() ? choice->second : contains(usual, column)) {
                columns.push_back(column);
            }
        }
        std::ranges::stable_partition(
            columns, [&](std::size_t column) { return ranking.columns[column].name != ranking.objective.column; });
        return columns;
    }

    void listAxes(QMenu& menu) {
        menu.clear();
        const Ranking& ranking = *view()->ranking;
        const std::vector<std::size_t> shown = columnsOf(ranking);
        for (std::size_t column = 0; column < ranking.columns.size(); ++column) {
            const std::string& name = ranking.columns[column].name;
            QAction* action = menu.addAction(toQt(name).replace('&', "&&"), this, [this, name](bool wanted) {
                wanted_[name] = wanted;
                recompute();
            });
            action->setCheckable(true);
            action->setChecked(contains(shown, column));
        }
    }

    ParallelPlot* plot_;
    std::map<std::string, bool> wanted_;
};

class ImportancePane : public ResultsPane {
public:
    ImportancePane() { fillWith(body(), makeColumn({plot_})); }

protected:
    void compute(const SharedView& view) override {
        if (view->ranking->scored(view->selection).size() < 2 || view->ranking->parameters == 0) {
            say(tr("It takes two results that worked to tell what matters."));
            return;
        }
        work([view] { return importanceOf(*view->ranking, view->selection); },
             [this, view](const std::vector<Influence>& found) { plot_->setInfluences(*view->ranking, found); });
    }

private:
    ImportancePlot* plot_ = new ImportancePlot;
};

class EffectsPane : public ResultsPane {
public:
    EffectsPane() : plot_(new EffectsPlot(brusher())) { fillWith(body(), makeColumn({plot_})); }

protected:
    void compute(const SharedView& view) override {
        if (view->ranking->parameters == 0 || view->ranking->values.empty()) {
            say(tr("It takes results that worked, and a parameter that varies, to show an effect."));
            return;
        }
        work([view] { return EffectsPlot::Effects::of(view); },
             [this](EffectsPlot::Effects effects) { plot_->setEffects(std::move(effects)); });
    }

private:
    EffectsPlot* plot_;
};

class HeatMapPane : public ResultsPane {
public:
    HeatMapPane() : plot_(new ResultMapPlot(brusher())) {
        measure_->setObjectName("mapMeasure");
        measure_->addItems({tr("best"), tr("median"), tr("failures")});
        auto* choices = new QHBoxLayout;
        addLabelled(*choices, tr("Across"), across_, 1);
        addLabelled(*choices, tr("Up"), up_, 1);
        addLabelled(*choices, tr("Colour"), measure_);
        for (QComboBox* box : std::initializer_list<QComboBox*>{across_, up_, measure_}) {
            connect(box, &QComboBox::activated, this, [this] { recompute(); });
        }
        fillWith(body(), makeColumn({choices, {plot_, 1}}), {6, 4, 6, 0});
        body().layout()->setSpacing(0);
    }

protected:
    void compute(const SharedView& view) override {
        if (view->ranking->columns.size() < 2) {
            say(tr("It takes two columns that vary to draw this."));
            return;
        }
        across_->offer(*view->ranking);
        up_->offer(*view->ranking);
        work(
            [view, across = across_->column(), up = up_->column(),
             measure = static_cast<ResultMapPlot::Measure>(measure_->currentIndex())] {
                const auto [x, y] = across && up ? std::pair(*across, *up) : view->leadingColumns();
                return ResultMapPlot::Map::of(view, x, y, measure);
            },
            [this](ResultMapPlot::Map map) {
                if (!across_->column() || !up_->column()) {
                    across_->setColumn(map.across);
                    up_->setColumn(map.up);
                }
                plot_->setMap(std::move(map));
            });
    }

private:
    ColumnBox* across_ = new ColumnBox("mapAcross");
    ColumnBox* up_ = new ColumnBox("mapUp");
    QComboBox* measure_ = new QComboBox;
    ResultMapPlot* plot_;
};

} // namespace

ResultsPane* makeParallelPane() {
    return new ParallelPane;
}

ResultsPane* makeImportancePane() {
    return new ImportancePane;
}

ResultsPane* makeEffectsPane() {
    return new EffectsPane;
}

ResultsPane* makeMapPane() {
    return new HeatMapPane;
}

} // namespace tutti

// The results under their device's ceilings, beside a list of those.
#include "gui/results/panes.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "plots/results/roofline_plot.h"

#include <QtWidgets>

namespace tutti {
namespace {

class RooflinePane : public ResultsPane {
public:
    RooflinePane() {
        ceilings_->setWidestColumn(170);
        fillWith(body(), makeRow({{plot_, 5}, {ceilings_, 3}}));
    }

protected:
    void compute(const SharedView& view) override {
        if (!RooflinePlot::canShow(view->set())) {
            say(tr("A roofline needs the device's ceilings and the kernel's work. A sweep in Tutti measures both, and "
                   "these results have neither."));
            return;
        }
        work(
            [view] {
                Table table{{"Ceiling", "Measured"}};
                for (const Fact& fact : factsOf(view->set().experiment->roofline->ceilings)) {
                    table.add({fact.name, fact.value});
                }
                return table;
            },
            [this, view](Table table) {
                plot_->setView(view);
                ceilings_->setTable(std::move(table));
            });
    }
    void showPicked(std::optional<Rank> rank) override { plot_->setPicked(rank); }

private:
    RooflinePlot* plot_ = new RooflinePlot(picker());
    TableView* ceilings_ = new TableView("ceilings", tr("The device's ceilings"));
};

} // namespace

ResultsPane* makeRooflinePane() {
    return new RooflinePane;
}

} // namespace tutti

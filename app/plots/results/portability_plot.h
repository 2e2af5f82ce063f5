// Devices side by side: how near each one's best speed the others' winners come, and the most portable configuration.
#pragma once

#include "plots/cell_plot.h"
#include "store/analysis/tables.h"

namespace tutti {

class PortabilityPlot : public CellPlot {
public:
    /// Told the row, in the first set, of a configuration that is clicked.
    explicit PortabilityPlot(const std::function<void(Row)>& picked = {}, QWidget* parent = nullptr);

    void setPortability(Portability portability);

protected:
    QString noteOf(QPoint cell) const override;
    QString readOutOf(QPoint cell) const override;

private:
    std::string textOf(QPoint cell) const { return table_.text(table_.rows.size() - 1 - cell.y(), cell.x() + 1); }

    Portability portability_;
    Table table_;
    std::vector<Placing> placings_; ///< From the bottom.
};

} // namespace tutti

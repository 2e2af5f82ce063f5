#include "gui/results/ranking_model.h"

#include "core/text.h"
#include "plots/qt_text.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

constexpr int rowsInAPage = 2000;

} // namespace

std::vector<std::string> RankingModel::columnsOf(const Ranking& ranking) {
    std::vector<std::string> names{"#", ranking.objective.column};
    for (const BinnedColumn& column : ranking.columns) {
        if (column.name != ranking.objective.column) {
            names.push_back(column.name);
        }
    }
    // What the set was tuned for comes before the parameters.
    std::stable_partition(names.begin() + 2, names.end(), [&](const std::string& name) {
        return ranking.set->metric(name) != nullptr && ranking.set->goal.mentions(name);
    });
    return names;
}

Selection RankingModel::sorted(const ResultView& view, int column, Qt::SortOrder order) {
    const Ranking& ranking = *view.ranking;
    const std::vector<std::string> names = columnsOf(ranking);
    Selection ranks = view.selection;
    if (column < 1 || column >= std::ssize(names)) {
        if (order == Qt::DescendingOrder) {
            std::ranges::reverse(ranks);
        }
        return ranks;
    }
    const MetricColumn* metric = ranking.set->metric(names[column]);
    const std::size_t parameter = ranking.set->parameter(names[column]).value_or(0);
    std::vector<std::pair<double, Rank>> keyed;
    for (const Rank rank : ranks) {
        const Row row = ranking.rows[rank];
        const double key = metric != nullptr ? metric->values[row] : ranking.set->table.level(row, parameter);
        keyed.emplace_back(std::isnan(key) ? HUGE_VAL : order == Qt::AscendingOrder ? key : -key, rank);
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, ranks.begin(), &std::pair<double, Rank>::second);
    return ranks;
}

bool RankingModel::setRows(const SharedView& view, Selection order) {
    beginResetModel();
    view_ = view;
    order_ = std::move(order);
    listed_ = std::min(rowsInAPage, static_cast<int>(order_.size()));
    const std::vector<std::string> before = std::exchange(names_, columnsOf(*view->ranking));
    endResetModel();
    return before != names_;
}

void RankingModel::fetchMore(const QModelIndex& parent) {
    if (canFetchMore(parent)) {
        const int more = std::min(std::max(rowsInAPage, listed_), static_cast<int>(order_.size()) - listed_);
        beginInsertRows({}, listed_, listed_ + more - 1);
        listed_ += more;
        endInsertRows();
    }
}

std::optional<int> RankingModel::rowOf(Rank rank) {
    const auto end = order_.begin() + std::min<std::ptrdiff_t>(std::ssize(order_), std::max(listed_, 50 * rowsInAPage));
    const auto found = std::find(order_.begin(), end, rank);
    while (found != end && found - order_.begin() >= listed_) {
        fetchMore({});
    }
    return found == end ? std::nullopt : std::optional(static_cast<int>(found - order_.begin()));
}

QVariant RankingModel::data(const QModelIndex& cell, int role) const {
    const Rank rank = order_[cell.row()];
    const ResultSet& set = view_->set();
    const Row row = view_->ranking->rows[rank];
    const std::string& name = names_[cell.column()];
    switch (role) {
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::ToolTipRole:
        return literalHtml(toQt(view_->describe(rank)));
    case Qt::DisplayRole:
        if (cell.column() == 0) {
            return toQt(rank < view_->ranking->values.size() ? withThousands(rank + 1) : "–");
        }
        if (cell.column() == 1 && set.statuses[row] != Status::Ok) {
            return labelOf(set.statuses[row]);
        }
        return toQt(set.metric(name) != nullptr ? formatMetric(name, set.metric(name)->values[row])
                                                : toText(set.valueAt(row, name).value()));
    default:
        return {};
    }
}

QVariant RankingModel::headerData(int column, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole || column >= columnCount()) {
        return {};
    }
    return names_[column] == timeColumn ? tr("Time") : toQt(names_[column]);
}

} // namespace tutti

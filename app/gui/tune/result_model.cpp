#include "gui/tune/result_model.h"

#include "core/lists.h"
#include "plots/colours.h"
#include "plots/qt_text.h"
#include "store/summary.h"

#include <QGuiApplication>
#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

/// The key of what has no number: a failure's time, or a parameter's text. It sorts last in either direction.
constexpr double noKey = std::numeric_limits<double>::infinity();

std::optional<double> resourceIn(const Result& result, int column) {
    if (column == ResultModel::OccupancyColumn) {
        return result.occupancy ? std::optional(std::nearbyint(100 * *result.occupancy)) : std::nullopt;
    }
    const KernelResources& used = result.resources;
    return column == ResultModel::RegistersColumn ? used.registers
           : column == ResultModel::SpillsColumn  ? used.spillBytes
                                                  : used.sharedBytes;
}

} // namespace

void ResultModel::reset(Experiment experiment) {
    beginResetModel();
    experiment_ = std::move(experiment);
    results_ = {};
    metrics_.clear();
    order_.clear();
    if (sortColumn_ >= columnCount()) {
        sortColumn_ = TimeColumn;
    }
    endResetModel();
}

void ResultModel::updateExperiment(Experiment experiment) {
    const bool shown = experiment.flops != experiment_.flops || experiment.bytes != experiment_.bytes ||
                       experiment.defaultConfiguration != experiment_.defaultConfiguration;
    experiment_ = std::move(experiment);
    if (shown) {
        emit headerDataChanged(Qt::Horizontal, RateColumn, RateColumn);
        arrange(0, true);
    }
}

bool ResultModel::merge(std::vector<Result> batch) {
    const std::int64_t lastId = results_.empty() ? 0 : results_.back().id;
    const bool appended = std::ranges::all_of(batch, [lastId](const Result& result) { return result.id > lastId; });
    const std::size_t offered = batch.size();
    for (const Result& result : batch) {
        addMetrics(result);
    }
    if (!appended) {
        std::vector<Result> added;
        for (Result& result : batch) {
            if (const auto index = indexOfId(result.id)) {
                results_[*index] = std::move(result);
            } else {
                added.push_back(std::move(result));
            }
        }
        batch = std::move(added);
    }
    if (!std::ranges::is_sorted(batch, {}, &Result::id)) {
        std::ranges::sort(batch, {}, &Result::id);
    }
    if (const std::size_t before = results_.size(); !batch.empty()) {
        beginInsertRows({}, static_cast<int>(before), static_cast<int>(before + batch.size() - 1));
        for (Result& result : batch) {
            order_.push_back({.index = static_cast<std::uint32_t>(results_.size())});
            results_.push_back(std::move(result));
        }
        endInsertRows();
    }
    if (offered > 0) {
        arrange(batch.size(), batch.size() != offered);
    }
    return appended;
}

void ResultModel::addMetrics(const Result& result) {
    for (const auto& [name, value] : result.metrics) {
        if (!contains(metrics_, name)) {
            beginInsertColumns({}, columnCount(), columnCount());
            metrics_.push_back(name);
            endInsertColumns();
        }
    }
}

std::optional<double> ResultModel::metricOf(const Result& result, int column) const {
    const auto found = result.metrics.find(metrics_[column - firstMetricColumn()]);
    return found != result.metrics.end() ? std::optional(found->second) : std::nullopt;
}

int ResultModel::objectiveColumn() const {
    const auto found = std::ranges::find(metrics_, experiment_.search.goal.objectives.front().column);
    return found != metrics_.end() ? firstMetricColumn() + static_cast<int>(found - metrics_.begin()) : TimeColumn;
}

void ResultModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column >= 0 && column < columnCount() ? column : NumberColumn;
    sortOrder_ = order;
    arrange(0, true);
}

double ResultModel::keyOf(const Result& result) const {
    std::optional<double> key;
    if (sortColumn_ >= firstMetricColumn()) {
        key = metricOf(result, sortColumn_);
    } else if (sortColumn_ >= FirstParameterColumn) {
        key = toNumber(result.configuration[sortColumn_ - FirstParameterColumn]);
    } else if (sortColumn_ >= RegistersColumn) {
        key = resourceIn(result, sortColumn_);
    } else if (sortColumn_ == NumberColumn || sortColumn_ == StatusColumn) {
        key = sortColumn_ == NumberColumn ? static_cast<double>(result.id) : static_cast<double>(result.status);
    } else if (result.ok()) {
        key = sortColumn_ == TimeColumn     ? toSeconds(result.timing.median)
              : sortColumn_ == SpreadColumn ? result.timing.spread()
                                            : rateOf(result);
    }
    return !key ? noKey : sortOrder_ == Qt::AscendingOrder ? *key : -*key;
}

inline bool ResultModel::comesBefore(const Entry& left, const Entry& right) const {
    if (left.key != right.key) {
        return left.key < right.key;
    }
    if (left.key == noKey && sortColumn_ >= FirstParameterColumn && sortColumn_ < firstMetricColumn()) {
        const Value& leftText = results_[left.index].configuration[sortColumn_ - FirstParameterColumn];
        const Value& rightText = results_[right.index].configuration[sortColumn_ - FirstParameterColumn];
        return sortOrder_ == Qt::AscendingOrder ? leftText < rightText : rightText < leftText;
    }
    return false;
}

void ResultModel::arrange(std::size_t added, bool everything) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList held = persistentIndexList();
    std::vector<std::int64_t> heldIds =
        listOf(held, [&](const QModelIndex& cell) { return results_[indexAt(cell.row())].id; });

    // A result that was measured again arrives later than its id would have it.
    const auto join = results_.end() - static_cast<std::ptrdiff_t>(added);
    if (join != results_.begin() && join != results_.end() && join->id < std::prev(join)->id) {
        std::ranges::inplace_merge(results_, join, {}, &Result::id);
        everything = true;
    }
    const std::size_t firstUnsorted = everything ? 0 : results_.size() - added;
    for (std::uint32_t i = firstUnsorted; i < results_.size(); ++i) {
        order_[i] = {keyOf(results_[i]), i};
    }
    // Both steps are stable, so equal rows stay in the order measured.
    const auto before = [this](const Entry& left, const Entry& right) { return comesBefore(left, right); };
    const auto middle = order_.begin() + static_cast<std::ptrdiff_t>(firstUnsorted);
    std::stable_sort(middle, order_.end(), before);
    std::inplace_merge(order_.begin(), middle, order_.end(), before);

    for (qsizetype i = 0; i < held.size(); ++i) {
        changePersistentIndex(held[i], index(rowOf(indexOfId(heldIds[i]).value()), held[i].column()));
    }
    emit layoutChanged({}, VerticalSortHint);
}

int ResultModel::rowOf(std::size_t index) const {
    return static_cast<int>(std::ranges::find(order_, index, &Entry::index) - order_.begin());
}

std::optional<std::size_t> ResultModel::indexOfId(std::int64_t id) const {
    const auto found = std::ranges::lower_bound(results_, id, {}, &Result::id);
    return found != results_.end() && found->id == id ? std::optional<std::size_t>(found - results_.begin())
                                                      : std::nullopt;
}

int ResultModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(order_.size());
}

int ResultModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : firstMetricColumn() + static_cast<int>(metrics_.size());
}

std::optional<double> ResultModel::rateOf(const Result& result) const {
    return (experiment_.flops > 0 ? gigaflops : gigabytesPerSecond)(experiment_, result.timing.median);
}

QString ResultModel::textOf(std::size_t index, int column) const {
    const Result& result = results_[index];
    if (column >= firstMetricColumn()) {
        return metricOf(result, column) ? QString::number(*metricOf(result, column), 'g', 4) : QString();
    }
    switch (column) {
    case NumberColumn:
        return QString::number(index + 1);
    case StatusColumn: {
        QString status = result.ok() && !experiment_.verification(result.graphChecked).verified
                             ? tr("unverified")
                             : labelOf(result.status);
        if (result.passedOver != PassedOver::No) {
            status = labelOf(result.passedOver);
        }
        if (result.ok() && result.disturbed) {
            status = tr("%1, disturbed").arg(status);
        }
        if (result.throttled) {
            status = tr("%1, throttled").arg(status);
        }
        return result.configuration == experiment_.defaultConfiguration ? tr("%1, default").arg(status) : status;
    }
    case TimeColumn:
        return result.ok() ? toQt(formatDuration(result.timing.median)) : QString();
    case SpreadColumn:
        return result.ok() ? toQt(formatSpread(result.timing)) : QString();
    case RateColumn:
        return rateOf(result) ? toQt(formatRate(*rateOf(result))) : QString();
    case RegistersColumn:
    case SpillsColumn:
    case SharedColumn:
    case OccupancyColumn:
        return resourceIn(result, column) ? QString::number(*resourceIn(result, column), 'f', 0) : QString();
    default:
        return toQt(toText(result.configuration[column - FirstParameterColumn]));
    }
}

QVariant ResultModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Result& result = results_[indexAt(index.row())];
    if (role == Qt::DisplayRole) {
        return textOf(indexAt(index.row()), index.column());
    }
    if (role == Qt::ForegroundRole && index.column() == StatusColumn && !result.ok()) {
        return Colours(QGuiApplication::palette()).of(result.status);
    }
    return role == Qt::TextAlignmentRole ? headerData(index.column(), Qt::Horizontal, role) : QVariant();
}

QVariant ResultModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return static_cast<int>((section == StatusColumn ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    }
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (section >= firstMetricColumn()) {
        return toQt(metrics_[section - firstMetricColumn()]);
    }
    const QStringList fixed{"#",
                            tr("Status"),
                            tr("Time"),
                            tr("Spread"),
                            experiment_.flops > 0 ? "GFLOP/s" : "GB/s",
                            tr("Registers"),
                            tr("Spills, B"),
                            tr("Shared, B"),
                            tr("Occupancy, %")};
    return section < FirstParameterColumn ? fixed[section]
                                          : toQt(experiment_.parameters[section - FirstParameterColumn]);
}

} // namespace tutti

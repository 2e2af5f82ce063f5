#include "gui/trace/call_tree_model.h"

#include "core/text.h"
#include "plots/qt_text.h"
#include "trace/analysis/analysis.h"

#include <QWidget>

namespace tutti {

CallTreeModel::CallTreeModel(Direction direction, QWidget& view)
    : QAbstractItemModel(&view), direction_(direction), view_(view), items_(1) {}

void CallTreeModel::setStacks(std::shared_ptr<const CallStacks> stacks, std::vector<char> matches) {
    beginResetModel();
    items_.assign(1, {});
    stacks_ = std::move(stacks);
    matches_ = std::move(matches);
    isKept_.clear();
    if (stacks_ && !matches_.empty() && direction_ == Direction::TopDown) {
        findKeptNodes();
    }
    endResetModel();
}

void CallTreeModel::findKeptNodes() {
    const std::vector<trace::CallTree::Node>& nodes = stacks_->tree.nodes();
    isKept_.resize(nodes.size());
    for (trace::CallId id = trace::CallTree::root + 1; id < nodes.size(); ++id) {
        isKept_[id] = static_cast<char>(matches_[nodes[id].family] | isKept_[nodes[id].parent]);
    }
    for (trace::CallId id = nodes.size(); --id > trace::CallTree::root;) {
        isKept_[nodes[id].parent] = static_cast<char>(isKept_[nodes[id].parent] | isKept_[id]);
    }
}

QModelIndexList CallTreeModel::rowsAboveMatches() const {
    constexpr qsizetype mostRows = 300;
    QModelIndexList rows;
    QModelIndexList waiting(isKept_.empty() ? 0 : 1);
    while (!waiting.isEmpty() && rows.size() < mostRows) {
        const QModelIndex parent = waiting.takeLast();
        if (parent.isValid()) {
            rows.append(parent);
        }
        for (int row = rowCount(parent); row-- > 0;) {
            if (const QModelIndex child = index(row, 0, parent); matches_[callAt(child).family] == 0) {
                waiting.append(child);
            }
        }
    }
    return rows;
}

CallTreeModel::Item& CallTreeModel::itemAt(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<Item*>(index.internalPointer()) : items_.front();
}

const std::vector<CallTreeModel::Item*>& CallTreeModel::childrenOf(Item& item) const {
    if (!stacks_ || std::exchange(item.isListed, true)) {
        return item.children;
    }
    const auto add = [&](const trace::CallTime& time, trace::CallId node) {
        items_.push_back({&time, &item, node});
        item.children.push_back(&items_.back());
    };
    if (direction_ == Direction::TopDown) {
        for (const trace::CallId child : stacks_->tree.childrenOf(item.node)) {
            if (isKept_.empty() || isKept_[child] != 0) {
                add(stacks_->tree[child], child);
            }
        }
    } else if (item.parent == nullptr) {
        for (const trace::CallTree::Callers& row : stacks_->bottomUp) {
            if (matches_.empty() || matches_[row.family] != 0) {
                add(row, trace::none);
            }
        }
    } else {
        item.callers = stacks_->tree.callersOf(*static_cast<const trace::CallTree::Callers*>(item.time));
        for (const trace::CallTree::Callers& row : item.callers) {
            add(row, trace::none);
        }
    }
    sortChildren(item);
    return item.children;
}

void CallTreeModel::sortChildren(Item& item) const {
    const auto isLess = [this](const trace::CallTime& left, const trace::CallTime& right) {
        switch (sortedBy_) {
        case Name:
            return stacks_->outline->trace->families[left.family].name <
                   stacks_->outline->trace->families[right.family].name;
        case Self:
            return left.self < right.self;
        case Count:
            return left.count < right.count;
        default:
            return left.total < right.total;
        }
    };
    std::ranges::stable_sort(item.children, [&](const Item* left, const Item* right) {
        return order_ == Qt::AscendingOrder ? isLess(*left->time, *right->time) : isLess(*right->time, *left->time);
    });
    for (int row = 0; row < std::ssize(item.children); ++row) {
        item.children[row]->row = row;
    }
}

void CallTreeModel::sort(int column, Qt::SortOrder order) {
    emit layoutAboutToBeChanged();
    sortedBy_ = column;
    order_ = order;
    for (Item& item : items_) {
        sortChildren(item);
    }
    const QModelIndexList before = persistentIndexList();
    QModelIndexList after;
    for (const QModelIndex& index : before) {
        after.append(createIndex(itemAt(index).row, index.column(), &itemAt(index)));
    }
    changePersistentIndexList(before, after);
    emit layoutChanged();
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, childrenOf(itemAt(parent))[row]) : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& index) const {
    const Item* above = itemAt(index).parent;
    return above != nullptr && above->parent != nullptr ? createIndex(above->row, 0, above) : QModelIndex();
}

bool CallTreeModel::hasChildren(const QModelIndex& parent) const {
    const Item& item = itemAt(parent);
    if (parent.column() > 0 || !parent.isValid() || item.isListed) {
        return rowCount(parent) > 0;
    }
    // A node that a filter keeps either leads to a match or lies in one, so it keeps a child if it has any.
    return direction_ == Direction::TopDown
               ? stacks_->tree[item.node].end > item.node + 1
               : stacks_->tree.hasCallers(*static_cast<const trace::CallTree::Callers*>(item.time));
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(childrenOf(itemAt(parent)).size());
}

QString CallTreeModel::textOf(const trace::CallTime& call, int column) const {
    switch (column) {
    case Name:
        return shownName(stacks_->nameOf(call));
    case Total:
        return toQt(formatDuration(call.total));
    case Share:
        return toQt(trace::showShare(call.total, stacks_->total()));
    case Self:
        return toQt(formatDuration(call.self));
    default:
        return toQt(withThousands(call.count));
    }
}

QVariant CallTreeModel::data(const QModelIndex& cell, int role) const {
    if (!cell.isValid()) {
        return {};
    }
    const trace::CallTime& call = callAt(cell);
    switch (role) {
    case Qt::DisplayRole:
        return textOf(call, cell.column());
    case Qt::ToolTipRole:
        return stacks_->tipOf(call);
    case Qt::DecorationRole:
        return cell.column() == Name ? Colours(view_.palette()).of(stacks_->outline->tints[call.family]) : QVariant();
    default:
        return role == Qt::TextAlignmentRole ? headerData(cell.column(), Qt::Horizontal, role) : QVariant();
    }
}

QVariant CallTreeModel::headerData(int column, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
        const QString names =
            direction_ == Direction::TopDown ? tr("Name, and what it calls") : tr("Name, and what calls it");
        return QStringList{names, tr("Total"), tr("Share"), tr("Self"), tr("Count")}.value(column);
    }
    return role == Qt::TextAlignmentRole
               ? (Qt::AlignVCenter | (column == Name ? Qt::AlignLeft : Qt::AlignRight)).toInt()
               : QVariant();
}

} // namespace tutti

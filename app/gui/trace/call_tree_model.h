// A call tree for a QTreeView, from the top down or from the bottom up. A row's children are made when it is opened.
#pragma once

#include "gui/trace/call_stacks.h"

#include <QAbstractItemModel>
#include <deque>

namespace tutti {

class CallTreeModel : public QAbstractItemModel {
public:
    enum class Direction { TopDown, BottomUp };
    enum Column { Name, Total, Share, Self, Count, ColumnCount };

    CallTreeModel(Direction direction, QWidget& view);

    /// The stacks may be null. With `matches`, by family, a top-down tree keeps those calls with their callers and
    /// callees, and a bottom-up tree keeps those of its top rows.
    void setStacks(std::shared_ptr<const CallStacks> stacks, std::vector<char> matches);
    const trace::CallTime& callAt(const QModelIndex& index) const { return *itemAt(index).time; }
    /// The rows to open so that the first matches show, with each after its parent.
    QModelIndexList rowsAboveMatches() const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    bool hasChildren(const QModelIndex& parent) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return ColumnCount; }
    QVariant data(const QModelIndex& cell, int role) const override;
    QVariant headerData(int column, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    struct Item {
        const trace::CallTime* time = nullptr;
        Item* parent = nullptr;
        trace::CallId node = trace::CallTree::root; ///< In a top-down tree.
        int row = 0;
        bool isListed = false;
        std::vector<Item*> children;
        /// What the children of a bottom-up row point to.
        std::vector<trace::CallTree::Callers> callers;
    };

    Item& itemAt(const QModelIndex& index) const;
    const std::vector<Item*>& childrenOf(Item& item) const;
    void sortChildren(Item& item) const;
    void findKeptNodes();
    QString textOf(const trace::CallTime& call, int column) const;

    const Direction direction_;
    QWidget& view_;
    std::shared_ptr<const CallStacks> stacks_;
    std::vector<char> matches_;
    /// By node of a top-down tree. It is empty if all are kept.
    std::vector<char> isKept_;
    /// The first is the root. They do not own each other, since a tree may be too deep to destroy by recursion.
    mutable std::deque<Item> items_;
    int sortedBy_ = Total;
    Qt::SortOrder order_ = Qt::DescendingOrder;
};

} // namespace tutti

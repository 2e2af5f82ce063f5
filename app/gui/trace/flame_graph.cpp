#include "gui/trace/flame_graph.h"

#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// The deepest node of `to` that is reached by the names that lead to a node of `from`.
trace::CallId counterpartOf(trace::CallId node, const trace::CallTree& from, const trace::CallTree& to) {
    std::vector<trace::FamilyId> names;
    for (; node != trace::CallTree::root; node = from[node].parent) {
        names.push_back(from[node].family);
    }
    for (; !names.empty(); names.pop_back()) {
        const std::vector<trace::CallId> children = to.childrenOf(node);
        const auto child = std::ranges::find(children, names.back(), [&to](trace::CallId id) { return to[id].family; });
        if (child == children.end()) {
            break;
        }
        node = *child;
    }
    return node;
}

} // namespace

FlameGraph::FlameGraph() {
    setObjectName("flameGraph");
    setAccessibleName(tr("Flame graph"));
    setAccessibleDescription(tr("The arrow keys choose a box, Enter zooms to it, and Escape zooms out."));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
}

void FlameGraph::setStacks(std::shared_ptr<const CallStacks> stacks) {
    const bool isSameTrace = stacks && stacks_ && stacks->outline == stacks_->outline;
    const trace::CallId node =
        isSameTrace ? counterpartOf(zoomed_, stacks_->tree, stacks->tree) : trace::CallTree::root;
    stacks_ = std::move(stacks);
    matches_.clear();
    zoomTo(node);
}

void FlameGraph::setMatches(std::vector<char> matches) {
    matches_ = std::move(matches);
    viewport()->update();
}

void FlameGraph::zoomTo(trace::CallId node) {
    zoomed_ = node;
    layOut();
    moveTo(node);
    emit zoomChanged();
}

void FlameGraph::layOut() {
    constexpr double thinnest = 0.5;
    rows_.clear();
    if (stacks_ && stacks_->total() > 0) {
        const trace::CallTree& tree = stacks_->tree;
        const double width = viewport()->width();
        const double scale = width / static_cast<double>(std::max<Time>(1, tree[zoomed_].total));
        rows_.resize(tree[zoomed_].depth + 1);
        for (trace::CallId node = zoomed_; node != trace::none; node = tree[node].parent) {
            rows_[tree[node].depth].push_back({node, 0, width});
        }
        while (!rows_.back().empty()) {
            std::vector<Box> below;
            for (const Box& box : rows_.back()) {
                double left = box.left;
                for (trace::CallId child = box.node + 1; child < tree[box.node].end; child = tree[child].end) {
                    const double own = static_cast<double>(tree[child].total) * scale;
                    if (own < thinnest) { // The rest are no wider.
                        break;
                    }
                    below.push_back({child, left, left + own});
                    left += own;
                }
            }
            rows_.push_back(std::move(below));
        }
        rows_.pop_back();
    }
    QScrollBar* bar = verticalScrollBar();
    bar->setRange(0, std::max(0, static_cast<int>(rows_.size()) * rowHeight() - viewport()->height()));
    bar->setPageStep(viewport()->height());
    bar->setSingleStep(rowHeight());
    viewport()->update();
}

trace::CallId FlameGraph::nodeAt(QPoint point) const {
    const int depth = (point.y() + verticalScrollBar()->value()) / rowHeight();
    if (depth < 0 || depth >= std::ssize(rows_)) {
        return trace::none;
    }
    const double x = point.x() + 0.5;
    const auto box = std::ranges::upper_bound(rows_[depth], x, {}, &Box::right);
    return box != rows_[depth].end() && box->left <= x ? box->node : trace::none;
}

trace::CallId FlameGraph::neighbour(int step) const {
    const std::uint32_t depth = stacks_->tree[current_].depth;
    if (depth >= rows_.size()) {
        return zoomed_;
    }
    const std::vector<Box>& row = rows_[depth];
    const auto place = std::ranges::find(row, current_, &Box::node) - row.begin() + step;
    return row[std::clamp<std::ptrdiff_t>(place, 0, std::ssize(row) - 1)].node;
}

void FlameGraph::moveTo(trace::CallId node) {
    current_ = node;
    if (stacks_) {
        const int top = static_cast<int>(stacks_->tree[node].depth) * rowHeight();
        QScrollBar* bar = verticalScrollBar();
        bar->setValue(std::min(top, std::max(bar->value(), top + rowHeight() - viewport()->height())));
    }
    viewport()->update();
}

void FlameGraph::drawBox(QPainter& painter, const Colours& colours, const Box& box, int top) const {
    const trace::CallTree::Node& node = stacks_->tree[box.node];
    const int left = qRound(box.left);
    const int width = qRound(box.right) - left;
    const QRect rect(left, top, width > 2 ? width - 1 : width, rowHeight() - 1);
    const bool isRoot = box.node == trace::CallTree::root;
    const bool isFaded =
        matches_.empty() ? node.depth < stacks_->tree[zoomed_].depth : isRoot || matches_[node.family] == 0;
    const QColor fill = colours.of(isRoot ? Tint::Idle : stacks_->outline->tints[node.family]);
    painter.fillRect(rect, isFaded ? blended(fill, colours.background, 0.25F) : fill);
    if (const QRect room = rect.adjusted(3, 0, -2, 0); room.width() > 24) {
        const QString name = shownName(stacks_->nameOf(node), room.width() / 3);
        const QString withTime = name + "  " + toQt(formatDuration(node.total));
        painter.setPen(isFaded ? colours.muted : colours.caption);
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                         fontMetrics().horizontalAdvance(withTime) <= room.width()
                             ? withTime
                             : fontMetrics().elidedText(name, Qt::ElideMiddle, room.width()));
    }
    if (box.node == current_ && (hasFocus() || !isRoot)) {
        painter.setPen(QPen(colours.text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(rect.adjusted(1, 1, -1, -1));
    }
}

void FlameGraph::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    const Colours colours(palette());
    painter.fillRect(viewport()->rect(), colours.background);
    const int scroll = verticalScrollBar()->value();
    const int height = rowHeight();
    for (int depth = scroll / height; depth < std::ssize(rows_) && depth * height - scroll < viewport()->height();
         ++depth) {
        for (const Box& box : rows_[depth]) {
            drawBox(painter, colours, box, depth * height - scroll);
        }
    }
}

bool FlameGraph::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QAbstractScrollArea::viewportEvent(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const trace::CallId node = nodeAt(help->pos());
    QToolTip::showText(help->globalPos(), node != trace::none ? stacks_->tipOf(stacks_->tree[node]) : QString(),
                       viewport(), QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
    return true;
}

void FlameGraph::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void FlameGraph::mousePressEvent(QMouseEvent* event) {
    const trace::CallId node = nodeAt(event->pos());
    if (node != trace::none && event->button() == Qt::LeftButton) {
        zoomTo(node);
    } else if (node != trace::none) {
        moveTo(node);
    }
}

// The first click has chosen the box, and may have moved it from under the pointer.
void FlameGraph::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && nodeAt(event->pos()) != trace::none) {
        emit activated(current_);
    }
}

void FlameGraph::keyPressEvent(QKeyEvent* event) {
    if (rows_.empty()) {
        return QAbstractScrollArea::keyPressEvent(event);
    }
    const trace::CallTree& tree = stacks_->tree;
    const auto callerOf = [&tree](trace::CallId node) {
        return node != trace::CallTree::root ? tree[node].parent : node;
    };
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        return moveTo(neighbour(event->key() == Qt::Key_Right ? 1 : -1));
    case Qt::Key_Up:
        return moveTo(callerOf(current_));
    case Qt::Key_Down:
        if (const std::uint32_t depth = tree[current_].depth + 1; depth < rows_.size()) {
            const auto box =
                std::ranges::find(rows_[depth], current_, [&](const Box& own) { return callerOf(own.node); });
            moveTo(box != rows_[depth].end() ? box->node : current_);
        }
        return;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return zoomTo(current_);
    case Qt::Key_Backspace:
        return zoomTo(callerOf(zoomed_));
    case Qt::Key_Escape:
    case Qt::Key_Home:
        return zoomTo(trace::CallTree::root);
    default:
        QAbstractScrollArea::keyPressEvent(event);
    }
}

} // namespace tutti

#include "gui/trace/baseline_view.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/theme.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// The range that lies as far from the start of `to` as this does from that of `from`.
trace::Range sameRangeIn(const Scene& to, const Scene& from, trace::Range range) {
    const auto moved = [&](Time time) {
        const Time start = to.trace->span.start;
        return start + std::min(time - from.trace->span.start, to.bounds().end - start);
    };
    return {moved(range.start), moved(range.end)};
}

} // namespace

BaselineView::BaselineView(Timeline& leader) : leader_(leader), timeline_(new Timeline), title_(new ElidedLabel) {
    setObjectName("baseline");
    timeline_->setObjectName("baselineTimeline");
    timeline_->setAccessibleName(tr("Timeline of the baseline"));
    title_->setObjectName("baselineTitle");
    auto* button = new QToolButton;
    button->setObjectName("closeBaseline");
    button->setIcon(themedIcon("close"));
    button->setAutoRaise(true);
    button->setToolTip(tr("Close the baseline"));
    button->setAccessibleName(button->toolTip());
    fillWith(*this, makeColumn({makePanel(makeRow({{title_, 1}, button}), {8, 0, 0, 0}), {timeline_, 1}}));
    layout()->setSpacing(0);
    hide();

    connect(button, &QToolButton::clicked, this, &BaselineView::closeWanted);
    connect(&leader, &Timeline::sceneChanged, this, [this] { copyView(leader_, *timeline_); });
    connect(timeline_, &Timeline::sceneChanged, this, [this] { copyView(*timeline_, leader_); });
    connect(&leader, &Timeline::rangeChanged, this, &BaselineView::copyRange);
}

void BaselineView::setTrace(const QString& title, const std::shared_ptr<const TraceOutline>& outline) {
    title_->setText(title);
    setVisible(outline != nullptr);
    timeline_->clear();
    leader_.change([&](Scene& scene) {
        const bool showedAll = scene.view == scene.bounds();
        scene.leastLength = outline ? outline->trace->span.length() : 0;
        if (showedAll) {
            scene.view = scene.bounds();
        }
    });
    if (!outline) {
        return;
    }
    {
        const QScopedValueRollback keepsTheLeadersView(isCopying_, true);
        timeline_->setOutline(outline);
        timeline_->change([this](Scene& scene) { scene.leastLength = leader_.scene()->trace->span.length(); });
    }
    copyView(leader_, *timeline_);
    copyRange();
}

void BaselineView::copyView(const Timeline& from, Timeline& to) {
    if (isCopying_ || from.scene() == nullptr) {
        return;
    }
    const QScopedValueRollback once(isCopying_, true);
    to.change([&](Scene& scene) {
        scene.view = sameRangeIn(scene, *from.scene(), from.scene()->view);
        scene.namesWidth = from.scene()->namesWidth;
        scene.showsArrows = from.scene()->showsArrows;
    });
}

void BaselineView::copyRange() {
    timeline_->change([this](Scene& scene) {
        const std::optional<trace::Range>& range = leader_.scene()->range;
        scene.range.reset();
        if (range) {
            scene.range = clipped(sameRangeIn(scene, *leader_.scene(), *range), scene.trace->span);
        }
    });
}

} // namespace tutti

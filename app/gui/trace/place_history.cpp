#include "gui/trace/place_history.h"

#include "gui/widgets/theme.h"

#include <QApplication>
#include <QMouseEvent>

namespace tutti {

PlaceHistory::PlaceHistory(Timeline& timeline, QWidget& page)
    : QObject(&page), back(makeAction("back", tr("Back (Alt+Left)"), Qt::ALT | Qt::Key_Left, this)),
      forward(makeAction("forward", tr("Forward (Alt+Right)"), Qt::ALT | Qt::Key_Right, this)), timeline_(timeline),
      page_(page) {
    connect(back, &QAction::triggered, this, [this] { go(earlier_, later_); });
    connect(forward, &QAction::triggered, this, [this] { go(later_, earlier_); });
    connect(&timeline, &Timeline::aboutToJump, this, &PlaceHistory::remember);
    // Tables take the presses of all buttons, so the page itself would never see them.
    QApplication::instance()->installEventFilter(this);
    updateActions();
}

void PlaceHistory::remember() {
    constexpr std::size_t mostPlaces = 200;
    if (timeline_.scene() == nullptr) {
        return;
    }
    if (ScenePlace here = timeline_.scene()->place(); earlier_.empty() || earlier_.back() != here) {
        earlier_.push_back(std::move(here));
    }
    if (earlier_.size() > mostPlaces) {
        earlier_.erase(earlier_.begin());
    }
    later_.clear();
    updateActions();
}

void PlaceHistory::clear() {
    earlier_.clear();
    later_.clear();
    updateActions();
}

void PlaceHistory::go(std::vector<ScenePlace>& from, std::vector<ScenePlace>& to) {
    // A row that was chosen twice has led from its place to the same place.
    const ScenePlace here = timeline_.scene()->place();
    while (!from.empty() && from.back() == here) {
        from.pop_back();
    }
    if (!from.empty()) {
        to.push_back(here);
        timeline_.change([&](Scene& scene) { scene.goTo(from.back()); });
        from.pop_back();
    }
    updateActions();
}

void PlaceHistory::updateActions() const {
    back->setEnabled(!earlier_.empty());
    forward->setEnabled(!later_.empty());
}

bool PlaceHistory::eventFilter(QObject* watched, QEvent* event) {
    const bool isPress = event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    if ((!isPress && event->type() != QEvent::MouseButtonRelease) || !watched->isWidgetType()) {
        return false;
    }
    const Qt::MouseButton button = static_cast<QMouseEvent*>(event)->button();
    if ((button != Qt::BackButton && button != Qt::ForwardButton) ||
        !page_.isAncestorOf(static_cast<QWidget*>(watched))) {
        return false;
    }
    if (isPress) {
        (button == Qt::BackButton ? back : forward)->trigger();
    }
    return true;
}

} // namespace tutti

#include "gui/widgets/focus.h"

#include <QtWidgets>

namespace tutti {
namespace {

class FocusRing : public QWidget {
public:
    explicit FocusRing(QWidget& view) : QWidget(&view) {
        setObjectName("focusRing");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        view.installEventFilter(this);
        resize(view.size());
        show();
    }

protected:
    bool eventFilter(QObject* /*view*/, QEvent* event) override {
        if (event->type() == QEvent::Resize) {
            resize(parentWidget()->size());
        } else if (event->type() == QEvent::FocusOut) {
            deleteLater();
        }
        return false;
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(QPen(QApplication::palette().highlight(), 2));
        painter.drawRect(rect());
    }
};

bool showsItsOwnFocus(const QWidget& widget) {
    return std::ranges::any_of(std::array{"QAbstractButton", "QAbstractSlider", "QAbstractSpinBox", "QComboBox",
                                          "QLabel", "QLineEdit", "QMenuBar", "QTabBar", "QsciScintilla"},
                               [&](const char* kind) { return widget.inherits(kind); });
}

bool takesFocusIn(const QWidget& area, const QWidget* one) {
    return one != nullptr && area.isAncestorOf(one) && one->isVisible() && one->isEnabled() &&
           (one->focusPolicy() & Qt::TabFocus) != 0 && one->focusProxy() == nullptr;
}

/// `from` if there is no other.
QWidget* neighbourIn(const QWidget& area, QWidget& from, bool forward) {
    QWidget* one = &from;
    do {
        one = forward ? one->nextInFocusChain() : one->previousInFocusChain();
    } while (one != &from && !takesFocusIn(area, one));
    return one;
}

} // namespace

void moveFocusInto(QWidget& page) {
    QWidget* target = takesFocusIn(page, page.focusWidget()) ? page.focusWidget() : neighbourIn(page, page, true);
    target->setFocus();
}

void moveFocusOn(QWidget& from, bool forward) {
    from.window()->setAttribute(Qt::WA_KeyboardFocusChange);
    neighbourIn(*from.window(), from, forward)->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
}

void showFocusOfViews(QWidget& window) {
    QObject::connect(qApp, &QApplication::focusChanged, &window, [&window](QWidget* /*before*/, QWidget* now) {
        if (now != nullptr && now->window() == &window && window.testAttribute(Qt::WA_KeyboardFocusChange) &&
            !showsItsOwnFocus(*now)) {
            new FocusRing(*now);
        }
    });
}

} // namespace tutti

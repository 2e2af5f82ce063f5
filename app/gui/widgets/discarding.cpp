#include "gui/widgets/discarding.h"

#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

class DiscardGuard : public QObject {
public:
    DiscardGuard(QDialog& dialog, std::function<bool()> hasChanges)
        : QObject(&dialog), dialog_(dialog), hasChanges_(std::move(hasChanges)) {}

protected:
    bool eventFilter(QObject* /*dialog*/, QEvent* event) override {
        const bool leaves =
            (event->type() == QEvent::Close && event->spontaneous()) ||
            (event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Cancel));
        if (!leaves || !hasChanges_() ||
            QMessageBox::question(&dialog_, tr("Unsaved Changes"), tr("The changes have not been saved. Discard them?"),
                                  QMessageBox::Discard | QMessageBox::Cancel,
                                  QMessageBox::Cancel) == QMessageBox::Discard) {
            return false;
        }
        event->setAccepted(event->type() == QEvent::KeyPress);
        return true;
    }

private:
    QDialog& dialog_;
    std::function<bool()> hasChanges_;
};

} // namespace

void askBeforeDiscarding(QDialog& dialog, std::function<bool()> hasChanges) {
    dialog.installEventFilter(new DiscardGuard(dialog, std::move(hasChanges)));
}

bool mayReplace(QWidget* parent, const Path& file) {
    const QString question =
        QObject::tr("Another program has changed %1. Replace its version?").arg(toQt(file.filename()));
    return QMessageBox::question(parent, QObject::tr("Save"), literalHtml(question)) == QMessageBox::Yes;
}

} // namespace tutti

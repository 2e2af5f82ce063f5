#include "gui/editor/find_field.h"

#include "plots/colours.h"

#include <Qsci/qsciscintilla.h>
#include <QtWidgets>

namespace tutti {

FindField::FindField(QsciScintilla& editor) : QLineEdit(&editor), editor_(editor) {
    setObjectName("findField");
    setAccessibleName(tr("Find"));
    setPlaceholderText(tr("Find"));
    hide();
    connect(this, &QLineEdit::textEdited, this,
            [this] { findFrom(editor_.SendScintilla(QsciScintilla::SCI_GETSELECTIONSTART), true); });
}

void FindField::start() {
    if (editor_.hasSelectedText() && !editor_.selectedText().contains('\n')) {
        setText(editor_.selectedText());
    }
    resize(220, sizeHint().height());
    move(editor_.viewport()->width() - width() - 6, 6);
    setPalette({});
    show();
    selectAll();
    setFocus();
}

void FindField::findFrom(long position, bool forward) {
    int line = 0;
    int index = 0;
    editor_.lineIndexFromPosition(static_cast<int>(position), &line, &index);
    QPalette shades;
    if (!editor_.findFirst(text(), false, false, false, true, forward, line, index)) {
        shades.setColor(QPalette::Text, Colours(shades).critical);
    }
    setPalette(shades);
}

void FindField::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        const bool forward = !event->modifiers().testFlag(Qt::ShiftModifier);
        findFrom(
            editor_.SendScintilla(forward ? QsciScintilla::SCI_GETSELECTIONEND : QsciScintilla::SCI_GETSELECTIONSTART),
            forward);
    } else if (event->key() == Qt::Key_Escape) {
        editor_.setFocus();
    } else {
        QLineEdit::keyPressEvent(event);
    }
    event->accept(); // Else the editor would take a key that the field has no use for.
}

void FindField::focusOutEvent(QFocusEvent* event) {
    QLineEdit::focusOutEvent(event);
    if (event->reason() != Qt::PopupFocusReason) {
        hide();
    }
}

} // namespace tutti

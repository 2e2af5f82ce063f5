// Finds text in an editor, from a field in its corner.
#pragma once

#include <QLineEdit>

class QsciScintilla;

namespace tutti {

/// Enter goes to the next match, Shift+Enter to the one before, and Escape back to the text.
class FindField : public QLineEdit {
public:
    explicit FindField(QsciScintilla& editor);

    void start();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void findFrom(long position, bool forward);

    QsciScintilla& editor_;
};

} // namespace tutti

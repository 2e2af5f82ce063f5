// Labels, buttons and frames in the window's few styles. A label's text is always plain, never HTML.
#pragma once

#include <QComboBox>
#include <QLabel>

class QLineEdit;
class QPushButton;
class QTableView;
class QTextBrowser;

namespace tutti {

enum class TextStyle { Normal, Muted, Heading, Figure, Title };

QLabel* makeLabel(const QString& text, TextStyle style = TextStyle::Normal);
/// A label whose text wraps.
QLabel* makeParagraph(const QString& text, TextStyle style = TextStyle::Normal);
/// A label that stands in the middle of a view that has nothing to show.
QLabel* makePlaceholder(const QString& text);

QPushButton* makeButton(const QString& name, const QString& text, const QString& tip = {});

/// A field for text to find or to filter by, with a button that clears it.
QLineEdit* makeSearchField(const QString& name, const QString& hint, int width);

/// A label that shortens its text with an ellipsis rather than widen the window, and shows all of it as a tool tip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(TextStyle style = TextStyle::Normal, Qt::TextElideMode mode = Qt::ElideRight);

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode mode_;
};

/// Likewise for a list's current choice.
class ElidedComboBox : public QComboBox {
protected:
    void paintEvent(QPaintEvent* event) override;
};

/// Makes a table a plain list, of which one row at a time is selected.
void makeRowList(QTableView& table);

/// A pane for HTML that the caller has escaped. Its links only signal.
QTextBrowser* makeLinkedText(const QString& name);

/// The widget inside a card.
QWidget* framed(QWidget* content);

/// Gives the widget a card's background and border.
template <typename Widget>
Widget* asCard(Widget* widget) {
    widget->setProperty("card", true);
    return widget;
}

} // namespace tutti

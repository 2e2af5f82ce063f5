#include "gui/widgets/labels.h"

#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"

#include <QEvent>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QStylePainter>
#include <QTableView>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace tutti {
namespace {

void setStyle(QLabel& label, TextStyle style) {
    label.setTextFormat(Qt::PlainText);
    if (style == TextStyle::Muted) {
        label.setForegroundRole(QPalette::PlaceholderText);
    } else if (style != TextStyle::Normal) {
        QFont font = label.font();
        font.setPointSizeF(font.pointSizeF() * (style == TextStyle::Heading  ? 1.2
                                                : style == TextStyle::Figure ? 1.6
                                                                             : 2.6));
        font.setWeight(QFont::DemiBold);
        label.setFont(font);
    }
}

} // namespace

QLabel* makeLabel(const QString& text, TextStyle style) {
    auto* label = new QLabel;
    setStyle(*label, style);
    label->setText(text);
    return label;
}

QLabel* makeParagraph(const QString& text, TextStyle style) {
    QLabel* label = makeLabel(text, style);
    label->setWordWrap(true);
    return label;
}

QLabel* makePlaceholder(const QString& text) {
    QLabel* label = makeLabel(text, TextStyle::Muted);
    label->setAlignment(Qt::AlignCenter);
    return label;
}

QPushButton* makeButton(const QString& name, const QString& text, const QString& tip) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setToolTip(tip);
    return button;
}

QLineEdit* makeSearchField(const QString& name, const QString& hint, int width) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(hint);
    field->setAccessibleName(hint);
    field->setClearButtonEnabled(true);
    field->setFixedWidth(width);
    return field;
}

void makeRowList(QTableView& table) {
    table.setFrameShape(QFrame::NoFrame);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setTabKeyNavigation(false);
    table.setAlternatingRowColors(true);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.verticalHeader()->hide();
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 7);
    table.horizontalHeader()->setHighlightSections(false);
}

QTextBrowser* makeLinkedText(const QString& name) {
    auto* text = new QTextBrowser;
    text->setObjectName(name);
    text->setAccessibleName(name);
    text->setFrameShape(QFrame::NoFrame);
    text->setOpenLinks(false);
    text->document()->setDocumentMargin(8);
    return text;
}

QWidget* framed(QWidget* content) {
    auto* frame = asCard(new QFrame);
    fillWith(*frame, makeColumn({content}), {2, 2, 2, 2});
    return frame;
}

ElidedLabel::ElidedLabel(TextStyle style, Qt::TextElideMode mode) : mode_(mode) {
    tutti::setStyle(*this, style);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, QLabel::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        setToolTip(sizeHint().width() > width() ? literalHtml(text()) : QString());
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.drawText(rect(), static_cast<int>(alignment()), fontMetrics().elidedText(text(), mode_, width()));
}

void ElidedComboBox::paintEvent(QPaintEvent* /*event*/) {
    QStyleOptionComboBox option;
    initStyleOption(&option);
    const QRect field = style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
    option.currentText = fontMetrics().elidedText(option.currentText, Qt::ElideRight, field.width() - 4);
    QStylePainter painter(this);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

} // namespace tutti

// Rows and columns of widgets, each written as one list.
#pragma once

#include <QMargins>
#include <initializer_list>

class QHBoxLayout;
class QLayout;
class QVBoxLayout;
class QWidget;

namespace tutti {

/// A widget or a layout, with its share of the spare room.
struct LayoutPart {
    LayoutPart(QWidget* part, int share = 0) : widget(part), stretch(share) {}
    LayoutPart(QLayout* part, int share = 0) : layout(part), stretch(share) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch;
};

QHBoxLayout* makeRow(std::initializer_list<LayoutPart> parts);
QVBoxLayout* makeColumn(std::initializer_list<LayoutPart> parts);

/// Gives the widget that layout, with these margins in place of the style's.
void fillWith(QWidget& widget, QLayout* layout, const QMargins& margins = {});
/// A new widget that is filled in the same way.
QWidget* makePanel(QLayout* layout, const QMargins& margins = {});

} // namespace tutti

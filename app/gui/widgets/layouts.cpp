#include "gui/widgets/layouts.h"

#include <QBoxLayout>
#include <QWidget>

namespace tutti {
namespace {

template <typename Layout>
Layout* makeBoxLayout(std::initializer_list<LayoutPart> parts) {
    auto* box = new Layout;
    for (const LayoutPart& part : parts) {
        if (part.widget != nullptr) {
            box->addWidget(part.widget, part.stretch);
        } else {
            box->addLayout(part.layout, part.stretch);
        }
    }
    return box;
}

} // namespace

QHBoxLayout* makeRow(std::initializer_list<LayoutPart> parts) {
    return makeBoxLayout<QHBoxLayout>(parts);
}

QVBoxLayout* makeColumn(std::initializer_list<LayoutPart> parts) {
    return makeBoxLayout<QVBoxLayout>(parts);
}

void fillWith(QWidget& widget, QLayout* layout, const QMargins& margins) {
    layout->setContentsMargins(margins);
    widget.setLayout(layout);
}

QWidget* makePanel(QLayout* layout, const QMargins& margins) {
    auto* panel = new QWidget;
    fillWith(*panel, layout, margins);
    return panel;
}

} // namespace tutti

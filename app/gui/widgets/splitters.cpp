#include "gui/widgets/splitters.h"

#include <QSettings>

namespace tutti {
namespace {

/// It holds the sizes that the user has dragged a splitter to. The others follow the defaults.
constexpr const char* draggedSizes = "draggedSizes";

QString keyOf(const QSplitter& splitter) {
    return "splitters/" + splitter.objectName();
}

} // namespace

QSplitter* makeSplitter(const char* name, Qt::Orientation orientation, QWidget* first, QWidget* second, int percent) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({100 * percent, 100 * (100 - percent)});
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(7);
    QObject::connect(splitter, &QSplitter::splitterMoved, splitter,
                     [splitter] { splitter->setProperty(draggedSizes, splitter->saveState()); });
    return splitter;
}

void saveSplitters(const QWidget& window) {
    QSettings settings;
    for (const QSplitter* splitter : window.findChildren<QSplitter*>()) {
        if (const QVariant sizes = splitter->property(draggedSizes); sizes.isValid()) {
            settings.setValue(keyOf(*splitter), sizes);
        }
    }
}

void restoreSplitters(const QWidget& window) {
    const QSettings settings;
    for (QSplitter* splitter : window.findChildren<QSplitter*>()) {
        splitter->restoreState(settings.value(keyOf(*splitter)).toByteArray());
    }
}

} // namespace tutti

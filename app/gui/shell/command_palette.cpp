#include "gui/shell/command_palette.h"

#include "core/lists.h"
#include "gui/widgets/layouts.h"

#include <QtWidgets>

namespace tutti {
namespace {

struct PaletteEntry {
    QString title;
    QString keys;
    QPointer<QObject> owner;
    std::function<void()> perform;
};

QString withoutMnemonic(const QString& text) {
    return QString(text).replace(QRegularExpression("&(.)"), "\\1");
}

void addMenuEntries(std::vector<PaletteEntry>& entries, const QString& place, const QList<QAction*>& actions) {
    for (QAction* action : actions) {
        const QString own = withoutMnemonic(action->text());
        const QString title = own.startsWith(place.chopped(place.isEmpty() ? 0 : 2) + ' ') ? own : place + own;
        if (const QMenu* menu = action->menu()) {
            addMenuEntries(entries, title + ": ", menu->actions());
        } else if (action->isEnabled() && !action->text().isEmpty() && action->objectName() != "palette") {
            entries.push_back({title, action->shortcut().toString(QKeySequence::NativeText), action,
                               [action] { action->trigger(); }});
        }
    }
}

std::vector<PaletteEntry> entriesOf(const QMainWindow& window) {
    std::vector<PaletteEntry> entries;
    std::vector<PaletteEntry> cards;
    for (QAbstractButton* button : window.findChildren<QAbstractButton*>()) {
        const QString title = withoutMnemonic(button->text());
        if (!button->isVisible() || !button->isEnabled() || button->window() != &window ||
            qobject_cast<QToolBar*>(button->parent()) != nullptr) { // The menus have a toolbar's.
            continue;
        }
        const auto click = [button] { button->click(); };
        if (const auto* push = qobject_cast<QPushButton*>(button); push != nullptr && push->menu() != nullptr) {
            addMenuEntries(entries, title + ": ", push->menu()->actions());
        } else if (button->property("card").toBool()) {
            cards.push_back({QObject::tr("Open: %1").arg(button->accessibleName()), {}, button, click});
        } else if (!title.isEmpty()) {
            entries.push_back({!button->isCheckable() ? title
                               : button->isChecked()  ? QObject::tr("Turn Off: %1").arg(title)
                                                      : QObject::tr("Turn On: %1").arg(title),
                               {},
                               button,
                               click});
        }
    }
    for (QTabWidget* tabs : window.findChildren<QTabWidget*>()) {
        for (int tab = 0; tabs->isVisible() && tab < tabs->count(); ++tab) {
            if (tab != tabs->currentIndex() && tabs->isTabVisible(tab) && tabs->isTabEnabled(tab)) {
                entries.push_back(
                    {QObject::tr("Show: %1").arg(withoutMnemonic(tabs->tabText(tab))), {}, tabs, [tabs, tab] {
                         tabs->setCurrentIndex(tab);
                     }});
            }
        }
    }
    addMenuEntries(entries, {}, window.menuBar()->actions());
    append(entries, cards);
    return entries;
}

} // namespace

CommandPalette::CommandPalette(QMainWindow* window) : QDialog(window) {
    const std::vector<PaletteEntry> entries = entriesOf(*window);
    setWindowTitle(tr("Commands"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(560, 440);
    auto* filter = new QLineEdit;
    filter->setObjectName("paletteFilter");
    filter->setAccessibleName(tr("Command"));
    filter->setPlaceholderText(tr("Type part of a command"));
    auto* list = new QTreeWidget;
    list->setObjectName("commands");
    list->setAccessibleName(windowTitle());
    list->setColumnCount(2);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    list->setFocusPolicy(Qt::NoFocus);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    setLayout(makeColumn({filter, list}));

    const auto fill = [=] {
        list->clear();
        const QStringList words = filter->text().split(' ', Qt::SkipEmptyParts);
        for (int place = 0; place < std::ssize(entries); ++place) {
            const PaletteEntry& entry = entries[place];
            if (std::ranges::all_of(
                    words, [&](const QString& word) { return entry.title.contains(word, Qt::CaseInsensitive); })) {
                (new QTreeWidgetItem(list, {entry.title, entry.keys}))->setData(0, Qt::UserRole, place);
            }
        }
        list->setCurrentItem(list->topLevelItem(0));
        if (list->topLevelItemCount() == 0) {
            (new QTreeWidgetItem(list, {tr("No command on this page matches.")}))->setFlags(Qt::NoItemFlags);
        }
    };
    const auto perform = [=, this] {
        if (const QTreeWidgetItem* item = list->currentItem(); item != nullptr && !item->isDisabled()) {
            const PaletteEntry& entry = entries.at(item->data(0, Qt::UserRole).toInt());
            if (entry.owner) {
                QTimer::singleShot(0, entry.owner, entry.perform);
            }
            accept();
        }
    };
    for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Down, Qt::Key_PageUp, Qt::Key_PageDown}) {
        addAction({}, key, list, [list, key] {
            QKeyEvent press(QEvent::KeyPress, key, {});
            QApplication::sendEvent(list, &press);
        });
    }
    connect(filter, &QLineEdit::textChanged, this, fill);
    connect(filter, &QLineEdit::returnPressed, this, perform);
    connect(list, &QTreeWidget::itemClicked, this, perform);
    fill();
}

} // namespace tutti

#include "gui/results/choices.h"

#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

void makeCompact(QComboBox& box, const char* name, int letters) {
    box.setObjectName(name);
    box.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box.setMinimumContentsLength(letters);
    box.setMaxVisibleItems(24);
}

} // namespace

QComboBox* makeSetBox(ResultLibrary& library) {
    auto* box = new ElidedComboBox;
    makeCompact(*box, "resultSet", 16);
    box->setAccessibleName(QObject::tr("Results shown"));
    QObject::connect(&library, &ResultLibrary::changed, box, [box, &library] {
        const std::vector<SharedResults> sets = library.sets();
        QStringList titles;
        std::ranges::transform(sets, std::back_inserter(titles),
                               [](const SharedResults& set) { return toQt(set->title()); });
        const QSet<QString> distinct(titles.begin(), titles.end());
        while (box->count() > titles.size()) {
            box->removeItem(box->count() - 1);
        }
        for (int i = 0; i < titles.size(); ++i) { // In place, since the list may be open.
            const QString file = toQt(sets[i]->file);
            const QString title =
                distinct.size() < titles.size() ? titles[i] + " – " + QFileInfo(file).fileName() : titles[i];
            if (i < box->count()) {
                box->setItemText(i, title);
            } else {
                box->addItem(title);
            }
            box->setItemData(i, literalHtml(file), Qt::ToolTipRole);
        }
        box->setCurrentIndex(static_cast<int>(std::ranges::find(sets, library.current()) - sets.begin()));
    });
    QObject::connect(box, &QComboBox::activated, &library,
                     [&library](int index) { library.setCurrent(library.sets().at(index)); });
    return box;
}

void addLabelled(QHBoxLayout& row, const QString& label, QWidget* field, int stretch) {
    auto* text = new QLabel(label);
    text->setBuddy(field);
    field->setAccessibleName(QString(label).remove('&'));
    row.setSpacing(6);
    row.addSpacing(row.isEmpty() ? 0 : 6);
    row.addWidget(text);
    row.addWidget(field, stretch);
}

ColumnBox::ColumnBox(const char* name) {
    makeCompact(*this, name, 8);
}

void ColumnBox::offer(const Ranking& ranking) {
    bool same = count() == std::ssize(ranking.columns);
    for (int i = 0; same && i < count(); ++i) {
        same = itemText(i) == toQt(ranking.columns[i].name);
    }
    if (!same) {
        const QString chosen = currentText();
        clear();
        std::ranges::for_each(ranking.columns, [this](const BinnedColumn& one) { addItem(toQt(one.name)); });
        setCurrentIndex(findText(chosen));
    }
}

std::optional<std::size_t> ColumnBox::column() const {
    return currentIndex() < 0 ? std::nullopt : std::optional<std::size_t>(currentIndex());
}

ObjectiveBox::ObjectiveBox(const char* name) {
    makeCompact(*this, name, 12);
}

void ObjectiveBox::offer(const std::vector<std::string>& columns, const QString& none) {
    clear();
    if (!none.isEmpty()) {
        addItem(none);
    }
    for (const bool highest : {false, true}) {
        for (const std::string& column : columns) {
            addItem((highest ? tr("highest %1") : tr("lowest %1")).arg(toQt(column)),
                    toQt((highest ? "max:" : "min:") + column));
        }
    }
}

std::optional<Objective> ObjectiveBox::objective() const {
    return currentData().isValid() ? std::optional(Objective::parse(currentData().toString().toStdString()))
                                   : std::nullopt;
}

bool ObjectiveBox::setObjective(const std::optional<Objective>& objective) {
    const int index = objective ? findData(toQt((objective->highest ? "max:" : "min:") + objective->column)) : 0;
    setCurrentIndex(std::max(index, 0));
    return index >= 0;
}

} // namespace tutti

#include "gui/space/parameter_table.h"

#include "core/text.h"
#include "gui/editor/code_editor.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"
#include "space/editing.h"

#include <QHeaderView>

namespace tutti {

ParameterTable::ParameterTable() : QTableWidget(0, 3) {
    setObjectName("parameters");
    setAccessibleName(tr("Parameters"));
    setHorizontalHeaderLabels({tr("Parameter"), tr("Values"), tr("Count")});
    makeRowList(*this);
    setSelectionBehavior(SelectItems);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(ValuesColumn, QHeaderView::Stretch);
    horizontalHeaderItem(CountColumn)->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    connect(this, &QTableWidget::itemChanged, this, &ParameterTable::writeBack);
    connect(this, &QTableWidget::itemActivated, this, [this](const QTableWidgetItem* cell) {
        if (!cell->flags().testFlag(Qt::ItemIsEditable)) {
            emit lineWanted(lines_.at(cell->row()));
        }
    });
}

void ParameterTable::setParameters(const std::vector<Space::Declaration>& parameters, CodeEditor* editor) {
    const QSignalBlocker notTheUser(this);
    editor_ = editor;
    lines_.clear();
    setRowCount(static_cast<int>(parameters.size()));
    for (const Space::Declaration& parameter : parameters) {
        const std::string line = editor != nullptr ? editor->lineBytes(parameter.line) : "";
        const std::optional<TextSpan> plain = plainValuesIn(line);
        const QString computed = parameter.length ? toQt(abridged(lanaiList(parameter.values), 300))
                                                  : tr("depends on %1").arg(toQt(join(parameter.dependsOn, ", ")));
        const QStringList texts{toQt(parameter.name), plain ? toQt(line.substr(plain->start, plain->length)) : computed,
                                parameter.length ? toQt(withThousands(*parameter.length)) : tr("varies")};
        for (int column = 0; column < texts.size(); ++column) {
            const bool editable = plain && column == ValuesColumn;
            auto* cell = new QTableWidgetItem(texts[column]);
            cell->setFlags(cell->flags().setFlag(Qt::ItemIsEditable, editable));
            cell->setToolTip(
                literalHtml(computed + "\n" +
                            (editable ? tr("Double-click to edit them.") : tr("Double-click to go to its line."))));
            cell->setTextAlignment((column == CountColumn ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
            setItem(static_cast<int>(lines_.size()), column, cell);
        }
        lines_.push_back(parameter.line);
    }
}

void ParameterTable::writeBack(const QTableWidgetItem* cell) {
    const int line = lines_.at(cell->row());
    const std::string text = editor_ ? editor_->lineBytes(line) : "";
    // The text may have moved on since the table was filled.
    if (const auto plain = plainValuesIn(text);
        plain && toQt(text).section('=', 0, 0).contains(item(cell->row(), NameColumn)->text())) {
        editor_->replaceInLine(line, plain->start, plain->length, asValues(cell->text().toStdString()));
    }
}

} // namespace tutti

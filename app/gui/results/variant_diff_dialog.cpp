#include "gui/results/variant_diff_dialog.h"

#include "core/lists.h"
#include "core/text.h"
#include "gui/jobs/latest_job.h"
#include "gui/shell/session.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/table_view.h"
#include "plots/colours.h"
#include "plots/qt_text.h"
#include "tune/explain/variant_diff.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// The rows of a diff: the left instruction, the right one, and the source line.
class CodeDiffModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    const VariantDiff& diff() const { return diff_; }
    void setDiff(VariantDiff diff) {
        beginResetModel();
        diff_ = std::move(diff);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(diff_.rows.size());
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 3; }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        const QString set = nameOf(diff_.listings[1].set);
        const QStringList titles{tr("Left, in %1").arg(set), tr("Right, in %1").arg(set), tr("Source line")};
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles.value(section) : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const VariantDiff::Row& row = diff_.rows.at(index.row());
        const auto side = static_cast<std::size_t>(index.column());
        if (side == 2) {
            const Instruction& main = diff_.instructionOf(row);
            return role == Qt::DisplayRole && main.line > 0
                       ? QString("%1:%2").arg(toQt(Path(main.file).filename()), QString::number(main.line))
                       : QVariant();
        }
        if (!row.places.at(side)) {
            return {};
        }
        if (role == Qt::BackgroundRole && !diff_.isSame(row)) {
            const Colours colours(QApplication::palette());
            return translucent(side == 0 ? colours.critical : colours.measurement, 0.2F);
        }
        return role == Qt::DisplayRole ? toQt(diff_.listings.at(side).instructions[*row.places.at(side)].text)
                                       : QVariant();
    }

private:
    VariantDiff diff_;
};

class VariantDiffDialog : public QDialog {
public:
    VariantDiffDialog(Session& session, const Experiment& experiment, const std::array<NamedValues, 2>& values,
                      QWidget* parent)
        : QDialog(parent), project_(session.workspace().file()),
          request_{experiment.kernel, experiment.device, experiment.size,
                   listOf(experiment.search.settings, Setting::parse)} {
        setObjectName("variantDiff");
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(tr("Compare Variants of %1").arg(toQt(experiment.title())));
        auto* form = new QFormLayout;
        for (std::size_t side = 0; side < 2; ++side) {
            fields_.at(side) = new QLineEdit(toQt(Setting::textOf(values.at(side))));
            fields_.at(side)->setObjectName(side == 0 ? "leftVariant" : "rightVariant");
            form->addRow(side == 0 ? tr("&Left") : tr("&Right"), fields_.at(side));
        }
        QPushButton* compare = makeButton("compareVariants", tr("&Compare"));
        compare->setDefault(true);
        timed_->setToolTip(tr("Run both in turns, with counters. Nothing is stored"));
        timed_->setEnabled(session.idle() &&
                           contains(session.devices->available(), experiment.device.id, &DeviceInfo::id));
        status_->setObjectName("diffStatus");
        setLayout(makeColumn({makeRow({{form, 1}, makeColumn({timed_, compare})}), status_, {makeViews(), 1}}));
        resize(1240, 720);
        connect(compare, &QPushButton::clicked, this, &VariantDiffDialog::start);
        start();
    }

private:
    QWidget* makeViews() {
        const QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
        code_->setObjectName("codeDiff");
        code_->setAccessibleName(tr("Machine code"));
        code_->setModel(model_);
        makeRowList(*code_);
        code_->setAlternatingRowColors(false);
        code_->setFont(fixed);
        code_->verticalHeader()->setDefaultSectionSize(QFontMetrics(fixed).height() + 2);
        code_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
        code_->horizontalHeader()->setSectionResizeMode(2, QHeaderView::Fixed);
        code_->horizontalHeader()->setStretchLastSection(false);
        code_->setColumnWidth(2, 170);
        source_->setObjectName("diffSource");
        source_->setAccessibleName(tr("Source"));
        source_->setReadOnly(true);
        source_->setLineWrapMode(QPlainTextEdit::NoWrap);
        source_->setFont(fixed);
        connect(code_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& index) {
                    if (index.isValid()) {
                        showSourceOf(model_->diff().instructionOf(model_->diff().rows.at(index.row())));
                    }
                });
        connect(lines_, &QTableView::clicked, this, [this](const QModelIndex& index) {
            goToCodeOf(index.siblingAtColumn(0).data().toString().toStdString(),
                       index.siblingAtColumn(1).data().toInt());
        });
        connect(source_, &QPlainTextEdit::cursorPositionChanged, this, [this] {
            if (source_->hasFocus()) {
                goToCodeOf(shownFile_, source_->textCursor().blockNumber() + 1);
            }
        });
        QSplitter* tables = makeSplitter("diffTables", Qt::Vertical, framed(figures_), framed(lines_), 55);
        QSplitter* listing = makeSplitter("diffListing", Qt::Vertical, framed(code_), source_, 68);
        return makeSplitter("diffSides", Qt::Horizontal, tables, listing, 30);
    }

    void start() try {
        request_.values = {Setting::valuesOf(fields_[0]->text().toStdString()),
                           Setting::valuesOf(fields_[1]->text().toStdString())};
        request_.run = timed_->isChecked();
        status_->setText(request_.run ? tr("Compiling and running both…") : tr("Compiling both…"));
        job_.start(
            [project = project_, request = request_](const std::stop_token& stop) {
                RunControl control;
                const std::stop_callback passOn(stop, [&] { control.stop(); });
                return VariantDiff::of(Project::load(project), request, control);
            },
            [this](VariantDiff diff) { showDiff(std::move(diff)); },
            [this](const Error& error) { status_->setText(error.what()); });
    } catch (const Error& error) {
        status_->setText(error.what());
    }

    void showDiff(VariantDiff diff) {
        status_->setText(diff.notes.empty()
                             ? tr("Click an instruction for its source line, or a source line for its instructions.")
                             : toQt(join(diff.notes, " ")));
        figures_->setTable(diff.figures);
        lines_->setTable(diff.changesByLine());
        shownFile_.clear();
        source_->clear();
        // The first change that has a source line, or else the next best.
        const auto start = std::ranges::max_element(diff.rows, {}, [&](const VariantDiff::Row& row) {
            return std::pair(diff.sources.contains(diff.instructionOf(row).file), !diff.isSame(row));
        });
        const auto row = static_cast<int>(start - diff.rows.begin());
        model_->setDiff(std::move(diff));
        code_->setCurrentIndex(model_->index(row, 0));
    }

    void showSourceOf(const Instruction& instruction) {
        const auto file = model_->diff().sources.find(instruction.file);
        if (file == model_->diff().sources.end()) {
            source_->setExtraSelections({});
            return;
        }
        const QSignalBlocker quiet(source_);
        if (std::exchange(shownFile_, instruction.file) != instruction.file) {
            source_->setPlainText(toQt(join(file->second, "\n")));
        }
        QTextEdit::ExtraSelection line{QTextCursor(source_->document()->findBlockByNumber(instruction.line - 1)), {}};
        line.format.setBackground(translucent(Colours(palette()).best, 0.3F));
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
        source_->setExtraSelections({line});
        if (!source_->hasFocus()) {
            source_->setTextCursor(line.cursor);
            source_->centerCursor();
        }
    }

    void goToCodeOf(const std::string& file, int line) {
        const VariantDiff& diff = model_->diff();
        const auto found = std::ranges::find_if(diff.rows, [&](const VariantDiff::Row& row) {
            return std::ranges::any_of(std::array{0, 1}, [&](std::size_t side) {
                const std::optional<std::size_t> place = row.places.at(side);
                return place && diff.listings.at(side).instructions[*place].line == line &&
                       diff.listings.at(side).instructions[*place].file == file;
            });
        });
        if (found != diff.rows.end()) {
            const QModelIndex index = model_->index(static_cast<int>(found - diff.rows.begin()), 0);
            code_->setCurrentIndex(index);
            code_->scrollTo(index, QAbstractItemView::PositionAtTop);
            showSourceOf({.file = file, .line = line});
        }
    }

    Path project_;
    DiffRequest request_;
    LatestJob job_;
    std::string shownFile_;
    std::array<QLineEdit*, 2> fields_{};
    QCheckBox* timed_ = new QCheckBox(tr("&Time them too"));
    ElidedLabel* status_ = new ElidedLabel(TextStyle::Muted);
    TableView* figures_ = new TableView("diffFigures", tr("Figures"));
    TableView* lines_ = new TableView("diffLines", tr("Instructions by source line"));
    CodeDiffModel* model_ = new CodeDiffModel(this);
    QTableView* code_ = new QTableView;
    QPlainTextEdit* source_ = new QPlainTextEdit;
};

} // namespace

void showVariantDiff(Session& session, const Experiment& experiment, const std::array<NamedValues, 2>& values,
                     QWidget* parent) {
    (new VariantDiffDialog(session, experiment, values, parent->window()))->show();
}

} // namespace tutti

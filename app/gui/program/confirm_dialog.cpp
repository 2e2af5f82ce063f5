#include "capture/confirm.h"
#include "core/text.h"
#include "gui/program/program_dialog.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

QWidget* makeConfirmationPane(const capture::Confirmation& confirmed) {
    QLabel* headline = makeParagraph(toQt(confirmed.headline()));
    headline->setObjectName("confirmedHeadline");
    QVBoxLayout* column = makeColumn({headline});
    if (confirmed.replaced > 0) {
        auto* times = new TableView("confirmedTimes", QObject::tr("Predicted and measured times"));
        times->setTable(confirmed.table());
        times->setFixedHeight(times->horizontalHeader()->sizeHint().height() + times->verticalHeader()->length() + 4);
        column->addWidget(times);
    }
    if (!confirmed.notes.empty()) {
        column->addWidget(makeParagraph(toQt(join(confirmed.notes, "\n")), TextStyle::Muted));
    }
    if (const std::vector<std::string> edits = confirmed.edits(); !edits.empty()) {
        column->addWidget(makeLabel(QObject::tr("To make it permanent"), TextStyle::Heading));
        column->addWidget(makeTerminalText("confirmedEdits", toQt(join(edits, "\n\n"))), 1);
    } else {
        column->addStretch();
    }
    return makePanel(column, {8, 8, 8, 8});
}

class ConfirmDialog : public ProgramDialog {
public:
    ConfirmDialog(Session& session, QWidget* parent, const capture::UserProgram& program)
        : ProgramDialog(session, parent, tr("Confirm in the Program"),
                        tr("Tutti runs the program with and without the winner in its kernel's place, in turns. None "
                           "of the program's files is changed."),
                        tr("Co&nfirm")) {
        setProgram(program);
        rounds_->setObjectName("rounds");
        rounds_->setRange(1, 1000);
        rounds_->setValue(capture::usualRounds);
        form_->addRow(tr("&Rounds"), rounds_);
        resize(780, 720);
    }

private:
    ProgramJob::Work workFor(const capture::UserProgram& program) override {
        if (!session_.prepareJob(Documents::Project)) {
            return {};
        }
        return [this, program, file = session_.workspace().file(),
                rounds = rounds_->value()](const capture::ProgramConsole& console, const RunControl& control) {
            return [this, confirmed = confirmWinners(Project::load(file), program, rounds, console, control)] {
                showOutcome(tr("Outcome"), makeConfirmationPane(confirmed));
                showStatus(confirmed.replaced > 0 ? tr("The project's report now has this too.") : QString());
            };
        };
    }

    QSpinBox* rounds_ = new QSpinBox;
};

} // namespace

void askToConfirm(Session& session, QWidget* parent, const capture::UserProgram& program) {
    (new ConfirmDialog(session, parent, program))->open();
}

} // namespace tutti

// A kernel's runs, with the diff of each, the choice of a baseline, and the check against exported winners.
#include "gui/results/panes.h"
#include "gui/shell/session.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/splitters.h"
#include "gui/widgets/table_view.h"
#include "plots/colours.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "store/history.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// Its colours are translucent, so they suit both themes.
class DiffHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override {
        const Colours colours(QApplication::palette());
        QTextCharFormat format;
        if (line.startsWith("---") || line.startsWith("+++") || line.startsWith("@@")) {
            format.setFontWeight(QFont::Bold);
        } else if (line.startsWith('+') || line.startsWith('-')) {
            format.setBackground(translucent(line.startsWith('+') ? colours.measurement : colours.critical, 0.22F));
        }
        setFormat(0, static_cast<int>(line.size()), format);
    }
};

class HistoryPane : public ResultsPane {
public:
    explicit HistoryPane(Session& session) : session_(session) {
        diff_->setObjectName("runDiff");
        diff_->setAccessibleName(tr("What the run changed"));
        diff_->setReadOnly(true);
        diff_->setLineWrapMode(QPlainTextEdit::NoWrap);
        diff_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        new DiffHighlighter(diff_->document());
        table_->setWidestColumn(200);
        fillWith(body(),
                 makeColumn({{makeSplitter("historyDiff", Qt::Vertical, table_, diff_, 40), 1},
                             makeRow({{caption_, 1}, baseline_, check_})}),
                 {8, 6, 6, 4});
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &HistoryPane::showChosenRun);
        connect(baseline_, &QPushButton::clicked, this, &HistoryPane::toggleBaseline);
        connect(check_, &QPushButton::clicked, this, &HistoryPane::askToCheck);
        connect(&session, &Session::idleChanged, this, &HistoryPane::showState);
        connect(&session.examining, &ExaminingJob::checked, this, &HistoryPane::showChecks);
    }

    bool settled() const override { return ResultsPane::settled() && !diffing_.running() && !writing_.running(); }

protected:
    void compute(const SharedView& view) override {
        const ResultSet& set = view->set();
        if (!set.experiment) {
            say(tr("Only Tutti's own database keeps a kernel's earlier runs."));
            return;
        }
        work([view] { return runsLike(ResultReader(view->set().file), *view->set().experiment); },
             [this, view](std::vector<KernelRun> runs) {
                 const bool sameRuns = runs.size() == runs_.size() && table_->chosenRow();
                 set_ = view->ranking->set;
                 runs_ = std::move(runs);
                 table_->setTable(historyTable(runs_));
                 if (!sameRuns) {
                     table_->selectRow(static_cast<int>(runs_.size()) - 1);
                 }
                 showChosenRun();
             });
    }

private:
    const KernelRun* chosenRun() const {
        const std::optional<std::size_t> row = table_->chosenRow();
        return row && *row < runs_.size() ? &runs_[*row] : nullptr;
    }

    void showState() {
        const KernelRun* run = chosenRun();
        baseline_->setEnabled(run != nullptr && run->winner && session_.idle());
        baseline_->setText(run != nullptr && run->isBaseline ? tr("Clear the &Baseline") : tr("Make It the &Baseline"));
        check_->setVisible(set_ && belongsToProject(*set_, session_));
        check_->setEnabled(session_.idle());
    }

    void showChosenRun() {
        showState();
        const KernelRun* run = chosenRun();
        const KernelRun* earlier = run != nullptr ? runToCompareWith(runs_, *run) : nullptr;
        if (earlier == nullptr) {
            diffing_.cancel();
            caption_->clear();
            diff_->setPlainText(
                runs_.size() == 1
                    ? tr("This is the only run so far. Edit the kernel and tune it again, and the diff shows here.")
                : run != nullptr ? tr("The other runs are compared with this one.")
                                 : QString());
            return;
        }
        caption_->setText(tr("From run %1 to run %2").arg(earlier->experiment.id).arg(run->experiment.id));
        diffing_.start([file = set_->file, before = *earlier, after = *run](
                           const std::stop_token&) { return differencesBetween(ResultReader(file), before, after); },
                       [this](const std::string& text) { diff_->setPlainText(toQt(text)); },
                       [this](const Error& error) { diff_->setPlainText(error.what()); });
    }

    void toggleBaseline() {
        const KernelRun* run = chosenRun();
        writing_.start(
            [file = set_->file, id = run->experiment.id, chosen = !run->isBaseline](const std::stop_token&) {
                chooseBaselineRun(file, id, chosen);
                return true;
            },
            [this](bool /*done*/) {
                session_.library.noteChange();
                recompute();
            },
            [this](const Error& error) { session_.problems->addError(error); });
    }

    void askToCheck() {
        const Path project = session_.workspace().file();
        const QString file = askFileToOpen(this, tr("Check Exported Winners"), toQt(project.parent_path()),
                                           {tr("Exported winners (*.json)")});
        if (!file.isEmpty() && session_.prepareJob(Documents::Project)) {
            session_.examining.checkWinners(project, {toPath(file)});
        }
    }

    void showChecks(const std::vector<WinnerCheck>& checks) {
        auto* table = new TableView("winnerChecks", tr("Exported winners"));
        table->setTable(checkTable(checks));
        auto* dialog = new QDialog(window());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setWindowTitle(tr("Exported Winners"));
        dialog->setLayout(makeColumn({makeLabel(toQt(describeChecks(checks)), TextStyle::Heading), table}));
        dialog->resize(980, 280);
        dialog->show();
    }

    Session& session_;
    SharedResults set_;
    std::vector<KernelRun> runs_;
    LatestJob diffing_;
    LatestJob writing_;
    TableView* table_ = new TableView("runs", tr("Runs"));
    QPlainTextEdit* diff_ = new QPlainTextEdit;
    ElidedLabel* caption_ = new ElidedLabel(TextStyle::Muted);
    QPushButton* baseline_ =
        makeButton("chooseBaseline", {}, tr("Later runs are compared with the baseline, and not with the run before"));
    QPushButton* check_ =
        makeButton("checkWinners", tr("Check Exported Winners…"),
                   tr("Verify and time the winners of an exported JSON file, as `tutti regress` does"));
};

} // namespace

ResultsPane* makeHistoryPane(Session& session) {
    return new HistoryPane(session);
}

} // namespace tutti

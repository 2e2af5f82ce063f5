// Why It Wins: the winner beside a neighbour in each parameter, and what to try next.
#include "core/lists.h"
#include "core/text.h"
#include "gui/results/panes.h"
#include "gui/results/variant_diff_dialog.h"
#include "gui/shell/session.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/table_view.h"
#include "plots/qt_text.h"
#include "store/analysis/tables.h"
#include "tune/explain/widening.h"

#include <QtWidgets>

namespace tutti {
namespace {

class WhyPane : public ResultsPane {
public:
    explicit WhyPane(Session& session) : session_(session) {
        table_->setWidestColumn(190);
        table_->setWordWrap(true);
        table_->setColumnTips({{},
                               tr("Its value in the winner"),
                               tr("Its value in the nearest variant that has another"),
                               tr("How far that variant is from the winner")});
        table_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
        remark_->setObjectName("explanationRemark");
        steps_->setColumnStretch(0, 1);
        steps_->setVerticalSpacing(4);
        fillWith(body(), makeColumn({steps_, {table_, 1}, makeRow({{remark_, 1}, explain_})}), {8, 6, 6, 4});

        connect(explain_, &QPushButton::clicked, this, &WhyPane::explain);
        connect(&session, &Session::idleChanged, this, &WhyPane::showState);
        connect(&session, &Session::explanationWanted, this, [this] {
            wantsExplanation_ = true;
            recompute();
        });
        connect(table_, &QTableView::activated, this,
                [this](const QModelIndex& index) { compareWith(table_->rowOf(index)); });
        connect(table_->horizontalHeader(), &QHeaderView::sectionResized, table_, &QTableView::resizeRowsToContents);
    }

protected:
    void compute(const SharedView& view) override {
        if (!view->winner) {
            say(tr("No selected result worked, so there is no winner to explain."));
            return;
        }
        work(
            [view] {
                const ResultSet& set = view->set();
                const NamedValues winner = set.configuration(view->ranking->rows[*view->winner]);
                const bool isWhole = view->brushes.empty() && view->ranking->objective.column == timeColumn;
                std::optional<Explanation> found =
                    set.experiment && isWhole ? Explanation::stored(ResultReader(set.file), *set.experiment, winner)
                                              : std::nullopt;
                Table table =
                    found ? found->neighbourTable() : winnerTable(*view->ranking, view->selection, *view->winner);
                return std::pair(std::move(found), std::move(table));
            },
            [this, view](auto found) {
                shown_ = view;
                explanation_ = std::move(found.first);
                table_->setTable(std::move(found.second));
                table_->resizeRowsToContents();
                listSteps();
                showState();
                if (std::exchange(wantsExplanation_, false) && !explanation_ && explain_->isEnabled()) {
                    explain();
                }
            });
    }

private:
    bool isOwn() const { return shown_ && belongsToProject(shown_->set(), session_); }

    void showState() {
        explain_->setVisible(isOwn());
        explain_->setEnabled(isOwn() && session_.idle());
        explain_->setText(explanation_ ? tr("E&xplain Again") : tr("E&xplain"));
        for (QPushButton* button : findChildren<QPushButton*>("takeStep")) {
            button->setEnabled(explain_->isEnabled());
        }
        remark_->setText(explanation_ ? toQt(join(explanation_->notes, " ")) +
                                            (isOwn() ? tr(" Double-click a row to compare the machine code.") : "")
                         : isOwn()
                             ? tr("These are stored results. Explain measures the neighbours, names causes, and "
                                  "proposes next steps.")
                             : tr("These are stored results. Causes and next steps need the project and its device."));
        remark_->setText(remark_->text().trimmed());
    }

    void listSteps() {
        while (QLayoutItem* item = steps_->takeAt(0)) {
            item->widget()->hide();
            item->widget()->deleteLater();
            delete item;
        }
        int row = 0;
        for (const NextStep& step : explanation_ ? explanation_->nextSteps : std::vector<NextStep>()) {
            QLabel* text = makeParagraph({});
            text->setObjectName("nextStep");
            text->setTextFormat(Qt::RichText);
            text->setText(QString("<b>%1. %2</b> %3")
                              .arg(QString::number(row + 1), toQt(step.advice).toHtmlEscaped(),
                                   toQt(step.evidence).toHtmlEscaped()));
            steps_->addWidget(text, row, 0);
            if (!step.moreValues.empty() && isOwn()) {
                QPushButton* button = makeButton("takeStep", tr("Widen and Tune"),
                                                 tr("Add the values to the space's file, and run the sweep"));
                connect(button, &QPushButton::clicked, this, [this, step] { widen(step); });
                steps_->addWidget(button, row, 1);
            }
            ++row;
        }
    }

    void explain() {
        const Experiment& experiment = *shown_->set().experiment;
        if (session_.prepareJob(Documents::Project)) {
            session_.examining.explain(
                session_.workspace().file(),
                {shown_->set().file, {experiment.kernel, experiment.device.id, experiment.size}});
        }
    }

    void widen(const NextStep& step) try {
        const Experiment experiment = *shown_->set().experiment;
        if (!session_.prepareJob(Documents::Project)) {
            return;
        }
        widenSpace(session_.workspace().project.value(), experiment, step.parameter, step.moreValues);
        if (contains(session_.devices->available(), experiment.device.id, &DeviceInfo::id)) {
            session_.devices->choose({experiment.device.id});
        }
        session_.setKernel(experiment.kernel);
        emit session_.tuningWanted(experiment.kernel);
    } catch (const Error& error) {
        session_.problems->addError(error);
    }

    void compareWith(std::size_t row) {
        if (explanation_ && isOwn()) {
            showVariantDiff(session_, *shown_->set().experiment,
                            {explanation_->winner, explanation_->neighbours.at(row).configuration}, this);
        }
    }

    Session& session_;
    SharedView shown_;
    std::optional<Explanation> explanation_;
    bool wantsExplanation_ = false;
    QGridLayout* steps_ = new QGridLayout;
    TableView* table_ = new TableView("reasons", tr("Why it wins"));
    ElidedLabel* remark_ = new ElidedLabel(TextStyle::Muted);
    QPushButton* explain_ =
        makeButton("explain", {}, tr("Measure the winner and its neighbours in turns, with counters"));
};

} // namespace

bool belongsToProject(const ResultSet& set, const Session& session) {
    const Workspace& workspace = session.workspace();
    return set.experiment && workspace.project && set.file == workspace.database &&
           contains(workspace.project->kernels, set.experiment->kernel, &ProjectKernel::name);
}

ResultsPane* makeWhyPane(Session& session) {
    return new WhyPane(session);
}

} // namespace tutti

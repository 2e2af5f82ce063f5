#include "gui/tune/summary_panel.h"

#include "core/text.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

SummaryPanel::SummaryPanel()
    : figures_(new QHBoxLayout), winner_(new QPushButton), configuration_(new ElidedLabel),
      check_(makeLabel({}, TextStyle::Muted)),
      keep_(makeButton("keepOutputs", tr("Keep Outputs"),
                       tr("Keep the default variant's outputs as the right answer, so that an edit cannot move it"))),
      explain_(makeButton("goToExplanation", tr("Explain"), tr("See why it wins, and what to try next"))),
      copy_(makeButton("copyFlags", tr("Copy Flags"), tr("Copy the options that it is compiled with"))),
      notes_(makeParagraph({})) {
    for (Card& card : cards_) {
        card = {asCard(new QFrame), new ElidedLabel(TextStyle::Muted), new ElidedLabel(TextStyle::Figure),
                new ElidedLabel(TextStyle::Muted)};
        fillWith(*card.frame, makeColumn({card.label, card.value, card.note}), {12, 6, 12, 7});
        card.frame->layout()->setSpacing(0);
        card.frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        figures_->addWidget(card.frame, 1);
    }

    winner_->setObjectName("showWinner");
    winner_->setToolTip(tr("Select it in the plot and the table"));
    configuration_->setObjectName("winner");
    check_->setObjectName("winnerCheck");
    notes_->setObjectName("winnerNotes");
    notes_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connect(keep_, &QPushButton::clicked, this, &SummaryPanel::keepingWanted);
    connect(winner_, &QPushButton::clicked, this, &SummaryPanel::winnerWanted);
    connect(explain_, &QPushButton::clicked, this, &SummaryPanel::explanationWanted);
    connect(copy_, &QPushButton::clicked, this, &SummaryPanel::flagsWanted);
    QHBoxLayout* winnerLine = makeRow({winner_, {configuration_, 1}, check_, keep_, explain_, copy_});
    fillWith(*this, makeColumn({figures_, winnerLine, notes_}));
}

void SummaryPanel::setSummary(const Summary& summary, bool sweeping) {
    const std::vector<Figure> figures = summary.figures();
    for (std::size_t i = 0; i < cards_.size(); ++i) {
        cards_.at(i).frame->setVisible(i < figures.size());
        if (i < figures.size()) {
            cards_.at(i).label->setText(toQt(figures[i].label));
            cards_.at(i).value->setText(toQt(figures[i].value));
            cards_.at(i).note->setText(toQt(figures[i].note));
            // A long figure takes room from the others. Widths change in steps, so that a sweep does not shake them.
            const int step = 3 * fontMetrics().averageCharWidth();
            const int width = std::max(cards_.at(i).value->sizeHint().width(), cards_.at(i).label->sizeHint().width());
            figures_->setStretch(static_cast<int>(i), std::max(width / step + 2, 7));
        }
    }
    const auto& best = summary.best;
    const Experiment& experiment = summary.experiment;
    const QString title = sweeping ? tr("Best So Far") : tr("Winner");
    const Verification verification = summary.verification();
    winner_->setText(!best                   ? title
                     : verification.verified ? tr("%1, Verified").arg(title)
                                             : tr("%1, Unverified").arg(title));
    check_->setText(best && verification.verified ? toQt(verification.describe()) : QString());
    keep_->setVisible(!sweeping && verification.verified && verification.against == Against::Default);
    // Ties and disturbances come and go until a sweep has ended.
    notes_->setText(toQt(join(sweeping ? verification.notes : summary.notes(), " ")));
    notes_->setVisible(!notes_->text().isEmpty());
    winner_->setEnabled(best.has_value());
    explain_->setEnabled(best && !sweeping);
    copy_->setEnabled(best.has_value());
    configuration_->setText(best ? toQt(toText(withNames(experiment.parameters, best->configuration)))
                            : summary.counts[Status::Ok] > 0 ? tr("None that worked can win.")
                                                             : tr("None has worked. Select a row to read its log."));
}

} // namespace tutti

#include "gui/tune/summary_panel.h"

#include "gui/widgets/labels.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

SummaryPanel::SummaryPanel(QWidget* parent)
    : QWidget(parent), winner_(new QPushButton), configuration_(new ElidedLabel),
      copy_(new QPushButton(tr("Copy Flags"))) {
    auto* figures = new QHBoxLayout;
    for (Card& card : cards_) {
        card = {asCard(new QFrame), new ElidedLabel(TextStyle::Muted), new ElidedLabel(TextStyle::Figure),
                new ElidedLabel(TextStyle::Muted)};
        auto* lines = new QVBoxLayout(card.frame);
        lines->setContentsMargins(12, 6, 12, 7);
        lines->setSpacing(0);
        for (ElidedLabel* line : {card.label, card.value, card.note}) {
            lines->addWidget(line);
        }
        card.frame->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        figures->addWidget(card.frame, 1);
    }

    winner_->setObjectName("showWinner");
    winner_->setToolTip(tr("Select it in the plot and the table"));
    configuration_->setObjectName("winner");
    copy_->setObjectName("copyFlags");
    copy_->setToolTip(tr("Copy the options that it is compiled with"));
    connect(winner_, &QPushButton::clicked, this, &SummaryPanel::winnerWanted);
    connect(copy_, &QPushButton::clicked, this, &SummaryPanel::flagsWanted);
    auto* winnerLine = new QHBoxLayout;
    winnerLine->addWidget(winner_);
    winnerLine->addWidget(configuration_, 1);
    winnerLine->addWidget(copy_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(figures);
    layout->addLayout(winnerLine);
}

void SummaryPanel::setSummary(const Summary& summary, bool sweeping) {
    const std::vector<Figure> figures = summary.figures();
    for (std::size_t i = 0; i < cards_.size(); ++i) {
        cards_.at(i).frame->setVisible(i < figures.size());
        if (i < figures.size()) {
            cards_.at(i).label->setText(toQt(figures[i].label));
            cards_.at(i).value->setText(toQt(figures[i].value));
            cards_.at(i).note->setText(toQt(figures[i].note));
        }
    }
    const auto& best = summary.best;
    const Experiment& experiment = summary.experiment;
    const QString title = sweeping ? tr("Best So Far") : tr("Winner");
    winner_->setText(!best                   ? title
                     : experiment.verified() ? tr("%1, Verified").arg(title)
                                             : tr("%1, Unverified").arg(title));
    winner_->setEnabled(best.has_value());
    copy_->setEnabled(best.has_value());
    configuration_->setText(best ? toQt(toText(withNames(experiment.parameters, best->configuration)))
                                 : tr("None has worked. Select a row to read its log."));
}

} // namespace tutti

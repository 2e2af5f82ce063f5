#include "gui/tune/study_pane.h"

#include "core/lists.h"
#include "gui/results/choices.h"
#include "gui/widgets/layouts.h"
#include "store/priors.h"

#include <QtWidgets>

namespace tutti {

ReplayRequest StudyPane::Study::request(const std::stop_token& stop) const {
    ReplayRequest request{.budget = budget, .goal = set->applicable(set->goal), .stop = stop};
    for (const SharedResults& prior : priors) {
        append(request.priors, priorsFrom({prior.get(), 1}, set->table, request.goal, [](const Warning&) {}));
    }
    return request;
}

StudyPane::StudyPane(ResultLibrary& library)
    : library_(library), budget_(new QSpinBox), guided_(new QCheckBox(tr("&Priors"))), progress_(new ProgressStrip),
      layers_(new QStackedWidget), outcomes_(new QStackedWidget) {
    budget_->setObjectName("studyBudget");
    budget_->setRange(1, 100'000);
    budget_->setSingleStep(10);
    budget_->setKeyboardTracking(false);
    guided_->setObjectName("studyPriors");
    guided_->setToolTip(tr("Guide auto with the other devices' and sizes' results that are open"));
    pause_.setSingleShot(true);
    pause_.setInterval(150);
    library.addViewer(this);
    connect(&pause_, &QTimer::timeout, this, &StudyPane::catchUp);
    connect(&library, &ResultLibrary::changed, this, [this] {
        const std::size_t others =
            library_.current() ? comparableWith(library_.current(), library_.sets()).size() - 1 : 0;
        if ((std::exchange(others_, others) != others && guided_->isChecked()) || library_.current() != set_) {
            restart();
        }
        guided_->setEnabled(others_ > 0 && budget_->isEnabled());
    });
    connect(budget_, &QSpinBox::valueChanged, this, [this] {
        budgetChosen_ = true;
        restart();
    });
    connect(guided_, &QCheckBox::toggled, this, &StudyPane::restart);
    connect(progress_, &ProgressStrip::failed, this, &StudyPane::failed);
}

void StudyPane::arrange(QHBoxLayout* choices, QWidget* body) {
    choices->insertWidget(0, makeSetBox(library_), 1);
    addLabelled(*choices, tr("&Budget"), budget_);
    choices->addWidget(guided_);
    QLabel* hopeless = makePlaceholder(tr("None of these results meets the goal, so a search has nothing to find."));
    outcomes_->addWidget(body);
    outcomes_->addWidget(framed(hopeless));
    QLabel* nothing =
        makePlaceholder(tr("Searches are replayed on recorded results, with no device.\nRun a sweep, or add "
                           "results on the Results page."));
    layers_->addWidget(framed(nothing));
    layers_->addWidget(makePanel(makeColumn({choices, {outcomes_, 1}, progress_})));
    fillWith(*this, makeColumn({layers_}), {0, 6, 0, 0});
}

void StudyPane::setRecordedOnly(bool recorded) {
    budget_->setEnabled(!recorded);
    guided_->setEnabled(!recorded && others_ > 0);
}

void StudyPane::restart() {
    stale_ = true;
    pause_.start();
}

void StudyPane::showEvent(QShowEvent* /*event*/) {
    catchUp();
}

void StudyPane::catchUp() {
    if (!isVisible() || !std::exchange(stale_, false)) {
        return;
    }
    set_ = library_.current();
    const bool searchable = set_ && set_->best(set_->applicable(set_->goal));
    layers_->setCurrentIndex(set_ ? 1 : 0);
    outcomes_->setCurrentIndex(searchable ? 0 : 1);
    if (!searchable) {
        progress_->cancel();
        return;
    }
    if (!budgetChosen_) {
        const QSignalBlocker notByTheUser(budget_);
        budget_->setValue(static_cast<int>(usualReplayBudget(*set_)));
    }
    Study study{set_, {}, static_cast<std::size_t>(budget_->value())};
    if (guided_->isChecked()) {
        study.priors = comparableWith(set_, library_.sets());
        study.priors.erase(study.priors.begin());
        study.priors.resize(std::min(study.priors.size(), maxPriors));
    }
    start(study);
}

} // namespace tutti

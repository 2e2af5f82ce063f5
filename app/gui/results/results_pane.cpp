#include "gui/results/results_pane.h"

#include "gui/widgets/labels.h"

#include <QtWidgets>

namespace tutti {

ResultsPane::ResultsPane() : body_(new QWidget), note_(makePlaceholder({})), layers_(new QStackedLayout(this)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    note_->setWordWrap(true);
    note_->setMargin(20);
    layers_->addWidget(note_);
    layers_->addWidget(body_);
}

void ResultsPane::setView(const SharedView& view) {
    view_ = view;
    recompute();
}

void ResultsPane::setPicked(std::optional<Rank> rank) {
    picked_ = rank;
    if (isCurrent()) {
        showPicked(rank);
    }
}

void ResultsPane::recompute() {
    stale_ = view_ != nullptr;
    catchUp();
}

void ResultsPane::catchUp() {
    if (stale_ && isVisible() && !job_.running()) {
        stale_ = false;
        compute(view_);
    }
}

void ResultsPane::say(const QString& text) {
    note_->setText(text);
    layers_->setCurrentIndex(text.isEmpty() ? 1 : 0);
}

Brushed ResultsPane::brusher() {
    return [this](const std::vector<Brush>& brushes) {
        if (isCurrent()) {
            emit brushed(brushes);
        }
    };
}

Picked ResultsPane::picker() {
    return [this](Rank rank) {
        if (isCurrent()) {
            emit picked(rank);
        }
    };
}

void ResultsPane::showEvent(QShowEvent* /*event*/) {
    catchUp();
}

} // namespace tutti

#include "gui/trace/search_bar.h"

#include "core/text.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

SearchBar::SearchBar(Timeline& timeline)
    : timeline_(timeline), filter_(makeSearchField("filter", tr("Filter tracks"), 150)),
      text_(makeSearchField("search", tr("Find slices"), 190)), count_(makeLabel({}, TextStyle::Muted)) {
    count_->setObjectName("matches");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(filter_);
    layout->addWidget(text_);
    const auto addButton = [&](const char* name, const QString& text, const QKeySequence& keys,
                               trace::SliceSearch::Direction direction) {
        QAction* action = makeAction(name, QString("%1 (%2)").arg(text, keys.toString()), keys, this);
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        layout->addWidget(button);
        connect(action, &QAction::triggered, this, [this, direction] { go(direction); });
    };
    addButton("previous", tr("Previous match"), Qt::SHIFT | Qt::Key_F3, trace::SliceSearch::Direction::Backward);
    addButton("next", tr("Next match"), Qt::Key_F3, trace::SliceSearch::Direction::Forward);
    layout->addWidget(count_);
    addAction({}, QKeySequence::Find, this, [this] {
        text_->setFocus();
        text_->selectAll();
    });

    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        timeline_.change([&](Scene& scene) { scene.rows.setFilter(text.trimmed()); });
        search();
    });
    connect(text_, &QLineEdit::textChanged, this, &SearchBar::search);
    connect(text_, &QLineEdit::returnPressed, this, [this] {
        go((QApplication::keyboardModifiers() & Qt::ShiftModifier) != 0 ? trace::SliceSearch::Direction::Backward
                                                                        : trace::SliceSearch::Direction::Forward);
    });
}

void SearchBar::clear() {
    text_->clear();
    clearFilter();
}

void SearchBar::clearFilter() {
    filter_->clear();
}

void SearchBar::search() {
    if (text_->text().isEmpty() || timeline_.scene() == nullptr) {
        searching_.cancel();
        wanted_.reset();
        count_->clear();
        return timeline_.change([](Scene& scene) { scene.search.reset(); });
    }
    searching_.start(
        [trace = timeline_.scene()->trace, text = text_->text().toStdString(), lanes = timeline_.scene()->rows.lanes()](
            const std::stop_token&) { return std::make_shared<const trace::SliceSearch>(*trace, text, lanes); },
        [this](const std::shared_ptr<const trace::SliceSearch>& found) {
            count_->setText(found->count() == 0 ? tr("none found")
                                                : tr("%1 found").arg(toQt(withThousands(found->count()))));
            timeline_.change([&](Scene& scene) { scene.search = found; });
            if (const auto direction = std::exchange(wanted_, std::nullopt)) {
                go(*direction);
            }
        },
        [](const Error&) {});
}

void SearchBar::go(trace::SliceSearch::Direction direction) {
    const Scene* scene = timeline_.scene();
    if (searching_.running()) {
        wanted_ = direction;
    } else if (scene != nullptr && scene->search) {
        const Time from = direction == trace::SliceSearch::Direction::Forward ? scene->view.start : scene->view.end;
        if (const trace::SliceRef found = scene->search->next(scene->selected, from, direction)) {
            timeline_.showEvidence(trace::Evidence::of(*scene->trace, found), false);
        }
    }
}

} // namespace tutti

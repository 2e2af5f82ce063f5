#include "gui/trace/slice_details.h"

#include "gui/trace/slice_facts.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/theme.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

SliceDetails::SliceDetails() : text_(makeLinkedText(tr("Details"))) {
    fillWith(*this, makeColumn({text_}));
    onThemeChange(*text_, [this] { write(); });
    connect(text_, &QTextBrowser::anchorClicked, this, &SliceDetails::openLink);

    QAction* copy = text_->addAction({}, QKeySequence::Copy, this, [this] {
        if (text_->textCursor().hasSelection()) {
            text_->copy();
        } else {
            copyName();
        }
    });
    copy->setShortcutContext(Qt::WidgetShortcut);
    text_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(text_, &QWidget::customContextMenuRequested, this, [this](QPoint point) {
        QMenu menu(this);
        menu.addAction(tr("Copy &Name"), this, &SliceDetails::copyName)->setEnabled(scene() != nullptr);
        menu.addAction(tr("&Copy Selected Text"), text_, &QTextBrowser::copy)
            ->setEnabled(text_->textCursor().hasSelection());
        menu.addAction(tr("Select &All"), text_, &QTextBrowser::selectAll);
        menu.exec(text_->viewport()->mapToGlobal(point));
    });
}

void SliceDetails::follow(Timeline& timeline, const AnalysisJob& analysis) {
    const Source source{&timeline, &analysis};
    if (first_.timeline == nullptr) {
        first_ = shown_ = source;
    }
    connect(&timeline, &Timeline::selectionChanged, this, [this, source] {
        shown_ = source;
        write();
    });
    connect(&timeline, &Timeline::cleared, this, &SliceDetails::write);
    connect(&analysis, &AnalysisJob::analyserMade, this, &SliceDetails::write);
}

const Scene* SliceDetails::scene() const {
    const Scene* own = shown_.timeline != nullptr ? shown_.timeline->scene() : nullptr;
    return own != nullptr && own->selected ? own : nullptr;
}

void SliceDetails::write() {
    if (scene() == nullptr) {
        shown_ = first_;
    }
    if (scene() == nullptr) {
        return text_->setHtml(timelineKeysHtml(text_->palette()));
    }
    const bool isAnalysed = shown_.analysis->outline() == scene()->outline;
    const QString html =
        selectedSliceHtml(*scene(), isAnalysed ? shown_.analysis->analyser().get() : nullptr, text_->palette());
    text_->setHtml(shown_.timeline == first_.timeline ? html : tr("In the baseline: ") + html);
}

void SliceDetails::copyName() {
    if (const Scene* own = scene()) {
        QApplication::clipboard()->setText(toQt(own->trace->labelOf(own->selected).name));
        emit said(tr("The name is on the clipboard."));
    }
}

void SliceDetails::openLink(const QUrl& link) {
    const Scene* own = scene();
    if (own == nullptr) {
        return;
    }
    if (link.path() == copyNameLink) {
        copyName();
    } else if (link.path() == instancesLink) {
        emit instancesWanted(own->trace.get(), own->selected);
    } else {
        emit linkFollowed(shown_.timeline, trace::Evidence::of(*own->trace, sliceOfLink(link)));
    }
}

} // namespace tutti

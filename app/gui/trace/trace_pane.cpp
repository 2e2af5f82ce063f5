#include "gui/trace/trace_pane.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"

#include <QtWidgets>

namespace tutti {

TracePane::TracePane(const QString& name, const AnalysisJob& analysis)
    : analysis_(analysis), sentence_(makeParagraph({}, TextStyle::Muted)), controls_(makeRow({{sentence_, 1}})) {
    setObjectName(name);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    sentence_->setObjectName("sentence");
    sentence_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    controls_->setSpacing(8);
    QWidget* header = makePanel(controls_, {8, 4, 6, 4});
    header->setBackgroundRole(QPalette::Window); // On the base colour, the dark theme's fields have no outline.
    header->setAutoFillBackground(true);
    QVBoxLayout* column = makeColumn({header});
    column->setSpacing(0);
    column->addStretch();
    fillWith(*this, column);
    connect(&analysis, &AnalysisJob::traceChanged, this, [this] {
        clear();
        invalidate();
    });
}

void TracePane::invalidate() {
    job_.cancel();
    isStale_ = !isVisible();
    if (!isStale_ && analysis_.outline()) {
        refresh();
    }
}

void TracePane::showEvent(QShowEvent* /*event*/) {
    if (isStale_) {
        invalidate();
    }
}

QComboBox* TracePane::addChooser(const char* name, const QString& title, const QStringList& choices) {
    auto* chooser = new QComboBox;
    chooser->setObjectName(name);
    chooser->setAccessibleName(title);
    chooser->setToolTip(title);
    chooser->addItems(choices);
    addLeadingControl(chooser);
    connect(chooser, &QComboBox::currentIndexChanged, this, &TracePane::invalidate);
    return chooser;
}

void TracePane::addLeadingControl(QWidget* control) {
    controls_->insertWidget(controls_->indexOf(sentence_), control);
}

void TracePane::addControl(QWidget* control) {
    controls_->insertWidget(controls_->indexOf(sentence_) + 1, control);
}

void TracePane::setBody(QWidget* body) {
    static_cast<QVBoxLayout*>(layout())->insertWidget(1, body, 1);
}

void TracePane::say(const QString& sentence) {
    sentence_->setText(sentence);
}

QLineEdit* TracePane::addFilter() {
    QLineEdit* filter = makeSearchField("rowFilter", tr("Filter"), 130);
    filter->setAccessibleName(tr("Filter of %1").arg(objectName()));
    controls_->addWidget(filter);
    connect(&analysis_, &AnalysisJob::traceChanged, filter, &QLineEdit::clear);
    return filter;
}

void TracePane::addSubjectActions(QWidget& view, const std::function<std::optional<Subject>()>& current) {
    const auto add = [&](const char* name, const QString& text, const QKeySequence& keys, auto act) {
        QAction* action = view.addAction(text, keys, this, [current, act] {
            if (const std::optional<Subject> subject = current()) {
                act(*subject);
            }
        });
        action->setObjectName(name);
        action->setShortcutContext(Qt::WidgetShortcut);
        return action;
    };
    const QList<QAction*> others = view.actions();
    QAction* show = add("showOnTimeline", tr("Show on the &Timeline"), Qt::Key_T, [this](const Subject& subject) {
        if (subject.evidence) {
            emit evidenceChosen(*subject.evidence);
        }
    });
    QAction* list = add("listInstances", tr("List &Instances"), Qt::Key_I, [this](const Subject& subject) {
        if (subject.family != trace::none) {
            emit instancesWanted(subject.family);
        }
    });
    QAction* copy = add("copyName", tr("Copy &Name"), QKeySequence::Copy,
                        [](const Subject& subject) { QApplication::clipboard()->setText(subject.name); });
    view.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&view, &QWidget::customContextMenuRequested, this, [=, &view](QPoint point) {
        const std::optional<Subject> subject = current();
        show->setEnabled(subject && subject->evidence);
        list->setEnabled(subject && subject->family != trace::none);
        copy->setEnabled(subject.has_value());
        const auto* area = qobject_cast<QAbstractScrollArea*>(&view);
        QMenu::exec(QList{show, list, copy} + others, (area != nullptr ? area->viewport() : &view)->mapToGlobal(point),
                    nullptr, &view);
        for (QAction* action : {show, list, copy}) { // Their keys must work on whichever row comes next.
            action->setEnabled(true);
        }
    });
}

} // namespace tutti

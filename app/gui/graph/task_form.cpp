#include "gui/graph/task_form.h"

#include "core/text.h"
#include "gui/plugins/policy_box.h"
#include "gui/project/field_text.h"

#include <QtWidgets>

namespace tutti {

namespace {

/// With nothing typed in it, it leaves Undo and Redo to the document.
class FormLine : public QLineEdit {
public:
    using QLineEdit::QLineEdit;

protected:
    bool event(QEvent* event) override {
        const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
        const bool undoes = key != nullptr && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo));
        return !(undoes && !isModified()) && QLineEdit::event(event);
    }
};

/// The texts between semicolons, or null if there are none.
Json listOfItems(const QString& text) {
    Json items;
    for (const QString& item : text.split(';')) {
        if (!item.trimmed().isEmpty()) {
            items.push_back(item.trimmed().toStdString());
        }
    }
    return items;
}

} // namespace

TaskForm::TaskForm(GraphDocument& document, const PolicyCatalogue& catalogue)
    : document_(document), catalogue_(catalogue) {
    setObjectName("taskForm");
    (new QVBoxLayout(this))->setContentsMargins({});
}

void TaskForm::showTask(std::optional<std::size_t> task) {
    QWidget* const old = std::exchange(body_, new QWidget);
    const QWidget* focused =
        old != nullptr && old->isAncestorOf(QApplication::focusWidget()) ? QApplication::focusWidget() : nullptr;
    rows_ = new QFormLayout(body_);
    rows_->setContentsMargins({});
    rows_->setVerticalSpacing(4);
    if (document_.graph()) {
        if (task) {
            addTask(*task);
        } else {
            addGraph();
        }
    }
    body_->setEnabled(document_.editor() != nullptr);
    layout()->addWidget(body_);
    body_->show();
    if (QWidget* heir = focused != nullptr ? body_->findChild<QWidget*>(focused->objectName()) : nullptr) {
        const auto* was = qobject_cast<const QLineEdit*>(focused);
        if (auto* line = qobject_cast<QLineEdit*>(heir); line != nullptr && was != nullptr) {
            if (was->isModified()) {
                line->setText(was->text());
                line->setModified(true);
                const_cast<QLineEdit*>(was)->setModified(false);
            }
            line->setCursorPosition(was->cursorPosition());
        }
        heir->setFocus();
    }
    if (old != nullptr) { // One of its fields may be the caller.
        old->hide();
        old->setParent(nullptr);
        old->deleteLater();
    }
}

bool TaskForm::isTyping() const {
    return std::ranges::any_of(findChildren<QLineEdit*>(), &QLineEdit::isModified);
}

void TaskForm::commit() {
    for (QLineEdit* line : findChildren<QLineEdit*>()) {
        emit line->editingFinished();
    }
}

Json TaskForm::valueAt(const Place& place, const std::string& key) const {
    return document_.json().contains(place / key) ? document_.json().at(place / key) : Json();
}

void TaskForm::store(const Place& place, const std::string& key, const Json& value) try {
    document_.set(place, key, value);
} catch (const Error& error) {
    emit failed(error);
}

void TaskForm::addField(const QString& title, const std::string& name, QWidget* field) {
    field->setObjectName(toQt(name));
    field->setAccessibleName(title);
    rows_->addRow(makeLabel(fontMetrics().elidedText(title, Qt::ElideMiddle, 110)), field);
}

void TaskForm::addNote(const QString& text) {
    QLabel* note = makeParagraph(text, TextStyle::Muted);
    note->setContentsMargins(0, 6, 0, 0);
    rows_->addRow(note);
}

void TaskForm::addLine(const QString& title, const Place& place, const std::string& key, const std::string& kind,
                       const QString& hint) {
    const Json value = valueAt(place, key);
    const bool isList = kind == "list";
    auto* line =
        new FormLine(value.is_array() && !isList ? toQt(dumpJson(value)) : fieldText(value, isList ? "sizes" : kind));
    line->setCursorPosition(0);
    line->setPlaceholderText(hint);
    connect(line, &QLineEdit::textEdited, this, &TaskForm::typed);
    connect(line, &QLineEdit::editingFinished, this, [=, this] {
        if (!line->isModified()) {
            return;
        }
        line->setModified(false);
        store(place, key, isList ? listOfItems(line->text()) : fieldValue(line->text(), kind));
    });
    addField(title, (place / key).to_string(), line);
}

void TaskForm::addPolicies(const Place& place, const QString& none) {
    for (const auto& [kind, key, title] :
         {std::tuple(PolicyKind::Device, "policy", tr("Policy")), {PolicyKind::Variant, "variants", tr("Variants")}}) {
        auto* box = new PolicyBox(catalogue_, kind,
                                  !none.isEmpty()              ? none
                                  : kind == PolicyKind::Device ? tr("Default (heft)")
                                                               : tr("Default (first)"));
        box->setPolicy(fieldText(valueAt(place, key), {}).toStdString());
        connect(box, &QComboBox::activated, this, [this, box, place, key = key] {
            store(place, key, box->chosen().text.empty() ? Json() : Json(box->chosen().text));
        });
        addField(title, (place / key).to_string(), box);
    }
}

void TaskForm::addStep(const Place& place, const PlannedStep& step) {
    if (!step.use) {
        if (step.isFetch()) {
            addLine(tr("Fetch"), place, "fetch", "name");
        } else {
            addLine(tr("Copy"), place, "copy", "name");
            addLine(tr("To"), place, "to", "name");
        }
        addLine(tr("Elements"), place, "length", "expression", tr("all"));
        return;
    }
    const KernelUse& use = document_.graph()->plan.uses[*step.use];
    addLine(tr("Kernel"), place, "kernel", "name");
    for (const auto& [name, value] : use.size) {
        addLine(tr("Size %1").arg(toQt(name)), place / "size", name, "expression", toQt(toText(value)));
    }
    for (const ArgumentSpec& argument : use.arguments) {
        if (!argument.aggregate && argument.access != Access::Local) {
            addLine(tr("Argument %1").arg(toQt(argument.name)), place / "arguments", argument.name, "expression",
                    argument.isBuffer() ? toQt(argument.name) : tr("the kernel's own"));
        }
    }
}

void TaskForm::addTask(std::size_t task) {
    constexpr std::size_t mostSteps = 20;
    const PlannedTask& planned = document_.graph()->plan.tasks[task];
    const Place entry(planned.pointer);
    const Place own = Place("/graph/overrides") / planned.name;
    if (const std::size_t siblings = document_.siblingsOf(task); siblings > 1 || document_.json().contains(own)) {
        const auto namesakes = std::ranges::count(document_.graph()->plan.tasks, planned.name, &PlannedTask::name);
        addNote(namesakes == 1 ? tr("This task alone") : tr("The %1 tasks of this name").arg(namesakes));
        addPolicies(own, tr("As its entry"));
        addNote(tr("Its entry, which makes %1").arg(toQt(counted(siblings, "task"))));
    }
    addLine(tr("Name"), entry, "name", "name", tr("automatic"));
    const Json loops = valueAt(entry, "for");
    for (const auto& loop : loops.items()) {
        addLine(tr("For %1 in").arg(toQt(loop.key())), entry / "for", loop.key(), "name");
    }
    addLine(tr("If"), entry, "if", "expression", tr("always"));
    addLine(tr("After"), entry, "after", "list", tr("a task; another"));
    addLine(tr("Only on"), entry, "devices", "name", tr("any device"));
    addPolicies(entry, tr("As the graph"));
    const bool listed = !valueAt(entry, "steps").is_null();
    for (std::size_t step = 0; step < std::min(planned.steps.size(), mostSteps); ++step) {
        if (listed) {
            addNote(tr("Step %1 of %2").arg(step + 1).arg(planned.steps.size()));
        }
        addStep(listed ? entry / "steps" / step : entry, planned.steps[step]);
    }
}

void TaskForm::addGraph() {
    addPolicies(Place("/graph"), {});
    for (const auto& [name, value] : document_.graph()->plan.size) {
        addLine(toQt(name), Place("/graph/size"), name, "expression");
    }
}

} // namespace tutti

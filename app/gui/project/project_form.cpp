#include "gui/project/project_form.h"

#include "gui/project/field_text.h"
#include "gui/project/object_form.h"
#include "gui/widgets/labels.h"
#include "plots/colours.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

QString titleOf(const Json& object, const std::string& definition, std::size_t index) {
    const Json name = object.value(
        "name", object.value("source", definition == "launch" ? object.value("function", Json()) : Json()));
    QString title = name.is_string() ? toQt(name) : QString("%1 %2").arg(toQt(definition)).arg(index + 1);
    for (const auto& [key, shape] :
         {std::pair("type", ": %1"), {"lanes", "×%1"}, {"length", "[%1]"}, {"value", " = %1"}, {"access", ", %1"}}) {
        if (object.contains(key)) {
            title += QString(shape).arg(fieldText(object[key], {}));
        }
    }
    return title;
}

/// A kernel or an implementation starts as a copy, which is less to type.
Json newItem(const Json& list, const std::string& definition) {
    Json item = definition == "argument" ? Json{{"name", "new"}, {"type", "float32"}, {"value", 0}}
                : definition == "field"  ? Json{{"type", "float32"}, {"value", 0}}
                : list.empty()           ? Json::object()
                                         : list.back();
    if (definition == "kernel") {
        item["name"] = item.value("name", "") + "_copy";
    }
    return item;
}

} // namespace

ProjectForm::ProjectForm()
    : tree_(new QTreeWidget), form_(new QScrollArea), add_(new QPushButton(tr("Add"))),
      movers_{new QPushButton(tr("Up")), new QPushButton(tr("Remove")), new QPushButton(tr("Down"))},
      undo_(new QPushButton(tr("Undo"))), redo_(new QPushButton(tr("Redo"))), verdict_(makeParagraph({})) {
    tree_->setObjectName("parts");
    tree_->setAccessibleName(tr("Parts of the project"));
    tree_->setHeaderHidden(true);
    tree_->setIndentation(12);
    tree_->setMinimumWidth(340);
    form_->setWidgetResizable(true);
    form_->setFocusPolicy(Qt::NoFocus);
    verdict_->setObjectName("verdict");
    add_->setObjectName("add");
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(tree_, 0, 0, 1, 3);
    layout->addWidget(form_, 0, 3, 3, 1);
    int cell = 0;
    for (QPushButton* button : {add_, movers_[1], movers_[0], movers_[2], undo_, redo_}) {
        button->setAutoDefault(false);
        layout->addWidget(button, 1 + cell % 2, cell / 2);
        ++cell;
    }
    layout->addWidget(verdict_, 3, 0, 1, 4);
    layout->setColumnStretch(3, 1);
    undo_->setObjectName("undoSetting");
    undo_->setShortcut(QKeySequence::Undo);
    redo_->setShortcut(QKeySequence::Redo);
    connect(undo_, &QPushButton::clicked, this, [this] { travel(-1); });
    connect(redo_, &QPushButton::clicked, this, [this] { travel(1); });
    connect(add_, &QPushButton::clicked, this, &ProjectForm::add);
    for (const int step : {-1, 0, 1}) {
        connect(movers_[step + 1], &QPushButton::clicked, this, [this, step] { move(step); });
    }
    connect(tree_, &QTreeWidget::currentItemChanged, this, &ProjectForm::showSelected);
}

void ProjectForm::setProject(Json project, Check check) {
    project_ = std::move(project);
    check_ = std::move(check);
    fillTree(Json::json_pointer("/kernels/0"));
    history_ = {{project_, selected().place}};
    now_ = 0;
    showSelected();
    this->check();
}

void ProjectForm::fillTree(const Json::json_pointer& selected) {
    const QSignalBlocker sameForm(tree_);
    const int scrolled = tree_->verticalScrollBar()->value();
    tree_->clear();
    nodes_.clear();
    addNode(tree_->invisibleRootItem(), {Json::json_pointer()}, tr("Project"), selected);
    tree_->expandAll();
    tree_->verticalScrollBar()->setValue(scrolled);
}

void ProjectForm::addNode(QTreeWidgetItem* parent, const Node& node, const QString& title,
                          const Json::json_pointer& selected) {
    auto* item = new QTreeWidgetItem(parent, {title});
    item->setData(0, Qt::UserRole, static_cast<int>(nodes_.size()));
    nodes_.push_back(node);
    if (node.place == selected || node.place.empty()) {
        tree_->setCurrentItem(item);
    }
    const Json value = project_.contains(node.place) ? project_[node.place] : Json::array();
    if (node.isList) {
        for (std::size_t i = 0; i < value.size(); ++i) {
            addNode(item, {node.place / i, node.definition}, titleOf(value[i], node.definition, i), selected);
        }
        return;
    }
    for (const Property& property : Property::allOf(node.definition)) {
        const bool applies =
            property.key != "fields" || value.contains("fields") || value.value("type", "") == "struct";
        if (!property.itemDefinition().empty() && applies) {
            addNode(item, {node.place / property.key, property.itemDefinition(), true}, property.title, selected);
        } else if (property.kind == "reference" && value.value(property.key, Json()).is_object()) {
            addNode(item, {node.place / property.key, property.kind}, property.title, selected);
        }
    }
}

const ProjectForm::Node& ProjectForm::selected() const {
    return nodes_.at(tree_->currentItem() != nullptr ? tree_->currentItem()->data(0, Qt::UserRole).toInt() : 0);
}

std::optional<ProjectForm::Node> ProjectForm::listToAddTo() const {
    const Node& node = selected();
    if (node.isList || node.place.empty() || !project_[node.place.parent_pointer()].is_array()) {
        return node.isList ? std::optional(node) : std::nullopt;
    }
    return Node{node.place.parent_pointer(), node.definition, true};
}

void ProjectForm::showSelected() {
    const Node& node = selected();
    const bool inList = !node.isList && listToAddTo();
    const std::size_t index = inList ? std::stoul(node.place.back()) : 0;
    add_->setEnabled(listToAddTo().has_value());
    movers_[0]->setEnabled(index > 0);
    movers_[1]->setEnabled(inList);
    movers_[2]->setEnabled(inList && index + 1 < project_[node.place.parent_pointer()].size());
    if (node.isList) {
        form_->setWidget(makePlaceholder(tr("Select one, or press Add.")));
        return;
    }
    auto* form = new ObjectForm(project_, node.place, node.definition);
    connect(form, &ObjectForm::changed, this, [this, place = node.place] {
        fillTree(place); // A name, a type or the reference may have changed it.
        record(qobject_cast<QLineEdit*>(focusWidget()));
    });
    form_->setWidget(form);
    QWidget* before = tree_; // Tab goes from the tree to the fields, and then to the buttons.
    for (QWidget* field : form->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (field->focusPolicy() != Qt::NoFocus) {
            setTabOrder(std::exchange(before, field), field);
        }
    }
}

void ProjectForm::add() {
    const Node list = listToAddTo().value();
    Json& items = project_[list.place];
    items.push_back(newItem(items, list.definition));
    fillTree(list.place / (items.size() - 1));
    showSelected();
    record();
}

void ProjectForm::move(int step) {
    const Json::json_pointer list = selected().place.parent_pointer();
    const std::size_t index = std::stoul(selected().place.back());
    Json& items = project_[list];
    if (step == 0) {
        items.erase(index);
    } else {
        items[index].swap(items[index + step]);
    }
    if (items.empty()) {
        project_[list.parent_pointer()].erase(list.back());
    }
    fillTree(step == 0 ? list : list / (index + step));
    showSelected();
    record();
}

void ProjectForm::record(const QWidget* field) {
    now_ += field != nullptr && field == lastField_ ? 0 : 1;
    lastField_ = field;
    history_.resize(now_);
    history_.push_back({project_, selected().place});
    check();
}

void ProjectForm::travel(int steps) {
    const Json::json_pointer changed = history_.at(std::max(now_, now_ + steps)).selected;
    now_ += steps;
    lastField_ = nullptr;
    project_ = history_.at(now_).project;
    fillTree(changed);
    showSelected();
    check();
}

void ProjectForm::check() {
    undo_->setEnabled(now_ > 0);
    redo_->setEnabled(now_ + 1 < std::ssize(history_));
    valid_ = false;
    emit validityChanged();
    const auto conclude = [this](const std::string& fault) {
        valid_ = fault.empty();
        QPalette colours = palette();
        colours.setColor(QPalette::WindowText,
                         valid_ ? Colours(colours).muted : Colours(colours).of(Status::RuntimeError));
        verdict_->setPalette(colours);
        verdict_->setText(valid_ ? tr("The settings are consistent.") : tr("Not usable yet: %1").arg(toQt(fault)));
        emit validityChanged();
    };
    checking_.start(
        [check = check_, project = project_](const std::stop_token&) {
            check(project);
            return std::string();
        },
        conclude, [conclude](const Error& error) { conclude(error.cause()); });
}

} // namespace tutti

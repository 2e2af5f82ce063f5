#include "gui/project/object_form.h"

#include "core/lists.h"
#include "gui/project/field_text.h"
#include "plots/qt_text.h"
#include "project/project.h"

#include <QtWidgets>

namespace tutti {
namespace {

const Json& wholeSchema() {
    static const Json parsed = Json::parse(projectSchema());
    return parsed;
}

std::string definitionOf(const Json& part) {
    const std::string reference = part.value("$ref", "");
    return reference.substr(reference.rfind('/') + 1);
}

} // namespace

std::vector<Property> Property::allOf(const std::string& definition) {
    std::vector<Property> all;
    for (const auto& [key, part] :
         (definition.empty() ? wholeSchema() : wholeSchema()["definitions"][definition])["properties"].items()) {
        const std::string named = definitionOf(part);
        if (part.contains("title")) {
            all.push_back({key, toQt(part["title"]), named.empty() ? part.value("type", "") : named,
                           named.empty() ? part : wholeSchema()["definitions"][named],
                           part.value("for_types", Json())});
        }
    }
    return all;
}

std::string Property::itemDefinition() const {
    const std::string item = definitionOf(schema.value("items", Json::object()));
    return !item.empty() && wholeSchema()["definitions"][item].contains("properties") ? item : "";
}

ObjectForm::ObjectForm(Json& project, Json::json_pointer place, const std::string& definition)
    : project_(project), place_(std::move(place)), rows_(new QFormLayout(this)) {
    rows_->setVerticalSpacing(4);
    for (const Property& property : Property::allOf(definition)) {
        if (property.kind == "reference") {
            rows_->addRow(property.title, makeFunctionChoice(property.key));
        } else if (property.schema.contains("properties")) {
            for (const Property& part : Property::allOf(property.kind)) {
                addRow(part, property.key, property.title);
            }
        } else if (property.itemDefinition().empty()) {
            addRow(property, {}, {});
        }
    }
    showRowsOfType();
}

void ObjectForm::showRowsOfType() {
    const Json type = project_[place_].value("type", Json());
    for (const auto& [field, types] : typesOfFields_) { // One that has a value stays, so that it can be cleared.
        rows_->setRowVisible(field,
                             contains(types, type) || project_[place_].contains(field->objectName().toStdString()));
    }
}

void ObjectForm::set(const std::string& group, const std::string& key, const Json& value) {
    Json& object = project_[place_];
    Json& owner = group.empty() ? object : object[group];
    owner[key] = value;
    if (value.is_null()) {
        owner.erase(key);
    }
    if (!group.empty() && owner.empty()) {
        object.erase(group);
    }
    if (key == "type") {
        showRowsOfType();
    }
    emit changed();
}

void ObjectForm::addRow(const Property& property, const std::string& group, const QString& groupTitle) {
    const Json& object = project_[place_];
    const Json value = (group.empty() ? object : object.value(group, Json::object())).value(property.key, Json());
    const auto store = [this, group, key = property.key](const Json& changed) { set(group, key, changed); };
    QWidget* field = nullptr;
    if (const Json choices = property.schema.value("enum", Json()); !choices.is_null()) {
        auto* box = new QComboBox;
        box->addItem(tr("(not set)"));
        for (const Json& choice : choices) {
            box->addItem(fieldText(choice, {}));
        }
        box->setCurrentText(fieldText(value, {}));
        connect(box, &QComboBox::activated, this, [=](int index) { store(index == 0 ? Json() : choices[index - 1]); });
        field = box;
    } else if (property.kind == "switch") {
        auto* box = new QCheckBox;
        box->setChecked(value == true);
        connect(box, &QCheckBox::clicked, this, [=](bool on) { store(on ? Json(true) : Json()); });
        field = box;
    } else {
        auto* line = new QLineEdit(fieldText(value, property.kind));
        line->setCursorPosition(0);
        line->setPlaceholderText(fieldHint(property.kind));
        connect(line, &QLineEdit::textEdited, this,
                [=](const QString& text) { store(fieldValue(text, property.kind)); });
        field = line;
    }
    const QString title = group.empty() ? property.title : groupTitle + ", " + property.title.toLower();
    field->setObjectName(toQt(group.empty() ? property.key : group + "." + property.key));
    field->setAccessibleName(title);
    field->setToolTip(literalHtml(toQt(property.schema.value("description", property.key))));
    rows_->addRow(title, field);
    if (!property.types.is_null()) {
        typesOfFields_[field] = property.types;
    }
}

QWidget* ObjectForm::makeFunctionChoice(const std::string& key) {
    const Json current = project_[place_].value(key, Json());
    const Json function = current.is_object() ? current : Json::object();
    using Choices = std::vector<std::pair<QString, Json>>;
    const Choices choices = key == "reference" ? Choices{{tr("None: only expected values are checked"), Json()},
                                                         {tr("The default configuration"), "default"},
                                                         {tr("Another function, set under Reference"), function}}
                                               : Choices{{tr("The reference, if that is a launcher"), Json()},
                                                         {tr("The reference"), "reference"},
                                                         {tr("None"), "none"},
                                                         {tr("Another function, set under Baseline"), function}};
    auto* box = new QComboBox;
    box->setObjectName(toQt(key));
    for (const auto& [title, value] : choices) {
        box->addItem(title);
        if (value == current) {
            box->setCurrentIndex(box->count() - 1);
        }
    }
    connect(box, &QComboBox::activated, this,
            [this, key, choices](int index) { set({}, key, choices.at(index).second); });
    return box;
}

} // namespace tutti

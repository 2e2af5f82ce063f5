// A form for one object of a project, built from the project's schema so that it has every setting.
#pragma once

#include "core/json.h"

#include <QWidget>

class QFormLayout;

namespace tutti {

/// A key of an object, as the schema describes it.
struct Property {
    std::string key;
    QString title;
    std::string kind; ///< The name of its definition, or else its type.
    Json schema;
    Json types; ///< The types of argument that have it, or null for all.

    /// Those of a definition, or of the project itself if the name is empty.
    static std::vector<Property> allOf(const std::string& definition);
    /// For a list of objects that have forms of their own, their definition.
    std::string itemDefinition() const;
};

class ObjectForm : public QWidget {
    Q_OBJECT

public:
    /// It edits the object at `place` in `project`, and touches only the keys that the user does.
    ObjectForm(Json& project, Json::json_pointer place, const std::string& definition);

signals:
    void changed();

private:
    void addRow(const Property& property, const std::string& group, const QString& groupTitle);
    QWidget* makeFunctionChoice(const std::string& key);
    void showRowsOfType();
    void set(const std::string& group, const std::string& key, const Json& value);

    Json& project_;
    Json::json_pointer place_;
    QFormLayout* rows_;
    std::map<QWidget*, Json> typesOfFields_; ///< Of the fields that only some types of argument have.
};

} // namespace tutti

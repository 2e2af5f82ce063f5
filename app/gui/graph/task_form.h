// The form of the selected task's entry, or of the graph when no task is selected.
#pragma once

#include "gui/graph/graph_document.h"

#include <QWidget>

class QFormLayout;

namespace tutti {

class TaskForm : public QWidget {
    Q_OBJECT

public:
    TaskForm(GraphDocument& document, const PolicyCatalogue& catalogue);

    /// The field that has the focus keeps it, with what is being typed there.
    void showTask(std::optional<std::size_t> task);

    bool isTyping() const;
    /// Stores the field that is being typed in, as Enter does.
    void commit();

signals:
    void typed();
    void failed(const tutti::Error& error);

private:
    using Place = Json::json_pointer;

    Json valueAt(const Place& place, const std::string& key) const;
    void store(const Place& place, const std::string& key, const Json& value);
    void addField(const QString& title, const std::string& name, QWidget* field);
    void addNote(const QString& text);
    /// `kind` is one of fieldValue()'s.
    void addLine(const QString& title, const Place& place, const std::string& key, const std::string& kind,
                 const QString& hint = {});
    void addPolicies(const Place& place, const QString& none);
    void addStep(const Place& place, const PlannedStep& step);
    void addTask(std::size_t task);
    void addGraph();

    GraphDocument& document_;
    const PolicyCatalogue& catalogue_;
    QWidget* body_ = nullptr;
    QFormLayout* rows_ = nullptr;
};

} // namespace tutti

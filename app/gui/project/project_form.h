// All of a project's settings: a tree of its kernels, arguments and implementations, and a form for the one selected.
#pragma once

#include "core/error.h"
#include "core/json.h"
#include "gui/jobs/latest_job.h"

#include <QPointer>
#include <QWidget>
#include <functional>

class QLabel;
class QPushButton;
class QScrollArea;
class QTreeWidget;
class QTreeWidgetItem;

namespace tutti {

class ProjectForm : public QWidget {
    Q_OBJECT

public:
    /// It runs on another thread after each change, and throws what is wrong.
    using Check = std::function<void(const Json&)>;

    ProjectForm();

    void setProject(Json project, Check check);
    const Json& project() const { return project_; }
    bool hasChanges() const { return project_ != history_.front().project; }
    /// Whether it has been checked as it is now, and passed.
    bool isValid() const { return valid_; }

signals:
    void validityChanged();

private:
    struct Node {
        Json::json_pointer place;
        std::string definition; ///< Of the object or, in a list, of its items.
        bool isList = false;
    };

    struct Step {
        Json project;
        Json::json_pointer selected;
    };

    void fillTree(const Json::json_pointer& selected);
    void addNode(QTreeWidgetItem* parent, const Node& node, const QString& title, const Json::json_pointer& selected);
    const Node& selected() const;
    std::optional<Node> listToAddTo() const;
    void showSelected();
    void add();
    /// By -1 or 1; 0 removes it.
    void move(int step);
    /// After each change. Those that follow each other in one field are undone together.
    void record(const QWidget* field = nullptr);
    /// Undoes by -1, and redoes by 1.
    void travel(int steps);
    void check();

    Json project_;
    std::vector<Step> history_ = std::vector<Step>(1);
    std::ptrdiff_t now_ = 0;
    QPointer<const QWidget> lastField_;
    Check check_;
    LatestJob checking_;
    bool valid_ = false;
    std::vector<Node> nodes_;
    QTreeWidget* tree_;
    QScrollArea* form_;
    QPushButton* add_;
    QList<QPushButton*> movers_; ///< Up, remove and down.
    QPushButton* undo_;
    QPushButton* redo_;
    QLabel* verdict_;
};

} // namespace tutti

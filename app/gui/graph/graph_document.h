// A project's text in its editor, and the graph that the text describes. Every change goes through the editor, so all
// of them share its undo.
#pragma once

#include "gui/jobs/graph_job.h"
#include "gui/plugins/policy_catalogue.h"
#include "plots/graph_scene.h"

namespace tutti {

class CodeEditor;
class EditorTabs;

class GraphDocument : public QObject {
    Q_OBJECT

public:
    /// The tabs are the caller's to lay out.
    explicit GraphDocument(EditorTabs& editors);

    /// An editor of the same file stays as it is.
    void open(const std::optional<Project>& project);
    const std::optional<Project>& project() const { return project_; }
    /// Null for an IRIS graph, which is not edited.
    CodeEditor* editor() const;
    /// Of the latest text that had no error, or null. `json()` is that text's.
    const std::shared_ptr<const DrawnGraph>& graph() const { return graph_; }
    const Json& json() const { return json_; }
    const std::optional<Error>& error() const { return error_; }
    bool settled() const { return !typing_.isActive() && !planning_.running(); }

    /// Plans the text as it is now, saved or not.
    GraphPlanner planner() const;

    /// A member of the object at `place`, which is made if need be. Null removes the member, and the object if it may
    /// go and is then empty. Each throws if the text cannot be edited.
    void set(const Json::json_pointer& place, const std::string& key, const Json& value);
    /// To one task, or else to the graph. An empty text takes the policy away.
    void assign(const ChosenPolicy& policy, std::optional<std::size_t> task);
    /// How many tasks the entry of this one makes.
    std::size_t siblingsOf(std::size_t task) const;

signals:
    /// The graph is a new one, or else there is an error.
    void planned();

private:
    void plan();

    EditorTabs& editors_;
    std::optional<Project> project_;
    std::shared_ptr<const DrawnGraph> graph_;
    Json json_;
    std::string located_; ///< The latest text in which the graph's entries are known to be in their places.
    std::optional<Error> error_;
    QTimer typing_;
    LatestJob planning_;
};

} // namespace tutti

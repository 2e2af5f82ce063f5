#include "gui/graph/graph_document.h"

#include "gui/editor/editor_tabs.h"
#include "project/json/json_document.h"

namespace tutti {

GraphDocument::GraphDocument(EditorTabs& editors) : editors_(editors) {
    typing_.setSingleShot(true);
    typing_.setInterval(150);
    connect(&typing_, &QTimer::timeout, this, &GraphDocument::plan);
    connect(&editors, &EditorTabs::edited, &typing_, qOverload<>(&QTimer::start));
}

void GraphDocument::open(const std::optional<Project>& project) {
    const bool same = project && project_ && project->file == project_->file && editor() != nullptr;
    project_ = project && (project->graph || same) ? project : std::nullopt;
    if (same) {
        return;
    }
    planning_.cancel();
    graph_.reset();
    error_.reset();
    editors_.closeUnchanged();
    emit planned();
    if (project_ && !project_->isIris) {
        editors_.open(project_->file);
    }
    plan();
}

CodeEditor* GraphDocument::editor() const {
    return project_ ? editors_.find(project_->file) : nullptr;
}

GraphPlanner GraphDocument::planner() const {
    return [project = project_.value(), text = editor() != nullptr ? std::optional(editor()->content())
                                                                   : std::nullopt](const std::stop_token& stop) {
        return GraphPlan::of(text ? Project::parse(*text, project.file) : project, {}, stop);
    };
}

void GraphDocument::plan() {
    typing_.stop();
    if (!project_) {
        return;
    }
    const auto show = [this](const std::vector<Error>& errors, const std::vector<Warning>& warnings) {
        error_ = errors.empty() ? std::nullopt : std::optional(errors.front());
        if (editor() != nullptr) {
            editor()->showProblems(errors, warnings);
        }
        emit planned();
    };
    planning_.start(
        [planner = planner()](const std::stop_token& stop) {
            auto graph = std::make_shared<const DrawnGraph>(planner(stop));
            return std::pair(graph, Json::parse(graph->plan.project.text, nullptr, true, true));
        },
        [this, show](auto made) {
            std::tie(graph_, json_) = std::move(made);
            located_ = graph_->plan.project.text;
            show({}, graph_->plan.project.warnings);
        },
        [show](const Error& error) { show({error}, {}); });
}

void GraphDocument::set(const Json::json_pointer& place, const std::string& key, const Json& value) {
    if (editor() == nullptr) {
        throw Error::badInput("an IRIS graph is not edited here; choose Import as Project first",
                              {project_.value().file});
    }
    const std::string text = editor()->content();
    if (text != located_ && place.to_string().starts_with("/graph/tasks/")) {
        throw Error::badInput("the text has changed since the graph was drawn; correct it before you edit a task",
                              {project_->file});
    }
    const JsonDocument document(text, project_->file);
    const Json& root = document.root().json();
    if (!root.contains(place) || !root.at(place).is_object()) {
        if (place.empty() || !root.contains("graph")) {
            throw Error::badInput("this project has no \"graph\"", {project_->file});
        }
        if (!value.is_null()) {
            set(place.parent_pointer(), place.back(), Json{{key, value}});
        }
        return;
    }
    const bool inList = !place.empty() && root.at(place.parent_pointer()).is_array();
    if (value.is_null() && root.at(place).size() == 1 && root.at(place).contains(key) && !inList && !place.empty()) {
        return set(place.parent_pointer(), place.back(), {});
    }
    if (const std::string changed = document.withMember(text, place, key, value); changed != text) {
        if (text == located_) {
            located_ = changed;
        }
        editor()->changeTo(changed);
        plan();
    }
}

std::size_t GraphDocument::siblingsOf(std::size_t task) const {
    return std::ranges::count(graph_->plan.tasks, graph_->plan.tasks[task].pointer, &PlannedTask::pointer);
}

void GraphDocument::assign(const ChosenPolicy& policy, std::optional<std::size_t> task) {
    Json::json_pointer place("/graph");
    if (task) {
        const PlannedTask& planned = graph_->plan.tasks[*task];
        const Json::json_pointer own = place / "overrides" / planned.name;
        place = siblingsOf(*task) > 1 || json_.contains(own) ? own : Json::json_pointer(planned.pointer);
    }
    set(place, policy.kind == PolicyKind::Device ? "policy" : "variants",
        policy.text.empty() ? Json() : Json(policy.text));
}

} // namespace tutti

// IRIS's graphs, which are lists of tasks that can be submitted again and again.
#include "iris/session.h"

namespace tutti::iris {

void Session::addToGraph(iris_graph graph, TaskId task, Target target) {
    graphs.with(graph, [&](GraphTasks& members) {
        tasks.edit(task, [](Draft& draft) { draft.inGraph = true; });
        members.emplace_back(task, std::move(target));
    });
}

bool Session::submitGraph(iris_graph graph, int target) {
    const GraphTasks members = graphs.get(graph);
    for (const auto& [task, own] : members) { // All first, since one may depend on one that is listed later.
        tasks.rearm(task);
    }
    bool accepted = true;
    for (const auto& [task, own] : members) {
        accepted = submit(task, own.code == iris_default ? target : own.code, own.option.c_str(), false) && accepted;
    }
    for (const auto& [task, own] : members) { // A graph needs all its tasks, and so also the pending ones.
        core.scheduler().release(tasks.current(task));
    }
    return accepted;
}

bool Session::waitForGraph(iris_graph graph) {
    bool completed = true;
    for (const auto& [task, own] : graphs.get(graph)) {
        completed = wait(task) && completed;
    }
    return completed;
}

void Session::releaseGraph(iris_graph graph) {
    for (const auto& [task, own] : graphs.take(graph)) {
        tasks.release(task, true);
    }
}

} // namespace tutti::iris

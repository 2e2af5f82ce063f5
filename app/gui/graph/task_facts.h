// What is known of a task or of a whole run, as HTML for the side pane.
#pragma once

#include "plots/graph_scene.h"

#include <QString>

namespace tutti {

/// `runs` has one policy, or is null. Links are tasks' numbers.
QString taskFacts(const DrawnGraph& graph, std::size_t task, const GraphComparison* runs);
QString graphFacts(const DrawnGraph& graph, const GraphComparison* runs);

} // namespace tutti

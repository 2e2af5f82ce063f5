// A project's task graph as its file describes it, with loops still rolled up.
#pragma once

#include "project/project.h"

namespace tutti {

/// What an entry repeats over, outermost first, and when it is left out.
struct Repetition {
    std::vector<std::pair<std::string, ProjectExpression>> loops;
    std::optional<ProjectExpression> condition;
};

struct BufferEntry {
    Repetition repetition;
    /// Without contents it holds zeros, unless it is `random`.
    ProjectArgument data;
    bool random = false;
    std::optional<ProjectExpression> startsOn; ///< The devices that hold it when a run begins.
};

struct StepEntry {
    Location where;
    std::string kernel; ///< Empty for a copy or a fetch.
    std::vector<std::pair<std::string, ProjectExpression>> size;
    std::vector<std::pair<std::string, ProjectExpression>> arguments;
    ProjectExpression from;
    ProjectExpression to;
    std::optional<ProjectExpression> length;
    bool isFetch = false; ///< It only makes `from` current on the host.
};

/// A task, or a group of entries.
struct TaskEntry {
    Location where;
    std::string pointer; ///< To it in the project file, as a JSON pointer.
    Repetition repetition;
    std::optional<ProjectExpression> name;
    ProjectExpressions after;
    /// A group's hold for those within that give none.
    std::optional<ProjectExpression> policy;
    std::optional<ProjectExpression> variants;
    std::optional<ProjectExpression> devices;
    std::vector<StepEntry> steps;
    std::optional<std::vector<TaskEntry>> members;
};

/// The policies of one task among the many that an entry's loops make. Either may be empty.
struct TaskOverride {
    std::string task;
    Location where;
    std::string policy;
    std::string variants;
};

/// The same graph with other sizes and only some variants, such as one call of a vendor's library for all the work.
struct GraphBaseline {
    Location where;
    std::vector<std::string> variants;
    std::vector<std::pair<std::string, ProjectExpression>> size; ///< In terms of the graph's own sizes.
};

struct GraphSpec {
    Location where;
    std::vector<SpaceOutline::Entry> size;
    std::optional<ProjectExpression> policy;
    std::optional<ProjectExpression> variants;
    bool serialReference = false;
    std::vector<BufferEntry> buffers;
    std::vector<TaskEntry> tasks;
    std::vector<TaskOverride> overrides;
    std::optional<GraphBaseline> baseline;
};

class JsonNode;
GraphSpec readGraph(const JsonNode& node);

} // namespace tutti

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
};

struct StepEntry {
    Location where;
    std::string kernel; ///< Empty for a copy.
    std::vector<std::pair<std::string, ProjectExpression>> size;
    std::vector<std::pair<std::string, ProjectExpression>> arguments;
    ProjectExpression from;
    ProjectExpression to;
    std::optional<ProjectExpression> length;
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

struct GraphSpec {
    Location where;
    std::vector<SpaceOutline::Entry> size;
    std::optional<ProjectExpression> policy;
    std::optional<ProjectExpression> variants;
    bool serialReference = false;
    std::vector<BufferEntry> buffers;
    std::vector<TaskEntry> tasks;
    std::vector<TaskOverride> overrides;
};

class JsonNode;
GraphSpec readGraph(const JsonNode& node);

} // namespace tutti

// Chooses the few configurations that serve sizes which were not tuned, and checks them between the tuned sizes.
#pragma once

#include "tune/export/exported_size.h"
#include "tune/trial.h"

namespace tutti {

/// The space and the task of one kernel on one device, at any size of a rule.
class TasksAtSizes {
public:
    TasksAtSizes(const Project& project, const Experiment& experiment) : project_(project), experiment_(experiment) {}

    bool allows(const NamedValues& size, const NamedValues& configuration);
    TuningTask taskAt(const NamedValues& size) const;

private:
    const Project& project_;
    const Experiment& experiment_;
    std::map<std::string, std::optional<Space>> spaces_; ///< By size. Nothing where the space fails.
};

struct UncheckedRule {
    SizeRule rule;
    /// Other configurations, the better first, for when every choice turns out to need aligned sizes.
    std::vector<SizeRule::Choice> spares;
};

/// The sizes must be indexed, and have tasks. Until they are checked, the choices are kept to multiples of what divides
/// all the tuned sizes. Throws an Error that says why there can be no rule.
UncheckedRule chooseSizeRule(const ResultReader& reader, const std::vector<ExportedSize>& sizes, TasksAtSizes& tasks);

/// Runs each choice between the tuned sizes, and widens or narrows the sizes for which it is offered. It tells of each
/// one that fails.
SizeRule checkedSizeRule(UncheckedRule unchecked, TasksAtSizes& tasks, TrialRunner& runner,
                         const std::function<void(const std::string&)>& warn);

/// From `start`, the smallest step up each axis after which the space has the configuration, one axis after another.
SizeRule::Size leastAlignedSize(const SizeRule& rule, SizeRule::Size start, const NamedValues& configuration,
                                TasksAtSizes& tasks);

} // namespace tutti

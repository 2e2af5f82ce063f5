// A scenario's division of the GPU as source code that makes its green contexts and streams in any program.
#pragma once

#include "core/json.h"
#include "partition/model/scenario.h"

namespace tutti {

enum class PlanFormat { Header, Python };

/// "header" or "python", in any letter case.
PlanFormat planFormatNamed(const std::string& name);
/// Python if the file ends in .py, and else a header.
PlanFormat planFormatOf(const Path& file);

struct ExportedPlan {
    /// Each of the scenario's queues has one, and so has each fixed sub-device with no kernel.
    struct Stream {
        std::string name;
        std::size_t part = 0;
        int priority = 0; ///< 0 is the lowest.
        std::vector<std::string> kernels;
    };

    /// The SMs of each part. There are none if the GPU is left whole.
    std::vector<std::int64_t> parts;
    std::vector<Stream> streams;
    /// Whole sentences on how a program will differ from the scenario.
    std::vector<std::string> notes;

    /// Refuses a scenario that green contexts cannot run.
    static ExportedPlan of(const partition::Scenario& scenario);
    std::string source(PlanFormat format) const;
    Json json() const;
};

} // namespace tutti

// When each device computes, why it does not, and how well copies hide behind it.
#pragma once

#include "trace/analysis/survey.h"

#include <stop_token>

namespace tutti::trace {

struct Utilisation {
    /// In the order of Topology::devices().
    std::vector<DeviceUse> devices;
    /// Largest total first.
    std::vector<CopyUse> copies;
};

/// Cuts each device's time into blocks and surveys those once, so that a range costs only the blocks at its two ends.
/// Copies that belong to no device, as in rocprof's traces, count for all the devices of their rank.
class UtilisationIndex {
public:
    UtilisationIndex(const Trace& trace, const Topology& topology, const std::stop_token& stop);

    /// The range lies within the trace's span.
    Utilisation within(Range range, const std::stop_token& stop) const;

private:
    struct Block {
        std::uint32_t subject = 0;
        SurveyedRange part;
        Survey survey;
    };

    void findSubjects();
    void cutIntoBlocks(std::uint32_t subject);

    const Trace& trace_;
    const Topology& topology_;
    /// The devices, and then for each rank the copies that belong to none of them.
    std::vector<SurveyedTracks> subjects_;
    std::vector<Block> blocks_;
};

} // namespace tutti::trace

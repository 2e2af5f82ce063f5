// Chrome's events that belong together by an id: the two ends of an async slice, and the steps of a flow.
#pragma once

#include "trace/building/builder.h"
#include "trace/formats/chrome_events.h"

namespace tutti::trace {

class ChromePairs {
public:
    explicit ChromePairs(TraceBuilder& builder) : builder_(builder) {}

    void addAsync(const ChromeEvent& event, bool begins, TrackId track, LabelId label, std::uint32_t place);
    /// `phase` is 's', 't' or 'f'.
    void addFlow(const ChromeEvent& event, char phase, TrackId track);
    /// Once the trace's span is known.
    void finish();

private:
    struct AsyncEnd {
        std::uint32_t key;
        TrackId process;
        LabelId label;
        TrackId track;
        Time time;
        DetailsId details;
        std::uint32_t place;
        bool begins;
    };
    struct FlowStep {
        std::uint64_t key;
        Time time;
        TrackId track;
        LabelId label;
        char phase;
        bool toNextSlice;
    };

    std::uint32_t keyOf(std::initializer_list<std::string_view> parts);
    void pairAsync(std::span<AsyncEnd> ends);
    void joinFlow(std::span<FlowStep> steps);

    TraceBuilder& builder_;
    NameMap<std::uint32_t> keys_;
    std::string key_;
    std::vector<AsyncEnd> async_;
    std::vector<FlowStep> flows_;
};

} // namespace tutti::trace

#include "graph/graph_data.h"

#include "core/parallel.h"
#include "core/text.h"
#include "kernel/verify/comparer.h"
#include "kernel/verify/right_answer.h"

#include <fmt/format.h>

namespace tutti {
GraphData::GraphData(const GraphPlan& plan, tasks::Core& core)
    : plan_(plan), core_(core), buffers_(plan.buffers.size()) {
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
        const PlannedBuffer& planned = plan.buffers[number];
        Buffer& buffer = buffers_[number];
        buffer.memory = core.memory(planned.spec.bytes());
        buffer.host = static_cast<std::byte*>(core.fetch(buffer.memory));
        if (planned.contents) {
            contentsOf(plan.space, *planned.contents, planned.spec, {}, planned.indices)
                .copy(reinterpret_cast<char*>(buffer.host), planned.spec.bytes());
        } else if (planned.spec.fill.low != 0 || planned.spec.fill.high != 0) {
            std::ranges::copy(contentsOf(planned.spec, planned.spec.fill), buffer.host);
        }
        if (planned.written) {
            buffer.initial.assign(reinterpret_cast<const char*>(buffer.host), planned.spec.bytes());
        }
        if (planned.expected) {
            buffer.expected = contentsOf(plan.space, *planned.expected, planned.spec, {}, planned.indices);
        }
    }
    judgeAnswers();
}

void GraphData::judgeAnswers() {
    std::size_t longest = 0;
    for (const PlannedBuffer& planned : plan_.buffers) {
        longest = std::max(longest, planned.spec.length);
    }
    SoundnessTest test;
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
        Buffer& buffer = buffers_[number];
        const ArgumentSpec& spec = plan_.buffers[number].spec;
        if (buffer.expected.empty()) {
            continue;
        }
        const auto answer = std::as_bytes(std::span(buffer.expected));
        buffer.tolerance = toleranceFor(spec, spec.tolerance.scaled ? typicalMagnitude(spec.type, answer) : 0,
                                        static_cast<double>(longest) / static_cast<double>(spec.length));
        test.add(spec, buffer.tolerance,
                 plan_.buffers[number].written ? std::as_bytes(std::span(buffer.initial))
                                               : std::span(buffer.host, answer.size()),
                 answer);
    }
    flaw_ = test.flaw();
}

void GraphData::reset() {
    for (const Buffer& buffer : buffers_) {
        buffer.initial.copy(reinterpret_cast<char*>(buffer.host), buffer.initial.size());
        core_.changed(buffer.memory);
    }
}

void GraphData::adoptAsReference() {
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
        if (Buffer& buffer = buffers_[number]; plan_.buffers[number].written && buffer.expected.empty()) {
            buffer.expected.assign(static_cast<const char*>(core_.fetch(buffer.memory)), buffer.memory.size());
        }
    }
    judgeAnswers();
}

std::optional<std::string> GraphData::check() {
    for (const Buffer& buffer : buffers_) {
        if (!buffer.expected.empty()) {
            core_.fetch(buffer.memory);
        }
    }
    std::vector<std::optional<std::string>> complaints(buffers_.size());
    forEachInParallel(buffers_.size(), [&](std::size_t number) {
        const Buffer& buffer = buffers_[number];
        const ArgumentSpec& spec = plan_.buffers[number].spec;
        Mismatch mismatch;
        mismatch.add(spec.type, {buffer.host, buffer.expected.size()}, std::as_bytes(std::span(buffer.expected)),
                     buffer.tolerance);
        if (mismatch.count > 0) {
            complaints[number] = mismatch.describe(spec, buffer.tolerance);
        }
    });
    const auto first = std::ranges::find_if(complaints, [](const auto& complaint) { return complaint.has_value(); });
    return first != complaints.end() ? *first : std::nullopt;
}

} // namespace tutti

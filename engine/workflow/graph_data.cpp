#include "workflow/graph_data.h"

#include "core/parallel.h"
#include "core/text.h"
#include "device/comparer.h"

#include <fmt/format.h>

namespace tutti {
namespace {

std::optional<std::string> firstMismatch(const ArgumentSpec& spec, const std::byte* found, const std::string& answer) {
    const auto* expected = reinterpret_cast<const std::byte*>(answer.data());
    if (std::memcmp(found, expected, answer.size()) == 0) {
        return std::nullopt;
    }
    const std::size_t width = traitsOf(spec.type).size;
    const auto at = [&](const std::byte* bytes, std::size_t index) {
        return loadElement(spec.type, bytes + index * width);
    };
    std::size_t wrong = 0;
    std::size_t first = 0;
    for (std::size_t index = spec.length; index-- > 0;) {
        if (!withinTolerance(at(found, index), at(expected, index), spec.tolerance)) {
            ++wrong;
            first = index;
        }
    }
    return wrong == 0
               ? std::nullopt
               : std::optional(fmt::format(
                     "element {} of {} is {}, but the reference gives {}. Wrong: {} of {} (tolerance {}).", first,
                     spec.name, static_cast<double>(at(found, first)), static_cast<double>(at(expected, first)),
                     withThousands(wrong), counted(spec.length, "element"), spec.tolerance.describe()));
}

} // namespace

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
}

std::optional<std::string> GraphData::check() {
    for (const Buffer& buffer : buffers_) {
        if (!buffer.expected.empty()) {
            core_.fetch(buffer.memory);
        }
    }
    std::vector<std::optional<std::string>> complaints(buffers_.size());
    forEachInParallel(buffers_.size(), [&](std::size_t number) {
        complaints[number] =
            firstMismatch(plan_.buffers[number].spec, buffers_[number].host, buffers_[number].expected);
    });
    const auto first = std::ranges::find_if(complaints, [](const auto& complaint) { return complaint.has_value(); });
    return first != complaints.end() ? *first : std::nullopt;
}

} // namespace tutti

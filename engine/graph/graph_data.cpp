#include "graph/graph_data.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"
#include "kernel/verify/buffer_contents.h"
#include "kernel/verify/comparer.h"
#include "kernel/verify/right_answer.h"
#include "runtime/memory/interval_map.h"
#include "runtime/memory/memory_state.h"

#include <bit>
#include <fmt/format.h>

namespace tutti {
namespace {

/// Very many buffers get shorter guards. Each length keeps a buffer aligned as OpenCL's drivers ask.
std::size_t guardBytesFor(const GraphPlan& plan) {
    constexpr std::size_t least = 512;
    constexpr std::size_t forAll = 32 * mebibyte;
    return std::clamp(std::bit_floor(forAll / std::max<std::size_t>(plan.buffers.size(), 1)), least,
                      Guards::usualBytes);
}

std::size_t roomFor(const PlannedBuffer& buffer, std::size_t guardBytes) {
    constexpr std::size_t alignment = 128; // Enough for any vector type.
    return (buffer.spec.bytes() + alignment - 1) / alignment * alignment + 2 * guardBytes;
}

std::size_t roomFor(const GraphPlan& plan, std::size_t guardBytes) {
    std::size_t bytes = 0;
    for (const PlannedBuffer& buffer : plan.buffers) {
        bytes += roomFor(buffer, guardBytes);
    }
    return bytes;
}

Guards& guardsOf(const runtime::Memory& memory) {
    return tasks::Inside::state(memory)->guards.value();
}

} // namespace

GraphData::GraphData(const GraphPlan& plan, tasks::Core& core)
    : plan_(plan), core_(core), guardBytes_(guardBytesFor(plan)), hostMemory_(roomFor(plan, guardBytes_)),
      buffers_(plan.buffers.size()) {
    std::byte* next = hostMemory_.data();
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
        const PlannedBuffer& planned = plan.buffers[number];
        Buffer& buffer = buffers_[number];
        buffer.spec = planned.spec;
        buffer.host = std::exchange(next, next + roomFor(planned, guardBytes_)) + guardBytes_;
        buffer.memory = core.memory(planned.spec.bytes(), buffer.host);
        tasks::Inside::state(buffer.memory)->guards.emplace(buffer.spec, number, guardBytes_).write(buffer.host);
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
    poisonFirstWrites();
    judgeAnswers();
}

void GraphData::poisonFirstWrites() {
    std::vector<tasks::IntervalMap<bool>> touched;
    touched.reserve(buffers_.size());
    for (const Buffer& buffer : buffers_) {
        touched.emplace_back(buffer.spec.bytes());
    }
    const auto touch = [&](const PlannedArgument& argument) {
        Buffer& buffer = buffers_[argument.buffer];
        touched[argument.buffer].read(
            argument.offset, argument.size, [&](std::size_t first, std::size_t size, bool before) {
                if (!before && argument.access == Access::Write) {
                    std::fill_n(&buffer.initial[first], size, static_cast<char>(poisonOf(buffer.spec.type)));
                    buffer.spec.access = Access::Write;
                }
            });
        touched[argument.buffer].update(argument.offset, argument.size, [](bool& before) { before = true; });
    };
    for (const std::size_t task : plan_.links.order) {
        for (const PlannedStep& step : plan_.tasks[task].steps) {
            for (const bool writes : {false, true}) { // A step may read what it also writes, under another name.
                for (const PlannedArgument& argument : step.arguments) {
                    if (argument.size > 0 && (argument.access == Access::Write) == writes) {
                        touch(argument);
                    }
                }
            }
        }
    }
}

std::string GraphData::describeOverrun(std::size_t buffer, const std::string& text, const std::string& device) const {
    std::vector<std::string> writers;
    std::vector<std::string> readers;
    for (const PlannedTask& task : plan_.tasks) {
        for (const PlannedStep& step : task.steps) {
            for (const PlannedArgument& argument : step.arguments) {
                if (step.use && argument.size > 0 && argument.buffer == buffer) {
                    addOnce(argument.access == Access::Read ? readers : writers,
                            "'" + plan_.kernelOf(*step.use).name + "'");
                }
            }
        }
    }
    const std::vector<std::string>& suspects = writers.empty() ? readers : writers;
    return fmt::format("{} on {} {}.", suspects.empty() ? "A kernel" : "Kernel " + join(suspects, " or "), device,
                       text);
}

std::optional<std::string> GraphData::findOverrun() {
    std::optional<std::string> found;
    for (std::size_t number = 0; number < buffers_.size(); ++number) { // All are looked at, which also mends them.
        if (const auto overrun = guardsOf(buffers_[number].memory).findOverrun(buffers_[number].host);
            overrun && !found) {
            found = describeOverrun(number, overrun->text, "the host");
        }
    }
    for (const auto& context : core_.machine->contexts) {
        if (const auto overrun = context->memory.takeOverrun()) {
            const auto owner = std::ranges::find(buffers_, overrun->first,
                                                 [](const Buffer& one) { return tasks::Inside::state(one.memory); });
            found = describeOverrun(owner - buffers_.begin(), overrun->second, context->info.id);
        }
    }
    return found;
}

void GraphData::judgeAnswers() {
    std::size_t longest = 0;
    for (const PlannedBuffer& planned : plan_.buffers) {
        longest = std::max(longest, planned.spec.length);
    }
    SoundnessTest test;
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
        Buffer& buffer = buffers_[number];
        const ArgumentSpec& spec = buffer.spec;
        if (buffer.expected.empty()) {
            continue;
        }
        const auto answer = std::as_bytes(std::span(buffer.expected));
        buffer.tolerance = toleranceFor(spec, spec.tolerance.scaled ? typicalMagnitude(spec.type, answer) : 0,
                                        static_cast<double>(longest) / static_cast<double>(spec.length));
        const auto initial = plan_.buffers[number].written ? std::as_bytes(std::span(buffer.initial))
                                                           : std::span(buffer.host, answer.size());
        test.add(spec, buffer.tolerance, isPoison(spec.type, initial) ? std::span<const std::byte>() : initial, answer);
    }
    flaw_ = test.flaw();
}

void GraphData::reset() {
    for (const Buffer& buffer : buffers_) {
        buffer.initial.copy(reinterpret_cast<char*>(buffer.host), buffer.initial.size());
        core_.changed(buffer.memory);
    }
    for (const auto& context : core_.machine->contexts) {
        context->memory.poison();
    }
    std::map<std::string, tasks::DeviceMask> named;
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
        if (const std::string& names = plan_.buffers[number].startsOn; !names.empty()) {
            const auto [entry, isNew] = named.try_emplace(names);
            const tasks::DeviceMask devices = isNew ? entry->second = core_.machine->select(names) : entry->second;
            if (devices != 0 && !core_.machine->contexts[tasks::firstOf(devices)]->isHost()) {
                core_.bring(buffers_[number].memory, *core_.machine->contexts[tasks::firstOf(devices)]);
            }
        }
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
        const ArgumentSpec& spec = buffer.spec;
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

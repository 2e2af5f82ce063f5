#include "trace/formats/perfetto_rocprof.h"

#include "core/lists.h"

#include <charconv>
#include <fmt/format.h>

namespace tutti::trace {
namespace {

using AnnotationKeys = std::initializer_list<std::string_view>;

/// Of the first member that has one of the keys, which differ between versions.
std::string_view annotated(const std::vector<Member>& members, AnnotationKeys keys) {
    const auto found = std::ranges::find_if(members, [keys](const Member& one) { return isAnyOf(one.key, keys); });
    return found != members.end() ? std::string_view(found->value) : std::string_view();
}

/// Takes the first number off the text.
std::optional<std::int64_t> takeDigits(std::string_view& text) {
    text.remove_prefix(std::min(text.size(), text.find_first_of("0123456789")));
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    return error == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> annotatedNumber(const std::vector<Member>& members, AnnotationKeys keys) {
    std::string_view text = annotated(members, keys);
    return takeDigits(text);
}

/// Mostly it is only their product.
std::array<std::int64_t, 3> annotatedSides(const std::vector<Member>& members, std::string_view key) {
    std::string_view text = annotated(members, {key});
    std::array<std::int64_t, 3> sides{};
    std::ranges::generate(sides, [&text] { return takeDigits(text).value_or(0); });
    return sides;
}

/// The number after the word, in a name such as "COMPUTE Agent [2] QUEUE [0] GPU".
std::optional<std::int64_t> numberInTitle(std::string_view title, std::string_view word) {
    title.remove_prefix(std::min(title.size(), title.find(word)));
    return takeDigits(title);
}

bool isHardwareCounter(std::string_view key) {
    return !isAnyOf(
        key, {"begin_ns",         "end_ns",       "delta_ns",       "kind",           "operation",  "agent",
              "agent_type",       "corr_id",      "ancestor_id",    "queue",          "tid",        "kernel_id",
              "dispatch_id",      "Scratch_Size", "private_size",   "LDS_Block_Size", "group_size", "VGPR_Count",
              "Accum_VGPR_Count", "SGPR_Count",   "workgroup_size", "grid_size",      "stream_ID",  "stream_id"});
}

} // namespace

bool PerfettoRocprof::isRecord(std::string_view category, std::string_view details) {
    return isAnyOf(category, {"kernel_dispatch", "memory_copy", "hip_api", "hsa_api", "marker_api", "rccl_api",
                              "rocdecode_api", "rocjpeg_api"}) &&
           details.find("\"corr_id\":") != details.npos;
}

bool PerfettoRocprof::awaitsEnd(const PerfettoTrack& track) const {
    const auto open = open_.find(&track);
    return open != open_.end() && !open->second.empty();
}

const char* PerfettoRocprof::begin(const PerfettoTrack& track, Event event) {
    // Slices on one of its tracks can cross, and then only their annotations tell which end is whose.
    if (event.details.find("\"delta_ns\":") == event.details.npos) {
        open_[&track].emplace_back(std::move(event));
        return nullptr;
    }
    open_[&track].emplace_back();
    return add(track, event, event.time);
}

const char* PerfettoRocprof::end(const PerfettoTrack& track, Time time) {
    std::vector<std::optional<Event>>& open = open_[&track];
    const char* fault = open.back() ? add(track, *open.back(), time) : nullptr;
    open.pop_back();
    return fault;
}

const char* PerfettoRocprof::add(const PerfettoTrack& track, const Event& event, Time end) {
    hasRecords_ = true;
    const std::vector<Member> members = membersOf(event.details);
    if (const std::optional<Time> length = annotatedNumber(members, {"delta_ns"})) {
        end = event.time + std::min(*length, farthestTime + 1);
    }
    const std::int64_t process = PerfettoTracks::processOf(track);
    const std::int64_t thread = track.thread != 0 ? track.thread : numberInTitle(track.name, "(").value_or(0);
    const RocprofRecords::Record record{{process, 0, process},
                                        {event.time, end},
                                        event.name,
                                        annotatedNumber(members, {"tid"}).value_or(thread),
                                        annotatedNumber(members, {"corr_id"}).value_or(0)};
    if (event.category != "kernel_dispatch" && event.category != "memory_copy") {
        return records_.add(RocprofRecords::Call{record, event.category});
    }
    // A file can show the same work by queue and by stream.
    const std::string identity = fmt::format("{} {} {} {} {} {}", process, record.correlation, event.time, end,
                                             annotated(members, {"agent", "dst_agent"}), event.name);
    if (!seen_.insert(std::hash<std::string>()(identity)).second) {
        return nullptr;
    }
    if (event.category == "kernel_dispatch") {
        return addKernel(track, record, members);
    }
    return records_.add(RocprofRecords::Copy{
        record, agentNamed(annotated(members, {"src_agent"})), agentNamed(annotated(members, {"dst_agent"})),
        annotatedNumber(members, {"stream_ID", "stream_id"}).value_or(0), annotatedNumber(members, {"copy_bytes"})});
}

const char* PerfettoRocprof::addKernel(const PerfettoTrack& track, const RocprofRecords::Record& record,
                                       const std::vector<Member>& members) {
    RocprofRecords::Kernel kernel{record};
    const std::string_view agent = annotated(members, {"agent"});
    const bool onQueue = track.name.starts_with("COMPUTE ");
    kernel.agent = agentNamed(agent.empty() && onQueue ? std::string_view(track.name).substr(8) : agent);
    kernel.queue = annotatedNumber(members, {"queue"}).value_or(numberInTitle(track.name, "QUEUE").value_or(0));
    // The versions that name the agent's type count queues from 0 here, and from 1 in their other formats.
    if (!annotated(members, {"agent_type"}).empty() && kernel.queue < INT64_MAX) {
        ++kernel.queue;
    }
    kernel.stream =
        annotatedNumber(members, {"stream_ID", "stream_id"}).value_or(numberInTitle(track.name, "STREAM").value_or(0));
    kernel.dispatch = ++dispatches_;
    kernel.workItems = annotatedSides(members, "grid_size");
    kernel.workgroup = annotatedSides(members, "workgroup_size");
    kernel.vectorRegisters = annotatedNumber(members, {"VGPR_Count"});
    kernel.accumulationRegisters = annotatedNumber(members, {"Accum_VGPR_Count"});
    kernel.scalarRegisters = annotatedNumber(members, {"SGPR_Count"});
    kernel.localBytes = annotatedNumber(members, {"LDS_Block_Size", "group_size"});
    kernel.scratchBytes = annotatedNumber(members, {"Scratch_Size", "private_size"});
    for (const Member& member : members) {
        if (const auto value = isHardwareCounter(member.key) ? parseNumber(member.value) : std::nullopt) {
            records_.count(record.owner, kernel.dispatch, member.key, *value);
        }
    }
    return records_.add(kernel);
}

} // namespace tutti::trace

#include "trace/formats/rocprof_records.h"

#include "core/lists.h"
#include "core/text.h"

#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tutti::trace {
namespace {

constexpr std::int64_t firstNumberedGpu = std::int64_t{1} << 32;
constexpr std::int64_t firstNumberedCpu = std::int64_t{2} << 32;
/// The queue of a stream's copies, which engines of their own carry out.
constexpr std::int64_t copyEngine = INT64_MAX;
/// Likewise of the calls of a thread.
constexpr std::int64_t hostThread = INT64_MIN;

const char* faultOfTimes(Range times) {
    if (times.start < 0 || times.end > farthestTime) {
        return "its time is negative, or more than 127 years";
    }
    if (times.end < times.start) {
        return "it ends before it starts";
    }
    // The clock counts from the machine's start, so 0 is a time that rocprofv3 could not get.
    constexpr Time minute = 60'000'000'000;
    return times.start == 0 && (times.end == 0 || times.end > minute) ? "it has no time" : nullptr;
}

std::string_view categoryOfDomain(std::string_view domain) {
    constexpr std::pair<std::string_view, std::string_view> categories[] = {{"hip", "hip_api"},
                                                                            {"marker", "roctx"},
                                                                            {"roctx", "roctx"},
                                                                            {"hsa", "hsa_api"},
                                                                            {"rccl", "rccl_api"},
                                                                            {"rocjpeg", "rocjpeg_api"},
                                                                            {"rocdecode", "rocdecode_api"}};
    const std::string lower = lowerCase(std::string(domain));
    for (const auto& [word, category] : categories) {
        if (lower.find(word) != lower.npos) {
            return category;
        }
    }
    return domain;
}

/// Such as "DtoH", or nothing.
std::string wayOfCopy(std::string_view direction) {
    const std::string lower = lowerCase(std::string(direction));
    const std::size_t to = lower.rfind("to");
    if (to == lower.npos) {
        return "";
    }
    return fmt::format("{}to{}", lower.rfind("host", to) != lower.npos ? 'H' : 'D',
                       lower.find("host", to) != lower.npos ? 'H' : 'D');
}

void addMember(std::string& object, std::string_view key, std::optional<std::int64_t> value) {
    if (value) {
        fmt::format_to(std::back_inserter(object), R"("{}":{},)", key, *value);
    }
}

void addShape(std::string& object, const RocprofRecords::Kernel& kernel) {
    if (kernel.workItems[0] <= 0 || kernel.workgroup[0] <= 0) {
        return;
    }
    std::array<std::int64_t, 3> grid{};
    std::array<std::int64_t, 3> block{};
    for (std::size_t side = 0; side < 3; ++side) {
        block[side] = std::max<std::int64_t>(kernel.workgroup[side], 1);
        grid[side] = (std::max<std::int64_t>(kernel.workItems[side], 1) - 1) / block[side] + 1;
    }
    fmt::format_to(std::back_inserter(object), R"("grid":[{},{},{}],"block":[{},{},{}],)", grid[0], grid[1], grid[2],
                   block[0], block[1], block[2]);
}

void addResources(std::string& object, const RocprofRecords::Kernel& kernel) {
    const auto plausible = [](std::optional<std::int64_t> count) {
        return std::clamp<std::int64_t>(count.value_or(0), 0, INT32_MAX);
    };
    if (kernel.vectorRegisters) { // Since the MI200, both kinds come from one file of registers.
        addMember(object, "registers per thread",
                  plausible(kernel.vectorRegisters) + plausible(kernel.accumulationRegisters));
    }
    if (plausible(kernel.accumulationRegisters) > 0) {
        addMember(object, "accumulation registers", kernel.accumulationRegisters);
    }
    addMember(object, "scalar registers", kernel.scalarRegisters);
    addMember(object, "shared memory", kernel.localBytes);
    addMember(object, "scratch memory", kernel.scratchBytes);
}

} // namespace

std::int64_t agentNamed(std::string_view text) {
    const std::size_t digit = std::min(text.size(), text.find_first_of("0123456789"));
    std::uint32_t number = 0;
    std::from_chars(text.data() + digit, text.data() + text.size(), number);
    const std::string label = lowerCase(std::string(text.substr(0, 3)));
    return number + (label == "gpu" ? firstNumberedGpu : label == "cpu" ? firstNumberedCpu : 0);
}

std::int64_t agentOfGpuNumber(std::int64_t number) {
    return firstNumberedGpu + number;
}

void RocprofRecords::describeGpu(std::int64_t host, std::int64_t agent, std::string name, std::int64_t computeUnits) {
    Gpu& gpu = gpus_[{host, agent}];
    gpu.details = name.empty() ? "" : fmt::format(R"("device name":{},)", jsonString(name));
    if (computeUnits > 0) {
        addMember(gpu.details, "compute units", computeUnits);
    }
    gpu.name = std::move(name);
}

void RocprofRecords::nameProcess(const Owner& owner, std::string_view program) {
    programs_[owner.run] = program.substr(program.rfind('/') + 1);
}

std::string_view RocprofRecords::kept(std::string_view text) {
    return texts_.get(text, [text] { return std::string(text); });
}

void RocprofRecords::count(const Owner& owner, std::int64_t dispatch, std::string_view counter, double value) {
    auto& values = counted_[{owner.run, dispatch}].values;
    auto* known = findBy(values, &std::pair<std::string_view, double>::first, counter);
    constexpr std::size_t mostCounters = 4096;
    if (known != nullptr) {
        known->second += value;
    } else if (values.size() < mostCounters) {
        values.emplace_back(kept(counter), value);
    }
}

TrackId RocprofRecords::trackOfGpu(std::int64_t host, std::int64_t agent) {
    Gpu& gpu = gpus_[{host, agent}];
    if (gpu.track == none) {
        std::string title = agent >= firstNumberedGpu && agent < firstNumberedCpu
                                ? fmt::format("GPU {}", agent - firstNumberedGpu)
                                : fmt::format("GPU agent {}", agent);
        title += gpu.name.empty() ? "" : " (" + gpu.name + ")";
        title += host == 0 ? "" : fmt::format(" of host {}", host + 1);
        gpu.track = builder_.addTrack(Trace::root, title);
        builder_.setOrder(gpu.track, 1e10 * static_cast<double>(host + 1) + static_cast<double>(agent));
    }
    return gpu.track;
}

TrackId RocprofRecords::trackOfProcess(const Owner& owner) {
    const auto [entry, isNew] = processes_.try_emplace({owner.run, owner.process});
    if (isNew) {
        const std::string& program = programs_[owner.run];
        std::string title = owner.process == 0 ? "Host" : fmt::format("Process {}", owner.process);
        entry->second = builder_.addTrack(Trace::root, program.empty() ? title : title + " (" + program + ")");
        builder_.setOrder(entry->second, static_cast<double>(owner.process));
    }
    return entry->second;
}

std::optional<TrackId> RocprofRecords::knownProcess(std::int64_t process) const {
    const auto known = processes_.find({process, process});
    return known != processes_.end() ? std::optional(known->second) : std::nullopt;
}

void RocprofRecords::addOnDevice(const Record& record, const RowKey& key, std::string_view name,
                                 std::string_view category) {
    if (key.number != 0) {
        addMember(details_, "stream", key.number);
    }
    fmt::format_to(std::back_inserter(details_), R"("correlation":{}}})", record.correlation);
    Row& row = rows_[key];
    row.slices.add(
        {record.times.start, record.times.end, builder_.label(name, category), builder_.details().add(details_)});
    if (record.owner.process != 0) {
        processOfRun_.try_emplace(record.owner.run, record.owner.process);
    }
    if (record.correlation != 0) {
        launched_.push_back({{record.owner.run, record.correlation}, record.thread, record.times.start, &row});
    }
}

const char* RocprofRecords::add(const Kernel& kernel) {
    if (const char* fault = faultOfTimes(kernel.times)) {
        return fault;
    }
    const TrackId gpu = trackOfGpu(kernel.owner.host, kernel.agent);
    details_ = "{";
    addShape(details_, kernel);
    addResources(details_, kernel);
    details_ += gpus_[{kernel.owner.host, kernel.agent}].details;
    if (!kernel.range.empty() && kernel.range != kernel.name) {
        details_ += fmt::format(R"("range":{},)", jsonString(kernel.range));
    }
    if (const auto counted = counted_.extract({kernel.owner.run, kernel.dispatch})) {
        for (const auto& [counter, value] : counted.mapped().values) {
            details_ += std::isfinite(value) ? fmt::format("{}:{},", jsonString(counter), value) : "";
        }
    }
    addOnDevice(kernel, {gpu, kernel.owner.run, kernel.stream, kernel.queue}, kernel.name, "kernel");
    return nullptr;
}

const char* RocprofRecords::addCounted(const Kernel& kernel) {
    if (const char* fault = faultOfTimes(kernel.times)) {
        return fault;
    }
    Kernel& copy = counted_[{kernel.owner.run, kernel.dispatch}].kernel.emplace(kernel);
    copy.name = kept(kernel.name);
    copy.range = kept(kernel.range);
    return nullptr;
}

const char* RocprofRecords::add(const Copy& copy) {
    if (const char* fault = faultOfTimes(copy.times)) {
        return fault;
    }
    const std::string way = wayOfCopy(copy.name);
    const TrackId parent = way == "HtoH" ? trackOfProcess(copy.owner)
                                         : trackOfGpu(copy.owner.host, way == "DtoH" ? copy.source : copy.destination);
    details_ = "{";
    addMember(details_, "bytes", copy.bytes);
    const bool betweenGpus = way == "DtoD" && copy.source != copy.destination;
    addOnDevice(copy, {parent, copy.owner.run, copy.stream, copyEngine},
                trimmed("Memcpy " + (betweenGpus ? "PtoP" : way)), "gpu_memcpy");
    return nullptr;
}

const char* RocprofRecords::add(const Call& call) {
    if (const char* fault = faultOfTimes(call.times)) {
        return fault;
    }
    Row& row = rows_[{trackOfProcess(call.owner), call.owner.run, call.thread, hostThread}];
    processOfRun_.try_emplace(call.owner.run, call.owner.process);
    const std::string_view category = categoryOfDomain(call.domain);
    const LabelId label = builder_.label(call.name, category);
    if (category != "roctx") {
        details_.clear();
        fmt::format_to(std::back_inserter(details_), R"({{"correlation":{}}})", call.correlation);
        row.slices.add({call.times.start, call.times.end, label, builder_.details().add(details_)});
        calls_.push_back({{call.owner.run, call.correlation}, call.thread, call.times.start, &row});
    } else {
        (call.times.length() > 0 ? row.slices : row.marks).add({call.times.start, call.times.end, label, 0});
    }
    return nullptr;
}

std::string RocprofRecords::titleOf(const RowKey& key, bool namesRun) {
    if (key.queue == hostThread) { // Older versions give no thread to a range that any thread may stop.
        return key.number == 0 ? "Any thread" : fmt::format("Thread {}", key.number);
    }
    std::string title = key.queue == copyEngine ? "Copies" : fmt::format("Queue {}", key.queue);
    if (key.number != 0) {
        title = fmt::format("Stream {} ({})", key.number, lowerCase(title));
    }
    if (const std::int64_t process = processOfRun_[key.run]; namesRun) {
        title += process != 0 ? fmt::format(" of process {}", process) : fmt::format(" of run {}", key.run + 1);
    }
    return title;
}

void RocprofRecords::addTracks() {
    // Libraries make hundreds of streams, which share a few queues. Then the queues are the better tracks.
    constexpr std::size_t mostStreams = 32;
    std::map<std::pair<TrackId, std::int64_t>, std::set<std::int64_t>> streams;
    std::set<std::int64_t> runs;
    for (const auto& [key, row] : rows_) {
        if (key.queue != hostThread) {
            streams[{key.parent, key.run}].insert(key.number);
            runs.insert(key.run);
        }
    }
    std::map<RowKey, std::vector<Row*>> tracks;
    for (auto& [key, row] : rows_) {
        const bool byQueue = key.queue != hostThread && streams[{key.parent, key.run}].size() > mostStreams;
        tracks[{key.parent, key.run, byQueue ? 0 : key.number, key.queue}].push_back(&row);
    }
    for (const auto& [key, rows] : tracks) {
        const TrackId track = builder_.addTrack(key.parent, titleOf(key, runs.size() > 1), true);
        TraceBuilder::Group& group = builder_.group(track);
        for (Row* row : rows) {
            row->track = track;
            for (const Slice& slice : std::exchange(row->slices, {})) {
                builder_.addSlice(group, slice);
            }
            for (const Slice& mark : row->marks) {
                builder_.addInstant(track, mark.start, mark.label);
            }
        }
    }
}

void RocprofRecords::addLaunches() {
    const auto keyOf = [](const LaunchEnd& end) { return std::pair(end.key, end.thread); };
    std::ranges::stable_sort(calls_, {}, keyOf);
    for (const LaunchEnd& work : launched_) {
        // Tables that were joined repeat the ids of each process, and then only the thread tells the calls apart.
        const auto sameId = std::ranges::equal_range(calls_, work.key, {}, &LaunchEnd::key);
        const auto calls = sameId.size() > 1 ? std::ranges::equal_range(sameId, keyOf(work), {}, keyOf) : sameId;
        if (!calls.empty()) {
            builder_.addLink({{calls.front().time, calls.front().row->track},
                              {work.time, work.row->track},
                              builder_.label("launch", "launch")},
                             {});
        }
    }
    // The builder needs the memory next.
    calls_ = std::vector<LaunchEnd>();
    launched_ = std::vector<LaunchEnd>();
}

void RocprofRecords::finish() {
    while (!counted_.empty()) {
        if (const std::optional<Kernel> kernel = counted_.begin()->second.kernel) {
            add(*kernel); // It takes the entry.
        } else {
            counted_.erase(counted_.begin());
        }
    }
    addTracks();
    addLaunches();
}

} // namespace tutti::trace

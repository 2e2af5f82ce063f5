#include "trace/formats/chrome_xprof.h"

#include "core/text.h"

#include <unordered_map>

namespace tutti::trace {
namespace {

bool hasPart(std::string_view name, std::string_view part) {
    return name.find(part) != name.npos;
}

/// A GPU works on its streams. Its other rows, such as "XLA Ops", tell of the same work again. A TPU has only those.
bool isRowOfWork(std::string_view device, std::string_view row) {
    return hasPart(device, "/device:GPU:") ? row.starts_with("Stream #") : row == "XLA Ops";
}

std::string correlationIn(std::string_view details) {
    if (hasPart(details, "correlation_id")) {
        for (Member& member : membersOf(details)) {
            if (member.key == "correlation_id") {
                return std::move(member.value);
            }
        }
    }
    return {};
}

class XprofInterpreter {
public:
    explicit XprofInterpreter(TraceBuilder& builder) : builder_(builder) {}

    /// On the host, a launch may bear its kernel's or its copy's name.
    void takeHostThread(TrackId thread) {
        for (Slice& slice : builder_.group(thread).slices) {
            if (hasPart(builder_.details()[slice.details], "\"step_num\"")) { // From StepTraceAnnotation.
                categorise(slice, "annotation");
            } else if (const std::string id = correlationIn(builder_.details()[slice.details]);
                       !id.empty() && categorise(slice, "runtime")) {
                launches_.try_emplace(id, Link::End{slice.start, thread});
            }
        }
    }

    void takeDeviceRow(TrackId row, bool isWork) {
        for (Slice& slice : builder_.group(row).slices) {
            const std::string name = lowerCase(builder_.labelAt(slice.label).name.substr(0, 6));
            const char* work = name == "memcpy" || name == "memset" ? "gpu_memcpy" : "kernel";
            if (!categorise(slice, isWork ? work : "annotation") || !isWork) {
                continue;
            }
            if (const auto launch = launches_.find(correlationIn(builder_.details()[slice.details]));
                launch != launches_.end()) {
                builder_.addLink({launch->second, {slice.start, row}, builder_.label("launch", "launch")}, {});
            }
        }
    }

private:
    /// False if it has a category already, as in a trace that Tutti has converted.
    bool categorise(Slice& slice, const char* category) {
        const Label label = builder_.labelAt(slice.label);
        if (label.category.empty()) {
            slice.label = builder_.label(label.name, category);
        }
        return label.category.empty();
    }

    TraceBuilder& builder_;
    std::unordered_map<std::string, Link::End> launches_;
};

} // namespace

void interpretXprof(TraceBuilder& builder) {
    std::vector<TrackId> processes = builder.track(Trace::root).children;
    const auto devices = std::ranges::stable_partition(processes, [&](TrackId process) {
        const std::string& name = builder.track(process).name;
        return !hasPart(name, "/device:GPU:") && !hasPart(name, "/device:TPU:");
    });
    if (devices.empty()) {
        return;
    }
    XprofInterpreter interpreter(builder);
    for (auto host = processes.begin(); host != devices.begin(); ++host) {
        std::ranges::for_each(builder.track(*host).children,
                              [&](TrackId thread) { interpreter.takeHostThread(thread); });
    }
    for (const TrackId device : devices) {
        const Track& track = builder.track(device);
        const auto isWork = [&](TrackId row) { return isRowOfWork(track.name, builder.track(row).name); };
        if (std::ranges::none_of(track.children, isWork)) {
            continue;
        }
        for (const TrackId row : track.children) {
            interpreter.takeDeviceRow(row, isWork(row));
        }
    }
}

} // namespace tutti::trace

#include "capture/recording.h"

#include "core/lists.h"
#include "device/symbol_names.h"
#include "trace/details.h"
#include "trace/profiling/recording.h"
#include "worker/discovery.h"

#include <fmt/format.h>
#include <unordered_map>

namespace tutti::capture {
namespace {

using probe::Activity;
using profiling::Event;
using profiling::Operation;
using Kind = Activity::Kind;

bool isOnHost(const Activity& activity) {
    return activity.kind <= Kind::Mark;
}

/// What the processes of one recording share.
class TraceDevices {
public:
    TraceDevices(profiling::Profiler& profiler, bool namesProcesses)
        : profiler_(profiler), namesProcesses_(namesProcesses) {}

    std::uint32_t queueOf(profiling::DeviceId device, const std::string& process, const std::string& name) {
        const auto [entry, isNew] = queues_.try_emplace({device, process, name}, queues_.size() + 1);
        if (isNew) {
            profiler_.nameQueue(device, entry->second,
                                namesProcesses_ && !process.empty() ? fmt::format("{} of process {}", name, process)
                                                                    : name);
        }
        return entry->second;
    }

    /// As members of a kernel's details. A scenario is made from them.
    const std::string& factsOf(const std::string& id) {
        const auto [entry, isNew] = facts_.try_emplace(id);
        const Discovery found =
            isNew ? discoverDevices({}, {DeviceId::parse(id).backend}, CompilerIs::Optional) : Discovery();
        if (const DeviceInfo* device = findBy(found.devices, &DeviceInfo::id, id)) {
            entry->second =
                fmt::format(R"(,"device name":{},"device type":"{}","compute units":{})",
                            trace::jsonString(device->name), nameOf(device->type), device->limits.computeUnits);
        }
        return entry->second;
    }

private:
    profiling::Profiler& profiler_;
    bool namesProcesses_;
    std::map<std::tuple<profiling::DeviceId, std::string, std::string>, std::uint32_t> queues_;
    std::map<std::string, std::string> facts_;
};

class ProcessEmitter {
public:
    ProcessEmitter(const ProcessLog& log, profiling::Profiler& profiler, TraceDevices& devices)
        : log_(log), profiler_(profiler), devices_(devices),
          host_(profiler.device(fmt::format("{} (process {})", log.all.names.at(0), log.process))),
          names_(listOf(log.all.names, [&](const std::string& name) { return profiler.intern(demangled(name)); })) {}

    void emitAll() {
        // The runtime's call and the driver's within it have one number. The arrow starts from the outer one.
        for (const Activity& activity : log_.all.activities) {
            if (activity.kind == Kind::Call) {
                Launcher& known =
                    launchers_.try_emplace(activity.correlation, Launcher{&activity, profiler_.newAction()})
                        .first->second;
                known.call = activity.start < known.call->start ? &activity : known.call;
            }
        }
        for (const Activity& activity : log_.all.activities) {
            if (isOnHost(activity)) {
                emitOnHost(activity);
            } else {
                emitOnDevice(activity);
            }
        }
    }

private:
    struct Launcher {
        const Activity* call;
        std::uint64_t action;
    };

    void emitAt(Event event, profiling::State state, Time time) {
        event.state = state;
        event.time = time;
        profiler_.emitEvent(event);
    }

    void emitSpan(Event event, const Activity& activity) {
        emitAt(event, profiling::Executing, activity.start);
        event.after = {};
        event.details = {};
        emitAt(event, profiling::Completed, activity.end);
    }

    void emitOnHost(const Activity& activity) {
        Event event{.operation = activity.kind == Kind::Call ? Operation::HostWork : Operation::Annotation,
                    .device = host_,
                    .queue = devices_.queueOf(host_, {}, fmt::format("thread {}", activity.queue)),
                    .action = profiler_.newAction(),
                    .name = names_.at(activity.name)};
        if (activity.kind == Kind::Call) {
            const Launcher& launcher = launchers_.at(activity.correlation);
            event.action = launcher.call == &activity ? launcher.action : event.action;
            emitSpan(event, activity);
            return;
        }
        if (activity.kind != Kind::Mark) {
            event.action = ranges_.try_emplace(activity.correlation, event.action).first->second;
        }
        emitAt(event, activity.kind == Kind::RangeStart ? profiling::Executing : profiling::Completed, activity.start);
    }

    std::string detailsOfKernel(const Activity& kernel, const std::string& device) {
        std::string details = kernel.block[0] == 0
                                  ? fmt::format(R"({{"global":[{}])", fmt::join(kernel.grid, ","))
                                  : fmt::format(R"({{"grid":[{}],"block":[{}])", fmt::join(kernel.grid, ","),
                                                fmt::join(kernel.block, ","));
        details += fmt::format(R"(,"shared memory":{})", kernel.sharedBytes);
        for (const auto& [key, number] : {std::pair("registers per thread", kernel.registers),
                                          {"local memory per thread", kernel.localBytes},
                                          {"graph", kernel.graph}}) {
            details += number != 0 ? fmt::format(R"(,"{}":{})", key, number) : "";
        }
        return details + devices_.factsOf(device) + "}";
    }

    void emitOnDevice(const Activity& activity) {
        using enum profiling::CopyKind;
        const std::string& id = log_.all.names.at(activity.device);
        Event event{.device = id.empty() ? host_ : profiler_.device(id), .action = profiler_.newAction()};
        if (activity.kind == Kind::Allocate || activity.kind == Kind::Free) {
            event.operation = activity.kind == Kind::Allocate ? Operation::Allocate : Operation::Free;
            event.name = activity.kind == Kind::Allocate ? "allocate" : "free";
            event.queue = devices_.queueOf(event.device, {}, "memory");
            event.allocation = {activity.bytes,
                                id.empty() ? profiling::HostMemory | profiling::Pinned : profiling::DeviceMemory};
            emitAt(event, profiling::Completed, activity.start);
            return;
        }
        event.queue =
            devices_.queueOf(event.device, log_.process,
                             fmt::format("{} {}", id.starts_with("cuda") ? "stream" : "queue", activity.queue));
        if (const auto launcher = launchers_.find(activity.correlation); launcher != launchers_.end()) {
            event.after = {&launcher->second.action, 1};
        }
        std::string details;
        if (activity.kind == Kind::Kernel) {
            event.name = names_.at(activity.name);
            event.details = details = detailsOfKernel(activity, id);
        } else {
            constexpr std::array names{"Memcpy HtoD", "Memcpy DtoH", "Memcpy DtoD", "Memcpy HtoH"};
            const profiling::CopyKind direction = activity.direction;
            event.operation = Operation::Copy;
            event.name = activity.kind == Kind::Fill ? "Memset" : names.at(static_cast<std::size_t>(direction));
            event.copy = {direction == HostToDevice || direction == HostToHost ? host_ : event.device,
                          direction == DeviceToHost || direction == HostToHost ? host_ : event.device, activity.bytes,
                          direction};
        }
        emitSpan(event, activity);
    }

    const ProcessLog& log_;
    profiling::Profiler& profiler_;
    TraceDevices& devices_;
    profiling::DeviceId host_;
    std::vector<const char*> names_;
    std::unordered_map<std::uint64_t, Launcher> launchers_;   ///< By correlation.
    std::unordered_map<std::uint64_t, std::uint64_t> ranges_; ///< Their actions, likewise.
};

} // namespace

Recording recordProgram(const UserProgram& program, const ProgramConsole& console, profiling::Profiler& profiler,
                        const RunControl& control) {
    const RunLog log = ProbedProgram(program, console, control).run({});
    profiling::Recorder recorder(profiler);
    profiler.nameQueue(profiling::host, 0, "program");
    Event whole{.operation = Operation::Annotation,
                .state = profiling::Executing,
                .action = profiler.newAction(),
                .name = profiler.intern(program.name()),
                .time = log.start};
    profiler.emitEvent(whole);
    TraceDevices devices(profiler, log.processes.size() > 1);
    for (const ProcessLog& process : log.processes) {
        if (!process.all.activities.empty()) {
            ProcessEmitter(process, profiler, devices).emitAll();
        }
    }
    whole.state = log.exit.signal != 0 ? profiling::Killed : profiling::Completed;
    whole.time = log.end;
    profiler.emitEvent(whole);
    const std::string whyEmpty = log.whyEmpty();
    return {finishRecording(recorder), log.exit, whyEmpty.empty() ? log.problems : std::vector{whyEmpty}};
}

} // namespace tutti::capture

// A runtime from inside: its machine, policies and scheduler, and the way from a described task to a submitted one.
#pragma once

#include "runtime/policies/registry.h"
#include "runtime/replay/replays.h"
#include "runtime/scheduling/scheduler.h"

namespace tutti::tasks {

class Core {
public:
    /// `failed` hears of each task that fails.
    Core(const std::vector<DeviceInfo>& devices, const runtime::Options& options,
         std::function<void(const std::string&)> failed = {}, const RuntimeSettings& settings = {});
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    runtime::Memory memory(std::size_t bytes, void* home = nullptr) const;
    runtime::Kernel kernel(const std::string& name, std::vector<std::unique_ptr<Code>> variants) const;
    void* fetch(const runtime::Memory& memory);
    /// Makes it current on a device too, outside any task. None may be using it.
    void bring(const runtime::Memory& memory, DeviceContext& context) const;
    void changed(const runtime::Memory& memory);

    /// Everything that can refuse a task, or take long, happens here.
    Submission prepare(const runtime::Task& task);
    TaskId submit(const runtime::Task& task);
    std::vector<TaskId> submit(const runtime::Graph& graph);

    const std::shared_ptr<Machine> machine;
    PolicyRegistry policies;
    /// For tasks that name none.
    std::string policy;
    std::string variantPolicy;

    /// This and every other call throw in a forked child, which must not destroy the core either.
    Scheduler& scheduler() {
        refuseIfInherited();
        return *scheduler_;
    }
    void refuseIfInherited() const;

private:
    std::optional<profiling::Recorder> recorder_;
    std::unique_ptr<Placer> firstPlacer_; ///< These two are for the runtime's own jobs.
    std::unique_ptr<Selector> anySelector_;
    std::optional<Scheduler> scheduler_;
    std::optional<Replays> replays_;
};

/// The variable that names a file in which any program's runtime leaves its trace.
constexpr const char* traceVariable = "TUTTI_TRACE";

} // namespace tutti::tasks

// What a task does, and the way past the public handles.
#pragma once

#include "runtime/memory/hazards.h"

#include <mutex>
#include <tutti/runtime.hpp>

namespace tutti::tasks {

struct Step {
    /// A prefetch is the runtime's own. It brings its memory to the device, if that still can be done.
    enum class Kind : std::uint8_t { Kernel, Host, Upload, Download, Copy, Prefetch };

    Kind kind = Kind::Host;
    /// An upload's or download's memory; a copy's source and target.
    std::vector<runtime::Argument> arguments;
    std::shared_ptr<KernelState> kernel;
    runtime::Range range;
    runtime::HostFunction function; ///< With none, a host step only brings its memory to the host.
    void* bytes = nullptr;          ///< The program's, in an upload or download. Null for the memory's origin.
    /// The kernels that run side by side as this one, which has all their arguments in turn.
    std::vector<Step> sides;
    std::string part; ///< Where a side runs. The first runs where the task does.
    /// The tasks of a graph that are replayed as this one kernel, whose arguments are then all their memory.
    std::vector<std::shared_ptr<const TaskDraft>> replayed;
};

/// It has cache lines of its own, away from the count of its owners, which other threads keep changing.
struct alignas(64) TaskDraft {
    std::string name;
    std::vector<Step> steps;
    std::vector<runtime::TaskId> after;
    std::string on;
    std::string policy;
    std::string variantPolicy;
    int priority = 0;
    bool held = false;
    std::uint64_t user = 0;
    std::shared_ptr<runtime::Record> record;

    /// All that decides what its kernels do and where. It is equal only for tasks that repeat each other exactly.
    struct Signature {
        std::string bytes;
        std::size_t hash = 0;
    };

    /// Once a runtime has read it, it is not changed again: the count of its owners orders nothing between threads.
    mutable struct Lent {
        Lent() = default;
        Lent(const Lent&) {}
        Lent& operator=(const Lent&) = delete;
        std::atomic<bool> set = false;
        std::once_flag signing;
        Signature signature;
    } lent;

    /// Its own name, else its first kernel's, else what it does.
    std::string_view title() const;
    const Step* firstKernel() const;
    /// Whether it has steps, and all are kernels.
    bool hasOnlyKernels() const;
    /// It must have been lent.
    const Signature& signature() const;
};

struct StreamFunctionSpec {
    std::string devices;
    runtime::StreamFunction function;
    std::string name;
};

struct Inside {
    static MemoryState* state(const runtime::Memory& memory) { return memory.state_.get(); }
    static runtime::Memory memory(std::shared_ptr<MemoryState> state, std::size_t size) {
        runtime::Memory made;
        made.state_ = std::move(state);
        made.size_ = size;
        return made;
    }
    static std::size_t offset(const runtime::Memory& memory) { return memory.offset_; }
    static Touch touch(const runtime::Argument& argument) {
        using Kind = runtime::Argument::Kind;
        return {argument.memory.offset_, argument.memory.size_, argument.kind != Kind::Write,
                argument.kind != Kind::Read};
    }
    static runtime::Kernel kernel(std::shared_ptr<KernelState> state) {
        runtime::Kernel made;
        made.state_ = std::move(state);
        return made;
    }
    static const std::shared_ptr<KernelState>& state(const runtime::Kernel& kernel) { return kernel.state_; }
    static std::shared_ptr<const TaskDraft> draft(const runtime::Task& task) {
        task.draft_->lent.set.store(true, std::memory_order_relaxed);
        return task.draft_;
    }
    /// Without the cost of sharing it.
    static const TaskDraft& peek(const runtime::Task& task) {
        task.draft_->lent.set.store(true, std::memory_order_relaxed);
        return *task.draft_;
    }
    static const RuntimeSettings& settings(const runtime::Settings& settings) { return *settings.settings_; }
    static const StreamFunctionSpec& spec(const runtime::StreamVariant& variant) { return *variant.spec_; }
    static const std::vector<runtime::Task>& tasks(const runtime::Graph& graph) { return graph.tasks_; }
    static const std::vector<std::vector<std::size_t>>& after(const runtime::Graph& graph) { return graph.after_; }
};

/// Calls `visit(memory, touch)` for each memory argument of each step.
template <typename Visit>
void forEachTouch(const TaskDraft& task, Visit visit) {
    for (const Step& step : task.steps) {
        for (const runtime::Argument& argument : step.arguments) {
            if (argument.isMemory()) {
                visit(*Inside::state(argument.memory), Inside::touch(argument));
            }
        }
    }
}

} // namespace tutti::tasks

#include "runtime/replay/replay_group.h"

#include "runtime/memory/memory_state.h"
#include "runtime/streams/device_streams.h"

#include <fmt/format.h>
#include <set>

namespace tutti::tasks {

using namespace std::chrono_literals;

struct ReplayGroup::Plan {
    /// A task, or a join, which launches nothing.
    struct Piece {
        std::vector<std::size_t> after; ///< Earlier pieces.
        std::vector<Executable*> code;  ///< By step.
    };

    /// A part of some memory that the tasks use, by the first argument that names it.
    struct Use {
        std::size_t task;
        std::size_t step;
        std::size_t argument;
        bool reads; ///< Before any task of the group has written it.
        bool writes;
    };

    std::vector<std::size_t> tasks;
    std::vector<Piece> pieces;
    std::vector<Use> uses;
    Nanoseconds estimate{};
    std::atomic<bool> usable = true;
};

namespace {

/// One step of a replayed task. Its memory is in place, since the group's is.
class MemberCall final : public Invocation {
public:
    MemberCall(const Step& step, const DeviceContext& context)
        : step_(step), context_(context), buffers_(buffersOf(step, context)) {}

    const Step& step() const override { return step_; }
    const BufferRange& buffer(std::size_t argument) const override { return buffers_.at(argument); }
    void* address(std::size_t argument) const override {
        return const_cast<char*>(step_.arguments.at(argument).bytes.data());
    }
    std::size_t bytes(std::size_t argument) const override { return step_.arguments.at(argument).size; }
    const runtime::Range& range() const override { return step_.range; }
    std::size_t device() const override { return context_.index; }
    bool proceed() const override { return true; }

private:
    const Step& step_;
    const DeviceContext& context_;
    std::vector<BufferRange> buffers_;
};

class ReplayExecutable : public Executable {
public:
    ReplayExecutable(DeviceContext& context, std::shared_ptr<ReplayGroup::Plan> plan)
        : context_(context), plan_(std::move(plan)) {
        enqueues = true;
        hasRun = true;
        expected = plan_->estimate;
        ownTiming = std::make_unique<Timing>();
    }

    void run(const Invocation& invocation) override { context_.streams->runAlone(*this, invocation); }

    // A graph holds its buffers' addresses, which an eviction may have changed.
    void enqueue(const Invocation& invocation, Queue& queue) override {
        Device& device = context_.device();
        std::vector<std::uintptr_t> addresses;
        for (std::size_t argument = 0; argument < invocation.step().arguments.size(); ++argument) {
            addresses.push_back(device.addressOf(invocation.buffer(argument)));
        }
        if (plan_->usable && (!graph_ || addresses != addresses_)) {
            addresses_ = std::move(addresses);
            try {
                graph_ = device.makeLaunchGraph();
                launchPieces(invocation.step(),
                             [this](const auto& after) -> Queue& { return graph_->addPiece(after); });
                graph_->complete();
            } catch (const Error&) {
                plan_->usable = false;
            }
        }
        if (plan_->usable) {
            graph_->start(queue);
        } else {
            launchPieces(invocation.step(), [&](const auto& /*after*/) -> Queue& { return queue; });
        }
    }

private:
    template <typename QueueFor>
    void launchPieces(const Step& whole, QueueFor queueFor) const {
        auto task = whole.replayed.begin();
        for (const ReplayGroup::Plan::Piece& piece : plan_->pieces) {
            Queue& queue = queueFor(piece.after);
            for (std::size_t step = 0; step < piece.code.size(); ++step) {
                piece.code[step]->enqueue(MemberCall((*task)->steps[step], context_), queue);
            }
            task += piece.code.empty() ? 0 : 1;
        }
    }

    DeviceContext& context_;
    std::shared_ptr<ReplayGroup::Plan> plan_;
    std::unique_ptr<LaunchGraph> graph_;
    std::vector<std::uintptr_t> addresses_;
};

class ReplayCode : public Code {
public:
    explicit ReplayCode(std::shared_ptr<ReplayGroup::Plan> plan) : plan_(std::move(plan)) { name = "replay"; }

    std::unique_ptr<Executable> load(DeviceContext& context, const Step& /*step*/) override {
        return std::make_unique<ReplayExecutable>(context, plan_);
    }

private:
    std::shared_ptr<ReplayGroup::Plan> plan_;
};

/// Gathers one group's tasks.
class GroupMaker {
public:
    /// A pause or a cancellation takes effect between groups.
    bool isFull() const { return plan->tasks.size() >= 1024 || plan->estimate >= 10ms; }

    void add(std::size_t node, const std::vector<std::size_t>& predecessors, const Job* job, std::size_t device) {
        ReplayGroup::Plan::Piece& piece = plan->pieces.emplace_back();
        for (const std::size_t before : predecessors) {
            if (const auto found = pieces_.find(before); found != pieces_.end()) {
                piece.after.push_back(found->second);
            }
        }
        pieces_[node] = plan->pieces.size() - 1;
        for (std::size_t step = 0; job != nullptr && step < job->task->steps.size(); ++step) {
            const Option& option = job->optionFor(device, step);
            piece.code.push_back(option.executable);
            plan->estimate += option.timing->kernel.median();
            addUses(job->task->steps[step], node, step);
        }
        if (job != nullptr) {
            plan->tasks.push_back(node);
        }
    }

    std::shared_ptr<ReplayGroup::Plan> plan = std::make_shared<ReplayGroup::Plan>();
    std::uint64_t bytes = 0;

private:
    void addUses(const Step& step, std::size_t task, std::size_t number) {
        for (std::size_t place = 0; place < step.arguments.size(); ++place) {
            if (!step.arguments[place].isMemory()) {
                continue;
            }
            const MemoryState* memory = Inside::state(step.arguments[place].memory);
            const Touch touch = Inside::touch(step.arguments[place]);
            bytes += memories_.insert(memory).second ? memory->size() : 0;
            const auto [entry, isNew] = uses_.try_emplace({memory, touch.offset, touch.size}, plan->uses.size());
            if (isNew) {
                plan->uses.push_back({task, number, place, false, false});
            }
            ReplayGroup::Plan::Use& use = plan->uses[entry->second];
            use.reads = use.reads || (touch.reads && use.task == task && use.step == number);
            use.writes = use.writes || touch.writes;
        }
    }

    std::map<std::size_t, std::size_t> pieces_;
    std::map<std::tuple<const MemoryState*, std::size_t, std::size_t>, std::size_t> uses_;
    std::set<const MemoryState*> memories_;
};

} // namespace

std::vector<ReplayGroup> ReplayGroup::divide(const std::shared_ptr<Machine>& machine, std::size_t device,
                                             const GraphLinks& links, std::span<const Submission> submissions) {
    std::vector<GroupMaker> makers(1);
    for (const std::size_t node : links.nodeOrder) {
        if (makers.back().isFull() && !links.isJoin(node)) {
            makers.emplace_back();
        }
        makers.back().add(node, links.predecessors[node], links.isJoin(node) ? nullptr : submissions[node].job.get(),
                          device);
    }
    std::vector<ReplayGroup> groups;
    for (const GroupMaker& maker : makers) {
        if (maker.bytes > machine->contexts[device]->memory.limit()) {
            return {};
        }
        ReplayGroup& group = groups.emplace_back();
        group.plan_ = maker.plan;
        std::vector<std::unique_ptr<Code>> code;
        code.push_back(std::make_unique<ReplayCode>(maker.plan));
        group.kernel_ = std::make_shared<KernelState>(machine, "replay", std::move(code));
    }
    return groups;
}

std::span<const std::size_t> ReplayGroup::tasks() const {
    return plan_->tasks;
}

bool ReplayGroup::isUsable() const {
    return plan_->usable;
}

std::shared_ptr<const TaskDraft> ReplayGroup::draftFor(const runtime::Graph& graph) const {
    using Kind = runtime::Argument::Kind;
    const std::vector<runtime::Task>& tasks = Inside::tasks(graph);
    auto draft = std::make_shared<TaskDraft>();
    Step& step = draft->steps.emplace_back(Step{.kind = Step::Kind::Kernel, .kernel = kernel_});
    step.replayed.reserve(plan_->tasks.size());
    for (const std::size_t task : plan_->tasks) {
        step.replayed.push_back(Inside::draft(tasks[task]));
    }
    for (const Plan::Use& use : plan_->uses) {
        const Kind kind = !use.writes ? Kind::Read : use.reads ? Kind::ReadWrite : Kind::Write;
        step.arguments.emplace_back(kind, Inside::peek(tasks[use.task]).steps[use.step].arguments[use.argument].memory);
    }
    draft->name = fmt::format("{} to {}, replayed", step.replayed.front()->title(), step.replayed.back()->title());
    return draft;
}

} // namespace tutti::tasks

#include "runtime/scheduling/execution.h"

#include "core/spinning.h"
#include "runtime/memory/memory_state.h"
#include "runtime/streams/device_streams.h"

namespace tutti::tasks {
namespace {

using namespace std::chrono_literals;

struct Cancelled {};

class Execution final : public Invocation {
public:
    Execution(Job& job, DeviceContext& context, std::uint32_t executor, const Gate& gate)
        : job_(job), context_(context), gate_(gate), mover_{context.profiled, executor, job.task->user} {
        job.event.device = context.profiled;
        job.event.queue = executor;
    }

    /// It brings the memory of all the steps, which stays pinned until the collector lets it go.
    StreamOrder enqueue(Enqueueing& enqueueing, std::unique_ptr<Job>& owner, const Placement& placement) {
        const std::vector<Step>& steps = job_.task->steps;
        checkpoint();
        context_.keeper.memory.pin(job_.memories, mover_);
        try {
            for (std::size_t place = 0; place < steps.size(); ++place) {
                step_ = &steps[place];
                const Mover before = mover_;
                bring(false);
                learnCopies(job_.optionFor(context_.index, place), before);
            }
            noteBytesMoved();
            const std::unique_lock admitted = context_.streams->admit(enqueueing, [this] { checkpoint(); });
            return context_.streams->enqueue(enqueueing, placement.id, owner, placement.moreFollows,
                                             [this](std::size_t place, Queue& queue) { enqueueStep(place, queue); });
        } catch (...) {
            context_.keeper.memory.unpin(job_.memories);
            throw;
        }
    }

    void run() {
        const std::vector<Step>& steps = job_.task->steps;
        if (job_.placedAhead) { // Its predecessors must end after all, and may fail.
            const std::scoped_lock computing(context_.computing);
            context_.streams->drain();
            drainedAt_ = profiling::now();
        }
        if (steps.size() != 1 || steps.front().kind > Step::Kind::Host) {
            begin();
        }
        for (std::size_t place = 0; place < steps.size(); ++place) {
            step_ = &steps[place];
            checkpoint();
            runStep(place);
        }
        if (!gate_({})) { // A pause does not hold up a task that has nothing left to do.
            throw Cancelled();
        }
    }

    void noteBytesMoved() const {
        if (runtime::Record* const record = job_.task->record.get()) {
            record->bytesMoved = mover_.bytes + (job_.prefetchedBytes ? job_.prefetchedBytes->load() : 0);
        }
    }

    /// When its only step ended, or 0.
    std::int64_t computedAt() const { return computedAt_; }

    const Step& step() const override { return *step_; }
    const BufferRange& buffer(std::size_t argument) const override { return buffers_.at(argument); }
    void* address(std::size_t argument) const override {
        const runtime::Argument& given = step_->arguments.at(argument);
        return given.isMemory() ? static_cast<void*>(addresses_.at(argument)) : const_cast<char*>(given.bytes.data());
    }
    std::size_t bytes(std::size_t argument) const override {
        const runtime::Argument& given = step_->arguments.at(argument);
        return given.isMemory() ? given.size : given.bytes.size();
    }
    const runtime::Range& range() const override { return step_->range; }
    std::size_t device() const override { return context_.index; }

    bool proceed() const override {
        bool suspended = false;
        const bool wanted = gate_([&] {
            suspended = begun_;
            if (suspended) {
                job_.announce(profiling::Suspended);
            }
        });
        if (suspended && wanted) {
            job_.announce(profiling::Executing);
        }
        return wanted;
    }

private:
    void checkpoint() const {
        if (!proceed()) {
            throw Cancelled();
        }
    }

    void begin() {
        if (std::exchange(job_.placedAhead, false)) {
            job_.changedAt = drainedAt_;
            job_.announce(profiling::Schedulable);
        }
        if (!std::exchange(begun_, true)) {
            job_.announce(profiling::Executing);
        }
    }

    /// All that is read comes first, in case the step also writes some of it under another name.
    void bring(bool toHost) {
        const std::vector<runtime::Argument>& arguments = step_->arguments;
        addresses_.assign(toHost ? arguments.size() : 0, nullptr);
        buffers_.assign(toHost ? 0 : arguments.size(), {});
        for (const bool reading : {true, false}) {
            for (std::size_t place = 0; place < arguments.size(); ++place) {
                const Touch touch = Inside::touch(arguments[place]);
                if (!arguments[place].isMemory() || touch.reads != reading) {
                    continue;
                }
                MemoryState& memory = *Inside::state(arguments[place].memory);
                if (toHost) {
                    addresses_[place] = memory.acquireOnHost(touch, mover_);
                } else {
                    buffers_[place] = memory.acquire(context_, touch, mover_);
                }
            }
        }
    }

    std::byte* programBytes() const {
        const runtime::Memory& memory = step_->arguments.front().memory;
        if (step_->bytes != nullptr || memory.size() == 0) {
            return static_cast<std::byte*>(step_->bytes);
        }
        std::byte* const origin = Inside::state(memory)->origin();
        return origin != nullptr ? origin + Inside::offset(memory) : throw Error::badInput("the host's memory is null");
    }

    void runStep(std::size_t place) {
        using enum Step::Kind;
        const Step& step = *step_;
        const std::size_t size = step.arguments.empty() ? 0 : step.arguments.front().size;
        if (step.kind == Download) {
            const runtime::Memory& from = step.arguments.front().memory;
            Inside::state(from)->readInto(Inside::offset(from), {programBytes(), size}, mover_);
            return;
        }
        if (step.kind == Prefetch) {
            prefetch();
            return;
        }
        const bool onHost = context_.isHost() || step.kind == Host || step.kind == Copy;
        std::optional<Pins> pins;
        if (!onHost) {
            pins.emplace(context_.keeper.memory, memoriesOf({step_, 1}), mover_);
        }
        const Mover before = mover_;
        bring(onHost);
        if (step.kind == Upload && !onHost) {
            context_.keeper.memory.write(buffers_[0], programBytes(), mover_);
        } else if (step.kind == Upload || step.kind == Copy) {
            timedCopy(context_.machine.profiler, {.bytes = size}, mover_, [&] {
                std::memmove(addresses_.back(), step.kind == Copy ? addresses_.front() : programBytes(), size);
            });
        } else if (step.kind == Kernel) {
            launch(job_.optionFor(context_.index, place), before);
        } else {
            compute(profiling::Operation::HostWork, "host function", [&] {
                if (step.function) {
                    step.function(*this);
                }
            });
        }
    }

    void prefetch() {
        try {
            const Pins pins(context_.keeper.memory, memoriesOf({step_, 1}), mover_);
            bring(false);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): the task that needs the memory tries again.
        }
        *job_.prefetchedBytes += mover_.bytes;
    }

    void enqueueStep(std::size_t place, Queue& queue) {
        if (const std::vector<Step>& steps = job_.task->steps; steps.size() > 1) { // Only the last one's are at hand.
            step_ = &steps[place];
            buffers_ = buffersOf(*step_, context_);
        }
        job_.optionFor(context_.index, place).executable->enqueue(*this, queue);
    }

    /// The kernel has its device to itself, so its time is one that can be learnt.
    void launch(const Option& option, const Mover& before) {
        std::unique_lock computing(context_.computing, std::defer_lock);
        std::vector<std::unique_lock<std::mutex>> parts;
        parts.reserve(option.executable->parts.size());
        for (DeviceContext* part : option.executable->parts) {
            parts.emplace_back(part->computing);
            if (part->streams) {
                part->streams->drain();
            }
        }
        if (!context_.isHost() && parts.empty()) {
            lockSpinning(computing, 1us, 2ms); // A sleeper would leave the GPU idle while it woke.
            if (context_.streams) {
                context_.streams->drain();
            }
            context_.device();
        }
        checkpoint();
        const Nanoseconds time =
            compute(profiling::Operation::Kernel, step_->kernel->name, [&] { option.executable->run(*this); });
        computing = {};
        parts.clear();
        if (option.executable->warm.exchange(true)) {
            context_.machine.history.add(*option.timing, &Timing::kernel, time);
        }
        option.executable->hasRun = true;
        learnCopies(option, before);
    }

    void learnCopies(const Option& option, const Mover& before) const {
        History& history = context_.machine.history;
        if (mover_.toDevice > before.toDevice) {
            history.add(*option.timing, &Timing::toDevice, mover_.toDevice - before.toDevice);
        }
        if (mover_.toHost > before.toHost) {
            history.add(*option.timing, &Timing::toHost, mover_.toHost - before.toHost);
        }
    }

    template <typename Work>
    Nanoseconds compute(profiling::Operation operation, std::string_view name, Work work) {
        profiling::Action own; // The task's action stands for its only step.
        if (begun_ && job_.event.action != 0) {
            profiling::Event model = job_.event;
            model.operation = operation;
            model.name = context_.machine.profiler.intern(name);
            own = {&context_.machine.profiler, model};
        }
        begin();
        own.enter(profiling::Executing);
        const std::int64_t start = profiling::now();
        try {
            work();
        } catch (...) {
            own.enter(profiling::Failed);
            throw;
        }
        const Nanoseconds time(profiling::now() - start);
        own.enter(profiling::Completed);
        if (job_.task->steps.size() == 1) {
            computedAt_ = start + time.count();
        }
        return time;
    }

    Job& job_;
    DeviceContext& context_;
    const Gate& gate_;
    Mover mover_;
    bool begun_ = false;
    std::int64_t drainedAt_ = 0;
    std::int64_t computedAt_ = 0;
    const Step* step_ = nullptr;
    std::vector<std::byte*> addresses_;
    std::vector<BufferRange> buffers_;
};

} // namespace

std::variant<Ending, StreamOrder> execute(std::unique_ptr<Job>& job, const Placement& placement, const Gate& gate) {
    DeviceContext& context = placement.context;
    if (runtime::Record* const record = job->task->record.get()) {
        record->device = context.index;
        record->taken = profiling::now();
    }
    Execution execution(*job, context, placement.executor, gate);
    Ending ending;
    try {
        if (std::optional<Enqueueing> enqueueing = Enqueueing::of(*job, context.index, placement.after)) {
            return execution.enqueue(*enqueueing, job, placement);
        }
        execution.run();
    } catch (const Cancelled&) {
        ending.state = profiling::Killed;
    } catch (const std::exception& problem) {
        ending = {profiling::Failed, problem.what()};
    } catch (...) {
        ending = {profiling::Failed, "it threw something that is not an exception"};
    }
    if (ending.state == profiling::Failed) {
        // After a fault every call of that GPU fails, and the task that caused it must be the first to say so.
        for (const auto& other : context.machine.contexts) {
            if (other->streams) {
                other->streams->awaitFault();
            }
        }
        if (job->placedAhead && !gate({})) {
            ending = {profiling::Killed};
        }
    } else if (ending.state == profiling::Completed && (job->enqueuesOn & maskOf(context.index)) != 0) {
        context.streams->collector().noteCompleted(*job->task);
    }
    execution.noteBytesMoved();
    job->changedAt = execution.computedAt();
    job->announce(ending.state, {}, ending.error);
    return ending;
}

} // namespace tutti::tasks

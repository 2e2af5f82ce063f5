// The public classes that describe work, before any runtime has it.
#include "core/lists.h"
#include "runtime/kernels/side_by_side.h"
#include "runtime/memory/memory_state.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::tasks {

const Step* TaskDraft::firstKernel() const {
    return findBy(steps, &Step::kind, Step::Kind::Kernel);
}

std::string_view TaskDraft::title() const {
    constexpr const char* kinds[] = {"kernel", "host function", "upload", "download", "copy", "prefetch"};
    if (!name.empty()) {
        return name;
    }
    if (const Step* step = firstKernel()) {
        return step->kernel->name;
    }
    return steps.empty() ? "empty task" : kinds[static_cast<int>(steps.front().kind)];
}

bool TaskDraft::hasOnlyKernels() const {
    return !steps.empty() && std::ranges::all_of(steps, [](const Step& step) { return step.kernel != nullptr; });
}

const TaskDraft::Signature& TaskDraft::signature() const {
    std::call_once(lent.signing, [this] {
        std::string& bytes = lent.signature.bytes;
        const auto addNumbers = [&](auto... numbers) {
            const std::array<std::uint64_t, sizeof...(numbers)> all{static_cast<std::uint64_t>(numbers)...};
            bytes.append(reinterpret_cast<const char*>(all.data()), sizeof all);
        };
        addNumbers(name.size(), on.size(), policy.size(), variantPolicy.size(), priority, steps.size());
        bytes.append(name).append(on).append(policy).append(variantPolicy);
        for (const Step& step : steps) {
            const auto& [dimensions, global, block, offset] = step.range;
            addNumbers(step.kernel ? step.kernel->serial : 0, step.arguments.size(), dimensions, global[0], global[1],
                       global[2], block[0], block[1], block[2], offset[0], offset[1], offset[2]);
            for (const runtime::Argument& argument : step.arguments) {
                const MemoryState* memory = Inside::state(argument.memory);
                addNumbers(argument.kind, argument.size, memory != nullptr ? memory->serial : 0,
                           Inside::offset(argument.memory), argument.bytes.size());
                bytes += argument.bytes;
            }
        }
        lent.signature.hash = std::hash<std::string>()(bytes);
    });
    return lent.signature;
}

} // namespace tutti::tasks

namespace tutti::runtime {

using tasks::Step;

Memory Memory::part(std::size_t offset, std::size_t size) const {
    if (offset > size_ || size > size_ - offset) {
        throw Error::badInput(fmt::format("{} bytes at offset {} do not lie within memory of {}", size, offset, size_));
    }
    Memory result = *this;
    result.offset_ += offset;
    result.size_ = size;
    return result;
}

Argument readEnd(const Pipe& pipe) {
    return tasks::pipeArgument(Argument::Kind::ReadEnd, pipe);
}

Argument writeEnd(const Pipe& pipe) {
    return tasks::pipeArgument(Argument::Kind::WriteEnd, pipe);
}

Range::Range(std::initializer_list<std::size_t> sizes) : dimensions(std::max<std::size_t>(sizes.size(), 1)) {
    if (sizes.size() > global.size()) {
        throw Error::badInput("a range has at most three dimensions");
    }
    std::ranges::copy(sizes, global.begin());
}

StreamVariant::StreamVariant(std::string devices, StreamFunction function, std::string name) {
    if (!function) {
        throw Error::badInput("a stream variant needs a function");
    }
    tasks::isNamedBy({}, devices); // It refuses an unknown name.
    spec_ = std::make_shared<tasks::StreamFunctionSpec>(
        tasks::StreamFunctionSpec{std::move(devices), std::move(function), std::move(name)});
}

Task::Task(std::string name) : draft_(std::make_shared<tasks::TaskDraft>(tasks::TaskDraft{std::move(name)})) {}

Task::Task(const Kernel& kernel, const Range& range, std::vector<Argument> arguments) : Task() {
    this->kernel(kernel, range, std::move(arguments));
}

tasks::TaskDraft& Task::edit() {
    if (draft_.use_count() > 1 || draft_->lent.set) {
        draft_ = std::make_shared<tasks::TaskDraft>(*draft_);
    }
    return *draft_;
}

Task& Task::kernel(const Kernel& kernel, const Range& range, std::vector<Argument> arguments) {
    if (!tasks::Inside::state(kernel)) {
        throw Error::badInput("a task's kernel must come from Runtime::kernel()");
    }
    edit().steps.push_back({Step::Kind::Kernel, std::move(arguments), tasks::Inside::state(kernel), range});
    return *this;
}

Task& Task::beside(std::string part, const Kernel& kernel, const Range& range, std::vector<Argument> arguments) {
    if (draft_->steps.empty() || !draft_->steps.back().kernel) {
        throw Error::badInput("beside() must follow a kernel");
    }
    this->kernel(kernel, range, std::move(arguments));
    std::vector<Step>& steps = edit().steps;
    Step side = std::move(steps.back());
    steps.pop_back();
    side.part = std::move(part);
    steps.back() = tasks::joinedWith(steps.back(), side);
    return *this;
}

Task& Task::host(HostFunction function, std::vector<Argument> arguments) {
    edit().steps.push_back({.arguments = std::move(arguments), .function = std::move(function)});
    return *this;
}

Task& Task::upload(const void* from, Memory to) {
    edit().steps.push_back(
        {.kind = Step::Kind::Upload, .arguments = {out(std::move(to))}, .bytes = const_cast<void*>(from)});
    return *this;
}

Task& Task::download(Memory from, void* to) {
    edit().steps.push_back({.kind = Step::Kind::Download, .arguments = {in(std::move(from))}, .bytes = to});
    return *this;
}

Task& Task::copy(Memory from, Memory to) {
    if (from.size() != to.size()) {
        throw Error::badInput(fmt::format("cannot copy {} bytes to memory of {}", from.size(), to.size()));
    }
    edit().steps.push_back({Step::Kind::Copy, {in(std::move(from)), out(std::move(to))}});
    return *this;
}

Task& Task::named(std::string name) {
    edit().name = std::move(name);
    return *this;
}

Task& Task::after(TaskId task) {
    edit().after.push_back(task);
    return *this;
}

Task& Task::on(std::string devices) {
    edit().on = std::move(devices);
    return *this;
}

Task& Task::policy(std::string policy) {
    edit().policy = std::move(policy);
    return *this;
}

Task& Task::variantPolicy(std::string policy) {
    edit().variantPolicy = std::move(policy);
    return *this;
}

Task& Task::priority(int priority) {
    edit().priority = priority;
    return *this;
}

Task& Task::held() {
    edit().held = true;
    return *this;
}

Task& Task::user(std::uint64_t value) {
    edit().user = value;
    return *this;
}

Task& Task::record(std::shared_ptr<Record> record) {
    edit().record = std::move(record);
    return *this;
}

std::size_t Graph::add(Task task) {
    tasks_.push_back(std::move(task));
    after_.emplace_back();
    return tasks_.size() - 1;
}

void Graph::order(std::size_t before, std::size_t after) {
    if (std::max(before, after) >= size()) {
        throw Error::badInput(fmt::format("the graph has no task {}", std::max(before, after)));
    }
    after_[after].push_back(before);
}

} // namespace tutti::runtime

#include "graph/graph_plan.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/graph/scope.h"
#include "project/plan/plan.h"
#include "project/plan/space_source.h"
#include "runtime/machine.h"

#include <fmt/format.h>
#include <malloc.h>

namespace tutti {
namespace {

std::string hintAmong(const std::string& name, const std::vector<std::string>& known) {
    const std::string hint = suggestion(name, known);
    return !hint.empty() || known.empty() || known.size() > 12 ? hint : "; it has " + join(known, ", ");
}

void checkRoom(std::size_t count, std::size_t most, const char* what, const Location& where) {
    if (count >= most) {
        throw Error::badInput(fmt::format("a graph may have at most {} {}", withThousands(most), what), where);
    }
}

/// Lengths and launch sizes are taken from a stand-in for the device, so that the graph is the same on all.
KernelUse useOf(const Project& project, std::size_t number, const NamedValues& size) {
    const ProjectKernel& kernel = project.kernels[number];
    KernelUse use{number, size};
    auto gridded = std::ranges::find_if(
        kernel.implementations, [](const auto& one) { return usesGrid(one.function.language) && !one.optional; });
    if (gridded == kernel.implementations.end()) {
        gridded = std::ranges::find_if(kernel.implementations,
                                       [](const auto& one) { return usesGrid(one.function.language); });
    }
    const Implementation& implementation =
        gridded != kernel.implementations.end() ? *gridded : kernel.implementations.front();
    Space space = SpaceSource::of(project, implementation, size).open([] { return presetDevice("h100"); }, {});
    std::optional<TuningTask> task;
    std::optional<Configuration> base;
    const auto planOnce = [&] {
        if (!task) {
            task = planImplementation(project, kernel, implementation, standInFor(implementation), size);
            base = task->baseConfiguration({});
        }
    };
    for (const ProjectArgument& argument : kernel.arguments) {
        const ArgumentPlan plan = planArgument(space, kernel.arguments, argument, Language::C, project.folder());
        const bool hasLayouts = argument.access == Access::Read && plan.varies();
        if (hasLayouts) {
            planOnce();
        }
        use.arguments.push_back(hasLayouts ? plan.specFor(space, *base) : plan.spec);
    }
    if (gridded == kernel.implementations.end()) {
        const auto buffer = std::ranges::find_if(use.arguments, &ArgumentSpec::isBuffer);
        use.global[0] = buffer != use.arguments.end() ? buffer->length : 1;
        return use;
    }
    planOnce();
    LaunchFormulas formulas = task->kernel.steps.front().launch;
    if (formulas.extentInThreads) {
        formulas.block.clear(); // So that the extent is not rounded up.
    }
    const Launch launch = formulas.evaluate(task->space, *base);
    std::ranges::transform(launch.grid, launch.block, use.global.begin(), std::multiplies());
    return use;
}

void checkBaseline(const GraphBaseline& baseline, const GraphPlan& plan) {
    std::vector<std::string> known;
    for (const ProjectKernel& kernel : plan.project.kernels) {
        for (const Implementation& implementation : kernel.implementations) {
            if (!implementation.name.empty()) {
                addOnce(known, implementation.name);
            }
        }
    }
    for (const std::string& name : baseline.variants) {
        if (!contains(known, name)) {
            throw Error::badInput(
                fmt::format("the project has no implementation with the \"name\" '{}'{}", name, hintAmong(name, known)),
                baseline.where);
        }
    }
    checkSettings(plan.baselineSettings(), listOf(plan.size, &NamedValue::name), baseline.where);
}

class Unroller {
public:
    Unroller(GraphPlan& plan, const std::stop_token& stop) : plan_(plan), scope_(plan.space, stop) {}

    void addBuffers(const BufferEntry& entry) {
        const ProjectArgument& data = entry.data;
        std::uint64_t seed = data.seed << 20;
        scope_.repeat(entry.repetition, [&] {
            checkRoom(plan_.buffers.size(), GraphPlan::maxBuffers, "buffers", data.where);
            PlannedBuffer buffer{{.type = data.type,
                                  .access = Access::ReadWrite,
                                  .length = scope_.count(*data.length, 1),
                                  .tolerance = data.tolerance,
                                  .sparse = data.sparse}};
            std::ranges::transform(scope_.variables(), std::back_inserter(buffer.indices), &NamedValue::value);
            buffer.spec.name = indexedName(data.name, buffer.indices);
            if (entry.random) {
                buffer.spec.fill = {static_cast<double>(scope_.number(data.low, data.type)),
                                    static_cast<double>(scope_.number(data.high, data.type)), seed++};
                checkRandomRange(buffer.spec.fill, data.low.where);
            }
            buffer.contents = sourceOf(data.contents);
            buffer.expected = data.expected ? sourceOf(*data.expected) : std::nullopt;
            buffer.startsOn = entry.startsOn ? devicesOf(*entry.startsOn) : "";
            if (!buffers_.emplace(buffer.spec.name, plan_.buffers.size()).second) {
                throw Error::badInput(fmt::format("two buffers are called '{}'", buffer.spec.name), data.where);
            }
            plan_.buffers.push_back(std::move(buffer));
        });
    }

    /// `outer` has what the groups round it give.
    void addTasks(const TaskEntry& entry, const PlannedTask& outer) {
        scope_.repeat(entry.repetition, [&] {
            PlannedTask task{.where = entry.where,
                             .pointer = entry.pointer,
                             .policy = entry.policy ? scope_.text(*entry.policy) : outer.policy,
                             .variants = entry.variants ? scope_.text(*entry.variants) : outer.variants,
                             .devices = entry.devices ? scope_.text(*entry.devices) : outer.devices};
            if (entry.members) {
                std::ranges::for_each(*entry.members, [&](const TaskEntry& member) { addTasks(member, task); });
                return;
            }
            checkRoom(plan_.tasks.size(), GraphPlan::maxTasks, "tasks", entry.where);
            if (constexpr std::size_t many = 4096; plan_.tasks.size() == many) { // Only what is used takes memory.
                plan_.tasks.reserve(GraphPlan::maxTasks);
            }
            task.variables = scope_.variables();
            for (const StepEntry& step : entry.steps) {
                task.steps.push_back(step.kernel.empty() ? copyOf(step) : launchOf(step));
            }
            for (const ProjectExpression& name : entry.after) {
                awaited_.push_back({plan_.tasks.size(), scope_.text(name), &name.where});
            }
            PlannedTask& added = plan_.tasks.emplace_back(std::move(task));
            added.name = entry.name ? scope_.text(*entry.name)
                                    : trimmed(plan_.kindOf(plan_.tasks.size() - 1) + " " + toText(added.variables));
            if (!entry.name) {
                automaticNames_.emplace_back(std::hash<std::string>()(added.name), plan_.tasks.size() - 1);
            }
        });
    }

    std::optional<ProjectExpression> expanded(const std::optional<ProjectExpression>& text) {
        return text ? std::optional(ProjectExpression{scope_.text(*text), text->where}) : std::nullopt;
    }

    /// Tells apart the tasks that were given the same automatic name. Sorting is far quicker than a map of all names.
    void numberNamesakes() {
        std::ranges::sort(automaticNames_);
        for (auto first = automaticNames_.begin(); first != automaticNames_.end();) {
            const auto end =
                std::find_if(first, automaticNames_.end(), [&](const auto& one) { return one.first != first->first; });
            std::map<std::string, int> counts;
            for (auto one = first; end - first > 1 && one != end; ++one) {
                std::string& name = plan_.tasks[one->second].name;
                if (const int count = ++counts[name]; count > 1) {
                    name += fmt::format(" #{}", count);
                }
            }
            first = end;
        }
    }

    void link() {
        std::multimap<std::string_view, std::size_t> named;
        const bool namesTasks = !awaited_.empty() || !plan_.project.graph->overrides.empty();
        for (std::size_t task = 0; namesTasks && task < plan_.tasks.size(); ++task) {
            named.emplace(plan_.tasks[task].name, task);
        }
        for (const TaskOverride& own : plan_.project.graph->overrides) {
            const auto [first, last] = named.equal_range(own.task);
            if (first == last) { // Other sizes may have it.
                plan_.project.warnings.push_back(
                    {own.where, fmt::format("there is no task '{}' to override", own.task)});
            }
            for (auto one = first; one != last; ++one) {
                PlannedTask& task = plan_.tasks[one->second];
                task.overriddenAt = own.where;
                if (!own.policy.empty()) {
                    task.policy = own.policy;
                }
                if (!own.variants.empty()) {
                    task.variants = own.variants;
                }
            }
        }
        std::size_t edges = 0;
        for (const auto& [task, name, where] : awaited_) {
            const auto [first, last] = named.equal_range(name);
            if (first == last) {
                throw Error::badInput(fmt::format("there is no task '{}' to come after{}", name,
                                                  suggestion(name, listOf(plan_.tasks, &PlannedTask::name))),
                                      *where);
            }
            for (auto one = first; one != last; ++one) {
                checkRoom(edges++, GraphPlan::maxDependencies, "dependencies", *where);
                plan_.tasks[task].after.push_back(one->second);
            }
        }
        try {
            plan_.links = tasks::linkGraph(nodes());
        } catch (const tasks::Cycle& cycle) {
            throw Error::badInput(cycle.describe([&](std::size_t task) { return "'" + plan_.tasks[task].name + "'"; }),
                                  plan_.tasks[cycle.tasks.front()].where);
        }
    }

private:
    struct Awaited {
        std::size_t task;
        std::string name;
        const Location* where;
    };

    std::vector<tasks::GraphNode> nodes() const {
        std::vector<tasks::GraphNode> all;
        all.reserve(plan_.tasks.size());
        for (const PlannedTask& task : plan_.tasks) {
            tasks::GraphNode& node = all.emplace_back(tasks::GraphNode{task.after});
            for (const PlannedStep& step : task.steps) {
                for (const auto& [access, buffer, offset, size, value] : step.arguments) {
                    if (size > 0) {
                        node.touches.emplace_back(
                            buffer, tasks::Touch{offset, size, access != Access::Write, access != Access::Read});
                    }
                }
            }
        }
        return all;
    }

    /// Empty for the host.
    std::string devicesOf(const ProjectExpression& names) {
        std::string text = scope_.text(names);
        if (lowerCase(trimmed(text)) == "host") {
            return {};
        }
        try {
            tasks::isNamedBy({}, text);
        } catch (const Error& error) {
            throw Error::badInput(error.cause() + ", or host", names.where);
        }
        return text;
    }

    std::optional<DataSource> sourceOf(const ProjectData& data) {
        if (!data.file) {
            return data.element ? std::optional(DataSource{scope_.elementFormula(*data.element)}) : std::nullopt;
        }
        const Path file = (plan_.project.folder() / scope_.text(*data.file)).lexically_normal();
        requireFile(file, data.file->where);
        return DataSource{.file = file, .order = data.order};
    }

    /// With no `length`, all from the offset on.
    PlannedArgument partOf(const BufferMention& mention, const Location& where, Access access,
                           std::optional<std::size_t> length) {
        const auto found = buffers_.find(mention.name);
        if (found == buffers_.end()) {
            throw Error::badInput(
                fmt::format("the graph has no buffer '{}'{}", mention.name,
                            hintAmong(mention.name, listOf(buffers_, [](const auto& one) { return one.first; }))),
                where);
        }
        PlannedBuffer& buffer = plan_.buffers[found->second];
        const std::size_t whole = buffer.spec.length;
        if (mention.offset + length.value_or(1) > whole) {
            throw Error::badInput(fmt::format("{} from element {} do not lie within '{}', which has {}",
                                              counted(length.value_or(1), "element"), mention.offset, mention.name,
                                              withThousands(whole)),
                                  where);
        }
        buffer.written = buffer.written || access != Access::Read;
        const std::size_t width = traitsOf(buffer.spec.type).size;
        return {access, found->second, mention.offset * width, length.value_or(whole - mention.offset) * width};
    }

    [[noreturn]] void refuseType(const PlannedArgument& part, ElementType type, const std::string& user,
                                 const Location& where) const {
        const ArgumentSpec& buffer = plan_.buffers[part.buffer].spec;
        throw Error::badInput(
            fmt::format("'{}' holds {}, and {} {}", buffer.name, traitsOf(buffer.type).name, user, traitsOf(type).name),
            where);
    }

    PlannedStep copyOf(const StepEntry& step) {
        const PlannedArgument from = partOf(scope_.buffer(step.from), step.from.where, Access::Read,
                                            step.length ? std::optional(scope_.count(*step.length, 1)) : std::nullopt);
        if (step.isFetch) {
            return {std::nullopt, {from}};
        }
        const ElementType type = plan_.buffers[from.buffer].spec.type;
        const PlannedArgument to =
            partOf(scope_.buffer(step.to), step.to.where, Access::Write, from.size / traitsOf(type).size);
        if (plan_.buffers[to.buffer].spec.type != type) {
            refuseType(to, type, "what is copied to it is", step.to.where);
        }
        return {std::nullopt, {from, to}};
    }

    std::size_t useFor(const StepEntry& step) {
        const std::vector<ProjectKernel>& kernels = plan_.project.kernels;
        const auto kernel = std::ranges::find(kernels, step.kernel, &ProjectKernel::name);
        if (kernel == kernels.end()) {
            throw Error::badInput(fmt::format("the project has no kernel '{}'{}", step.kernel,
                                              hintAmong(step.kernel, listOf(kernels, &ProjectKernel::name))),
                                  step.where);
        }
        NamedValues size = kernel->implementations.front().sizes.front();
        for (auto& [name, value] : size) {
            if (const Value* given = findValue(plan_.size, name)) {
                value = *given;
            }
        }
        for (const auto& [name, expression] : step.size) {
            const auto own = std::ranges::find(size, name, &NamedValue::name);
            if (own == size.end()) {
                throw Error::badInput(fmt::format("kernel '{}' has no size '{}'{}", step.kernel, name,
                                                  hintAmong(name, listOf(size, &NamedValue::name))),
                                      expression.where);
            }
            own->value = scope_.value(expression);
        }
        const auto [entry, isNew] = uses_.try_emplace(step.kernel + '\0' + toText(size), plan_.uses.size());
        if (isNew) {
            checkRoom(plan_.uses.size(), GraphPlan::maxKernelUses, "pairs of a kernel and a size", step.where);
            plan_.uses.push_back(useOf(plan_.project, kernel - kernels.begin(), size));
            plan_.uses.back().where = step.where;
        }
        return entry->second;
    }

    PlannedStep launchOf(const StepEntry& step) {
        PlannedStep planned{useFor(step)};
        const std::vector<ArgumentSpec>& declared = plan_.uses[*planned.use].arguments;
        for (const auto& [name, expression] : step.arguments) {
            if (!contains(declared, name, &ArgumentSpec::name)) {
                throw Error::badInput(fmt::format("kernel '{}' has no argument '{}'{}", step.kernel, name,
                                                  hintAmong(name, listOf(declared, &ArgumentSpec::name))),
                                      expression.where);
            }
        }
        planned.arguments.reserve(declared.size());
        for (const ArgumentSpec& argument : declared) {
            const auto bound =
                std::ranges::find(step.arguments, argument.name, [](const auto& one) { return one.first; });
            const ProjectExpression* given = bound != step.arguments.end() ? &bound->second : nullptr;
            PlannedArgument& passed = planned.arguments.emplace_back(PlannedArgument{argument.access});
            if (argument.access == Access::Scratch) {
                if (given != nullptr) {
                    throw Error::badInput(
                        fmt::format("'{}' is scratch, which each launch has of its own; leave it out", argument.name),
                        given->where);
                }
            } else if (argument.varies && given == nullptr && !buffers_.contains(argument.name)) {
                continue; // The kernel fills it, as its configuration asks.
            } else if (argument.isBuffer()) {
                plan_.uses[*planned.use].bound.insert(argument.name);
                const Location& where = given != nullptr ? given->where : step.where;
                passed = partOf(given != nullptr ? scope_.buffer(*given) : BufferMention{argument.name}, where,
                                argument.access, argument.length);
                if (plan_.buffers[passed.buffer].spec.type != argument.type) {
                    refuseType(passed, argument.type, fmt::format("argument '{}' takes", argument.name), where);
                }
            } else if (given != nullptr && (argument.aggregate || argument.access == Access::Local)) {
                throw Error::badInput("a task can give only buffers and single numbers; the rest follow its \"size\"",
                                      given->where);
            } else if (given != nullptr) {
                passed.value.resize(traitsOf(argument.type).size);
                storeElement(argument.type, scope_.number(*given, argument.type), passed.value.data());
            }
        }
        return planned;
    }

    GraphPlan& plan_;
    Scope scope_;
    std::map<std::string, std::size_t> buffers_;
    std::map<std::string, std::size_t> uses_;
    std::vector<std::pair<std::size_t, std::size_t>> automaticNames_; ///< Each name's hash, and its task.
    std::vector<Awaited> awaited_;
};

} // namespace

void keepFreedMemory() {
    constexpr int largestFromHeap = 32 << 20; // The most that the C library allows.
    // NOLINTBEGIN(concurrency-mt-unsafe): these settings only steer later allocations.
    mallopt(M_MMAP_THRESHOLD, largestFromHeap);
    mallopt(M_TRIM_THRESHOLD, 8 * largestFromHeap);
    mallopt(M_TOP_PAD, largestFromHeap / 8);
    // NOLINTEND(concurrency-mt-unsafe)
}

std::optional<std::size_t> PlannedTask::firstUse() const {
    const auto launch = std::ranges::find_if(steps, [](const PlannedStep& step) { return step.use.has_value(); });
    return launch != steps.end() ? launch->use : std::nullopt;
}

GraphPlan GraphPlan::of(const Project& project, const std::vector<Setting>& settings, const std::stop_token& stop) {
    if (!project.graph) {
        throw Error::badInput("this project has no \"graph\" of tasks; `tutti tune` tunes its kernels", {project.file});
    }
    const GraphSpec& graph = *project.graph;
    checkSettings(settings, listOf(graph.size, &SpaceOutline::Entry::name), graph.where);
    GraphPlan plan{project, Space(SpaceOutline{graph.size}, project.file, {settings}), settings};
    for (const auto& [name, text, where] : graph.size) {
        plan.size.push_back({name, plan.space.evaluate(plan.space.addFormula(name, where))});
    }
    Unroller unroller(plan, stop);
    std::ranges::for_each(graph.buffers, [&](const BufferEntry& entry) { unroller.addBuffers(entry); });
    std::ranges::for_each(graph.tasks, [&](const TaskEntry& entry) { unroller.addTasks(entry, {}); });
    unroller.numberNamesakes();
    unroller.link();
    if (graph.baseline) {
        checkBaseline(*graph.baseline, plan);
    }
    plan.policy = unroller.expanded(graph.policy);
    plan.variants = unroller.expanded(graph.variants);
    return plan;
}

std::vector<Setting> GraphPlan::baselineSettings() const {
    Space own = Space(SpaceOutline{project.graph->size}, project.file, {settings});
    std::vector<Setting> all;
    for (const auto& [name, expression] : project.graph->baseline->size) {
        all.push_back({name, toText(own.evaluate(own.addFormula(expression.text, expression.where)))});
    }
    for (const Setting& setting : settings) {
        if (!contains(all, setting.name, &Setting::name)) {
            all.push_back(setting);
        }
    }
    return all;
}

std::string GraphPlan::kindOf(const PlannedStep& step) const {
    return step.use ? kernelOf(*step.use).name : step.isFetch() ? "fetch" : "copy";
}

std::string GraphPlan::kindOf(std::size_t task) const {
    const std::optional<std::size_t> use = tasks[task].firstUse();
    return use ? kernelOf(*use).name : tasks[task].steps.empty() ? "join" : kindOf(tasks[task].steps.front());
}

std::string GraphPlan::describe(const PlannedStep& step) const {
    std::vector<std::string> parts;
    for (const PlannedArgument& argument : step.arguments) {
        const ArgumentSpec* declared =
            step.use ? &uses[*step.use].arguments[&argument - step.arguments.data()] : nullptr;
        const std::string label = declared != nullptr ? declared->name + " = " : "";
        if (argument.size > 0) {
            const ArgumentSpec& buffer = buffers[argument.buffer].spec;
            parts.push_back(
                label + buffer.name +
                (argument.offset > 0 ? fmt::format(" + {}", argument.offset / traitsOf(buffer.type).size) : ""));
        } else if (declared != nullptr && !argument.value.empty()) {
            parts.push_back(fmt::format("{}{:.9g}", label,
                                        static_cast<double>(loadElement(declared->type, argument.value.data()))));
        }
    }
    return step.use ? fmt::format("{}({})", kernelOf(*step.use).name, join(parts, ", "))
                    : kindOf(step) + " " + join(parts, " to ");
}

Against GraphPlan::verifiesAgainst() const {
    const bool given =
        std::ranges::any_of(buffers, [](const PlannedBuffer& buffer) { return buffer.expected.has_value(); });
    return given ? Against::Expected : Against::SerialRun;
}

bool GraphPlan::verifies() const {
    return project.graph->serialReference || verifiesAgainst() == Against::Expected;
}

} // namespace tutti

#include "runtime/kernels/side_by_side.h"

#include "core/lists.h"
#include "device/pipes.h"

#include <fmt/format.h>
#include <future>
#include <set>

namespace tutti::tasks {
namespace {

PipeSpec pipeOf(const runtime::Argument& argument) {
    const Json described = Json::from_cbor(argument.bytes);
    return {described.at(0), argument.size, described.at(1), described.at(2)};
}

/// By name.
std::map<std::string, PipeSpec> pipesBetween(std::span<const Step> sides) {
    std::map<std::string, PipeSpec> pipes;
    for (const Step& side : sides) {
        std::set<std::string> own;
        for (const runtime::Argument& argument : side.arguments) {
            if (!argument.isPipe()) {
                continue;
            }
            const PipeSpec given = pipeOf(argument);
            PipeSpec& pipe = pipes.try_emplace(given.name, given).first->second;
            std::string& end = argument.kind == runtime::Argument::Kind::ReadEnd ? pipe.reader : pipe.writer;
            if (!own.insert(pipe.name).second || !end.empty()) {
                throw Error::badInput(fmt::format("pipe '{}' must go from one kernel to one other", pipe.name));
            }
            if (pipe.packetBytes != given.packetBytes || pipe.capacity != given.capacity) {
                throw Error::badInput(fmt::format("the ends of pipe '{}' differ in type or capacity", pipe.name));
            }
            end = side.kernel ? side.kernel->name : "host function";
        }
    }
    for (const auto& [name, pipe] : pipes) {
        if (pipe.reader.empty() || pipe.writer.empty()) {
            throw Error::badInput(
                fmt::format("the ends of pipe '{}' cannot be resident at once: no kernel {} it beside '{}'", name,
                            pipe.reader.empty() ? "reads" : "writes", pipe.reader + pipe.writer));
        }
    }
    return pipes;
}

DeviceContext& partNamed(const Machine& machine, const std::string& name) {
    const DeviceMask found = name.empty() ? 0 : machine.select(name);
    if (!std::has_single_bit(found) || !machine.contexts[firstOf(found)]->parent) {
        throw Error::badInput(fmt::format("beside() needs one part of a divided device, not '{}'; the devices are {}",
                                          name, machine.idsOf(anyDevice)));
    }
    return *machine.contexts[firstOf(found)];
}

/// One side's share of the whole step's arguments.
class SideCall final : public Invocation {
public:
    SideCall(const Invocation& whole, const Step& side, std::size_t first, std::size_t device)
        : whole_(whole), side_(side), first_(first), device_(device) {}

    const Step& step() const override { return side_; }
    const BufferRange& buffer(std::size_t argument) const override {
        return pipes.contains(argument) ? pipes.at(argument) : whole_.buffer(first_ + argument);
    }
    void* address(std::size_t argument) const override { return whole_.address(first_ + argument); }
    std::size_t bytes(std::size_t argument) const override { return whole_.bytes(first_ + argument); }
    const runtime::Range& range() const override { return side_.range; }
    std::size_t device() const override { return device_; }
    /// The other sides would take a pause for a deadlock.
    bool proceed() const override { return true; }

    std::map<std::size_t, BufferRange> pipes;

private:
    const Invocation& whole_;
    const Step& side_;
    std::size_t first_;
    std::size_t device_;
};

class SideBySide : public Executable {
public:
    void run(const Invocation& invocation) override {
        const std::vector<Step>& steps = invocation.step().sides;
        DeviceContext& home = *sides[0].first;
        std::vector<DevicePipe> pipes;
        std::map<std::string, BufferRange> ranges;
        for (const auto& [name, spec] : pipesBetween(steps)) {
            ranges[name] = pipes.emplace_back(home.device(), home.info, spec).range();
        }
        home.device().usable(); // Waits for its copies, which are in no order with the other parts' kernels.
        std::vector<std::future<void>> running;
        std::size_t first = 0;
        for (const Step& step : steps) {
            const auto side = sides[running.size()];
            SideCall call(invocation, step, first, side.first->index);
            for (std::size_t place = 0; place < step.arguments.size(); ++place, ++first) {
                if (step.arguments[place].isPipe()) {
                    call.pipes[place] = ranges.at(pipeOf(step.arguments[place]).name);
                }
            }
            running.push_back(std::async(std::launch::async, [side, call] {
                side.first->device().confine();
                side.second->run(call);
            }));
        }
        std::ranges::for_each(running, &std::future<void>::get);
        DevicePipe::check(pipes);
    }

    std::vector<std::pair<DeviceContext*, Executable*>> sides;
};

class SideBySideCode : public Code {
public:
    std::unique_ptr<Executable> load(DeviceContext& context, const Step& step) override {
        auto loaded = std::make_unique<SideBySide>();
        for (const Step& side : step.sides) {
            DeviceContext& part = loaded->sides.empty() ? context : partNamed(context.machine, side.part);
            if (!part.parent || part.parent != context.parent || contains(loaded->parts, &part)) {
                return nullptr;
            }
            const auto& executables = side.kernel->executablesFor(part, side);
            const auto found =
                std::ranges::find_if(executables, [&](const auto& one) { return one && one->accepts(side.range); });
            if (found == executables.end()) {
                return nullptr;
            }
            loaded->sides.emplace_back(loaded->parts.emplace_back(&part), found->get());
            loaded->hash += (*found)->hash;
        }
        std::ranges::sort(loaded->parts, {}, &DeviceContext::index);
        loaded->wide = context.isHost();
        return loaded;
    }
};

} // namespace

runtime::Argument pipeArgument(runtime::Argument::Kind end, const runtime::Pipe& pipe) {
    std::string described;
    Json::to_cbor(Json{pipe.name, pipe.capacity, fromSeconds(std::clamp(pipe.patienceSeconds, 0.0, 1e6))}, described);
    return {end, pipe.packetBytes, described};
}

Step joinedWith(const Step& step, const Step& side) {
    Step joined = step;
    if (step.sides.empty()) {
        joined.sides.push_back(step);
    }
    joined.sides.push_back(side);
    append(joined.arguments, side.arguments);
    std::vector<std::unique_ptr<Code>> code;
    code.emplace_back(std::make_unique<SideBySideCode>())->name = "side by side";
    joined.kernel = std::make_shared<KernelState>(step.kernel->machine,
                                                  step.kernel->name + " beside " + side.kernel->name, std::move(code));
    return joined;
}

void checkSides(const Machine& machine, const Step& step) {
    pipesBetween(step.sides.empty() ? std::span(&step, 1) : step.sides);
    std::vector<const DeviceContext*> parts;
    for (std::size_t place = 1; place < step.sides.size(); ++place) {
        const DeviceContext& part = partNamed(machine, step.sides[place].part);
        parts.push_back(&part);
        if (step.sides[place].kernel->machine.get() != &machine) {
            throw Error::badInput("beside() was given a kernel that this runtime did not make");
        }
        if (part.parent != parts[0]->parent || std::ranges::count(parts, &part) > 1 ||
            step.sides.size() > part.info.division.size()) {
            throw Error::badInput(
                fmt::format("the kernels of '{}' cannot be resident at once: each needs a part of its "
                            "own, of one device",
                            step.kernel->name));
        }
    }
}

} // namespace tutti::tasks

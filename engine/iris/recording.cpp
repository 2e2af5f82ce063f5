#include "iris/recording.h"

#include "runtime/kernels/kernel_state.h"

#include <fmt/format.h>
#include <set>

namespace tutti::iris {
namespace {

/// A scalar's bits, since IRIS is never told its type.
std::string hexadecimal(const std::string& bytes) {
    std::string text = "0x";
    std::for_each(bytes.rbegin(), bytes.rend(), [&](unsigned char byte) { text += fmt::format("{:02x}", byte); });
    return text;
}

/// A JSON graph has no joins, so each task names all that it follows.
class DirectWaits final : public tasks::Hazards::Tasks {
public:
    void follow(tasks::Hazards::Wait wait) override { followed.push_back(static_cast<runtime::TaskId>(wait.earlier)); }
    bool makesJoins() const override { return false; }
    tasks::Hazards::Id join(std::span<const tasks::Hazards::Wait> /*waits*/) override { return 0; }

    std::vector<runtime::TaskId> followed;
};

} // namespace

std::string Recording::nameOf(const runtime::Memory& memory) {
    const auto [entry, isNew] = deviceMemory_.try_emplace(tasks::Inside::state(memory), deviceMemory_.size());
    if (isNew) {
        kept_.push_back(memory);
    }
    return fmt::format("devicemem-{}", entry->second);
}

Json Recording::commandOf(const tasks::Step& step) {
    using Kind = tasks::Step::Kind;
    if (step.kind == Kind::Download && step.bytes == nullptr) {
        return {{"d2h", {{"name", ""}, {"device_memory", nameOf(step.arguments[0].memory)}, {"data-memory-flush", 1}}}};
    }
    // A host function cannot be written down, and data memory goes to a device by itself.
    if (step.kind == Kind::Host || (step.kind == Kind::Upload && step.bytes == nullptr)) {
        return {};
    }
    if (step.kind != Kind::Kernel) {
        const runtime::Memory& memory = step.arguments[0].memory;
        const std::size_t host = hostMemory_.try_emplace(step.bytes, hostMemory_.size()).first->second;
        return {{step.kind == Kind::Upload ? "h2d" : "d2h",
                 {{"name", ""},
                  {"host_memory", fmt::format("hostmem-{}", host)},
                  {"device_memory", nameOf(memory)},
                  {"offset", tasks::Inside::offset(memory)},
                  {"size", memory.size()}}}};
    }
    Json parameters = Json::array();
    for (const runtime::Argument& argument : step.arguments) {
        if (!argument.isMemory()) {
            parameters.push_back(
                {{"type", "scalar"}, {"value", hexadecimal(argument.bytes)}, {"data_size", argument.size}});
            continue;
        }
        const std::size_t offset = tasks::Inside::offset(argument.memory);
        parameters.push_back({{"type", "memory_object"},
                              {"value", nameOf(argument.memory)},
                              {"size_bytes", offset + argument.size},
                              {"permissions", argument.kind == runtime::Argument::Kind::Read ? "r" : "rw"}});
        if (offset > 0) {
            parameters.back()["offset"] = offset;
        }
    }
    const auto sizes = [&](const auto& all) { return std::vector(all.begin(), all.begin() + step.range.dimensions); };
    return {{"kernel",
             {{"name", step.kernel->name},
              {"global_size", sizes(step.range.global)},
              {"local_size", sizes(step.range.block)},
              {"offset", sizes(step.range.offset)},
              {"parameters", parameters}}}};
}

void Recording::add(runtime::TaskId id, const tasks::TaskDraft& task, std::span<const runtime::TaskId> after,
                    int target, const std::function<bool(runtime::TaskId)>& ended) {
    std::string name(task.title());
    if (const int earlier = uses_[name]++; earlier > 0) {
        name += fmt::format(" ({})", earlier + 1);
    }
    Json entry{
        {"name", names_[id] = name}, {"commands", Json::array()}, {"target", target}, {"depends", Json::array()}};
    for (const tasks::Step& step : task.steps) {
        if (Json command = commandOf(step); !command.is_null()) {
            entry["commands"].push_back(std::move(command));
        }
    }
    std::set<runtime::TaskId> awaited(after.begin(), after.end());
    tasks::forEachTouch(task, [&](const tasks::MemoryState& memory, const tasks::Touch& touch) {
        DirectWaits waits;
        users_.try_emplace(&memory, memory.size()).first->second.note(static_cast<std::uint64_t>(id), touch, waits);
        std::ranges::copy_if(waits.followed, std::inserter(awaited, awaited.end()), ended);
    });
    entry["depends"] = awaited; // Some may be submitted later, so the names are put in at the end.
    tasks_.push_back(std::move(entry));
}

Json Recording::graph() const {
    Json inputs = Json::array();
    for (const auto& [count, kind] : {std::pair(hostMemory_.size(), "hostmem"), {deviceMemory_.size(), "devicemem"}}) {
        for (std::size_t number = 0; number < count; ++number) {
            inputs.push_back(fmt::format("{}-{}", kind, number));
        }
    }
    Json tasks = tasks_;
    for (Json& task : tasks) {
        for (const runtime::TaskId earlier : std::exchange(task["depends"], Json::array())) {
            if (names_.contains(earlier)) {
                task["depends"].push_back(names_.at(earlier));
            }
        }
    }
    return {{"iris-graph", {{"inputs", inputs}, {"graph", {{"tasks", tasks}}}}}};
}

} // namespace tutti::iris

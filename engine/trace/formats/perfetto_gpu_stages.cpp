#include "trace/formats/perfetto_events.h"
#include "trace/formats/protobuf.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

/// The members of the slice's details, each with a comma after it.
std::string membersOfStage(std::string_view message) {
    std::string members;
    forEachField(message, [&members](const ProtoField& field) {
        if (field.number == perfetto::stage::ExtraData) { // A name and a value.
            members += fmt::format("{}:{},", jsonString(fieldOf(field.bytes, 1).bytes),
                                   jsonString(fieldOf(field.bytes, 2).bytes));
        }
    });
    const std::string_view launch = fieldOf(message, perfetto::stage::Launch).bytes;
    for (const auto& [key, number] : {std::pair("grid", 1U), {"block", 2U}}) {
        const ProtoField sides = fieldOf(launch, number);
        const auto side = [&sides](std::uint32_t axis) {
            return std::max<std::uint64_t>(fieldOf(sides.bytes, axis).value, 1);
        };
        if (sides.hasBytes) {
            members += fmt::format(R"("{}":[{},{},{}],)", key, side(1), side(2), side(3));
        }
    }
    return members;
}

} // namespace

void PerfettoGpuStages::take(std::string_view message, const PerfettoSequence::Memory& memory,
                             std::optional<Time> time) {
    namespace fields = perfetto::stage;
    constexpr std::uint32_t listOfQueues = 2;
    constexpr std::uint32_t listOfStages = 3;
    const ProtoField lists = fieldOf(message, fields::OldSpecifications);
    forEachField(lists.bytes, [this](const ProtoField& field) {
        if (field.number == listOfQueues || field.number == listOfStages) {
            (field.number == listOfQueues ? queues_ : stages_).emplace_back(fieldOf(field.bytes, 1).bytes);
        }
    });
    const ProtoField length = fieldOf(message, fields::Duration);
    if (lists.hasBytes && length.number == 0) {
        return;
    }
    if (!time || length.value > static_cast<std::uint64_t>(farthestTime - *time)) {
        throw BadPerfettoEvent{perfettoLacksTime};
    }

    const auto internedIn = [&](std::uint32_t table, std::uint32_t field) {
        const std::string* entry = memory.find(table, fieldOf(message, field).value);
        return entry != nullptr ? std::string_view(*entry) : std::string_view();
    };
    const auto nameOfPart = [&](std::string_view noun, std::uint32_t field, std::uint32_t oldField, const auto& names) {
        const std::string_view name = fieldOf(internedIn(perfetto::interned::GpuSpecifications, field), 2).bytes;
        const std::uint64_t number = fieldOf(message, field).value | fieldOf(message, oldField).value;
        if (!name.empty()) {
            return std::string(name);
        }
        return number < names.size() ? names[number] : fmt::format("{} {}", noun, number);
    };
    constexpr std::uint32_t mangledName = 2;
    constexpr std::uint32_t demangledName = 3;
    const std::string_view kernel = internedIn(perfetto::interned::Kernels, fields::KernelId);
    std::string name = nameOfPart("Stage", fields::StageId, fields::OldStage, stages_);
    for (const std::string_view better :
         {fieldOf(kernel, mangledName).bytes, fieldOf(kernel, demangledName).bytes,
          internedIn(perfetto::interned::Names, fields::NameId), fieldOf(message, fields::Name).bytes}) {
        if (!better.empty()) {
            name = better;
        }
    }
    constexpr std::uint32_t categoryOfStage = 4;
    constexpr std::uint64_t compute = 2;
    const bool isKernel =
        !kernel.empty() ||
        fieldOf(internedIn(perfetto::interned::GpuSpecifications, fields::StageId), categoryOfStage).value == compute;

    std::string details = "{" + membersOfStage(message);
    details.back() = '}';
    const std::string gpu = fmt::format("GPU {}", fieldOf(message, fields::Gpu).integer());
    const std::string queue = nameOfPart("Queue", fields::QueueId, fields::OldQueue, queues_);
    PerfettoTrack& track = tracks_.implied(&tracks_.implied(nullptr, gpu, gpu), queue, queue);
    track.isUsed = true;
    track.isStream = true;
    track.slices.add({*time, *time + length.integer(), builder_.label(name, isKernel ? "kernel" : "gpu_stage"),
                      details.size() > 1 ? builder_.details().add(details) : 0});
    builder_.reach(*time);
    builder_.reach(track.slices.back().end);
}

} // namespace tutti::trace

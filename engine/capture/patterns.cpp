#include "capture/patterns.h"

#include "capture/kernel_reader.h"

namespace tutti::capture {
namespace {

using probe::LaunchPattern;

LaunchPattern::Value valueAt(const probe::ProgramLaunch& launch, const std::string& name, std::size_t parameter,
                             std::size_t position, std::size_t bytes) {
    const auto some = std::span(launch.parameters[parameter].bytes).subspan(position, bytes);
    return {name, parameter, position, Bytes(some.begin(), some.end())};
}

/// Calls `visit` with each number of a declared parameter that is no pointer into known memory, and whether it steers.
template <typename Visit>
void forEachValue(const probe::ProgramLaunch& launch, const DeclaredArgument& argument, std::size_t place,
                  Visit visit) {
    const probe::Parameter& parameter = launch.parameters[place];
    for (const DeclaredPart& part : argument.parts) {
        const std::size_t size = traitsOf(part.number.element).size;
        const std::size_t bytes = size * part.number.lanes;
        const std::size_t step = part.number.lanes == 3 && launch.language == Language::OpenCl ? 4 * size : bytes;
        const std::string name = argument.isStruct ? argument.name + "." + part.name : argument.name;
        for (std::size_t item = 0; item < part.count; ++item) {
            const std::size_t position = part.position + item * step;
            const bool isAddress = size == sizeof(probe::Address) && !isFloating(part.number.element) &&
                                   parameter.pointers.contains(position);
            if (!isAddress && position + bytes <= parameter.bytes.size()) {
                visit(valueAt(launch, name, place, position, bytes),
                      part.memory ? parameter.wordAt(position) == 0 : part.steers);
            }
        }
    }
}

void addUnknownBytes(LaunchPattern& pattern, const Snapshot& snapshot, const probe::Parameter& surveyed,
                     std::size_t place) {
    const Bytes& bytes = snapshot.launch.parameters[place].bytes;
    for (std::size_t position = 0; position < bytes.size() && surveyed.bytes.size() == bytes.size(); position += 4) {
        const auto value = valueAt(snapshot.launch, snapshot.reading.arguments[place].name, place, position,
                                   std::min<std::size_t>(4, bytes.size() - position));
        if (snapshot.targets[place].contains(position / 8 * 8) ||
            !std::ranges::equal(value.bytes, std::span(surveyed.bytes).subspan(position, value.bytes.size()))) {
            continue;
        }
        LaunchPattern::Value* last = pattern.values.empty() ? nullptr : &pattern.values.back();
        if (last != nullptr && last->parameter == place && last->position + last->bytes.size() == position) {
            last->bytes.insert(last->bytes.end(), value.bytes.begin(), value.bytes.end());
        } else {
            pattern.values.push_back(value);
        }
    }
}

} // namespace

LaunchPattern shapePatternOf(const probe::ProgramLaunch& launch, const std::vector<DeclaredArgument>& declared) {
    LaunchPattern pattern = LaunchPattern::of(launch);
    for (std::size_t place = 0; place < std::min(launch.parameters.size(), declared.size()); ++place) {
        const Bytes& bytes = launch.parameters[place].bytes;
        if (declared[place].parts.empty() && bytes.size() == 4 && !looksLikeFloat(bytes.data())) {
            pattern.values.push_back(valueAt(launch, declared[place].name, place, 0, bytes.size()));
        }
        forEachValue(launch, declared[place], place, [&](const LaunchPattern::Value& value, bool steers) {
            if (steers) {
                pattern.values.push_back(value);
            }
        });
    }
    return pattern;
}

CapturedShape capturedShapeOf(const Snapshot& snapshot, const probe::ProgramLaunch& surveyed) {
    CapturedShape shape{.pattern = LaunchPattern::of(snapshot.launch)};
    LaunchPattern& pattern = shape.pattern;
    for (const CapturedBuffer& buffer : snapshot.buffers) {
        pattern.buffers.push_back({buffer.name, buffer.bytes, buffer.access != Access::Read});
    }
    for (std::size_t place = 0; place < surveyed.parameters.size(); ++place) {
        const DeclaredArgument& argument = snapshot.reading.arguments[place];
        if (!argument.isUsed) {
            continue;
        }
        for (const auto& [position, target] : snapshot.targets[place]) {
            pattern.pointers.push_back({place, position, target.argument, target.offset});
        }
        if (argument.parts.empty()) {
            addUnknownBytes(pattern, snapshot, surveyed.parameters[place], place);
        }
        forEachValue(snapshot.launch, argument, place, [&](const LaunchPattern::Value& value, bool steers) {
            (steers ? pattern.values : shape.free).push_back(value);
        });
    }
    return shape;
}

std::vector<probe::PointerHint> hintsIn(const std::vector<DeclaredArgument>& declared) {
    std::vector<probe::PointerHint> hints;
    for (std::size_t place = 0; place < declared.size(); ++place) {
        for (const DeclaredPart& part : declared[place].parts) {
            if (part.memory) {
                hints.push_back({place, part.position, part.memory->reach, part.memory->mayHoldPointers});
            }
        }
    }
    return hints;
}

} // namespace tutti::capture

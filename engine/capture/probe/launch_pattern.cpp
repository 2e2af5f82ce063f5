#include "capture/probe/launch_pattern.h"

#include "core/lists.h"

#include <fmt/format.h>

namespace tutti::probe {
namespace {

std::vector<std::size_t> localBytesOf(const ProgramLaunch& launch) {
    std::vector<std::size_t> sizes;
    for (const Parameter& parameter : launch.parameters) {
        if (parameter.symbol.empty()) {
            sizes.push_back(parameter.localBytes);
        }
    }
    return sizes;
}

bool hasBytes(const ProgramLaunch& launch, std::size_t parameter, std::size_t position, std::size_t count) {
    return parameter < launch.parameters.size() && position <= launch.parameters[parameter].bytes.size() &&
           count <= launch.parameters[parameter].bytes.size() - position;
}

/// A variant may count on vectors' alignment, and on outputs that lie apart from the other buffers.
std::string differenceInMemory(const LaunchPattern& pattern, const ProgramLaunch& launch) {
    constexpr Address alignment = 16;
    std::map<std::size_t, Address> starts;
    for (const LaunchPattern::Pointer& pointer : pattern.pointers) {
        const std::string& name = pattern.buffers.at(pointer.buffer).name;
        if (!hasBytes(launch, pointer.parameter, pointer.position, sizeof(Address))) {
            return "their parameters differ";
        }
        const Address address = launch.parameters[pointer.parameter].wordAt(pointer.position);
        const Address start = address - pointer.offset;
        if (address == 0) {
            return fmt::format("{} is null in them", name);
        }
        if (start % alignment != 0) {
            return fmt::format("{} is aligned differently in them", name);
        }
        if (starts.try_emplace(pointer.buffer, start).first->second != start) {
            return fmt::format("their pointers into {} lie otherwise", name);
        }
    }
    for (const auto& [first, firstStart] : starts) {
        for (const auto& [second, secondStart] : starts) {
            const LaunchPattern::Buffer& one = pattern.buffers[first];
            const LaunchPattern::Buffer& other = pattern.buffers[second];
            if (first != second && one.written && firstStart < secondStart + other.bytes &&
                secondStart < firstStart + one.bytes) {
                return fmt::format("{} and {} overlap in them", one.name, other.name);
            }
        }
    }
    return {};
}

} // namespace

LaunchPattern LaunchPattern::of(const ProgramLaunch& launch) {
    return {launch.function, launch.code, launch.deviceName, launch.launch, localBytesOf(launch)};
}

std::string LaunchPattern::differenceOf(const ProgramLaunch& other) const {
    if (!other.obstacle.empty()) {
        return other.obstacle;
    }
    if (other.function != function) {
        return "they are of another kernel with that name";
    }
    if (other.code != code) {
        return "their code, or its options, differ from what was captured";
    }
    if (other.deviceName != deviceName) {
        return "they run on " + other.deviceName;
    }
    if (other.launch != launch || localBytesOf(other) != localBytes) {
        return "their grid, block or shared memory differs";
    }
    for (const Value& value : values) {
        if (!hasBytes(other, value.parameter, value.position, value.bytes.size()) ||
            !std::ranges::equal(
                std::span(other.parameters[value.parameter].bytes).subspan(value.position, value.bytes.size()),
                value.bytes)) {
            return fmt::format("{} has another value in them", value.name);
        }
    }
    return differenceInMemory(*this, other);
}

} // namespace tutti::probe

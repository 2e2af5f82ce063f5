#include "store/records.h"

#include "core/error.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

const char* nameOf(Status status) {
    static constexpr const char* names[] = {"ok", "compile_error", "runtime_error", "timeout", "wrong_result"};
    return names[static_cast<int>(status)];
}

const char* labelOf(Status status) {
    static constexpr const char* labels[] = {"ok", "compile error", "runtime error", "time-out", "wrong result"};
    return labels[static_cast<int>(status)];
}

Status statusFromName(std::string_view name) {
    for (const Status status : allStatuses) {
        if (name == nameOf(status)) {
            return status;
        }
    }
    throw Error::badInput(fmt::format("unknown status '{}'", name));
}

std::string Experiment::title() const {
    return fmt::format("{}{}{} on {} ({})", kernel, size.empty() ? "" : ", ", toText(size), device.id, device.name);
}

Json toJson(const VariantRecord& variant) {
    return {{"function", variant.function}, {"flags", variant.flags}, {"launch", variant.launch},
            {"grid", variant.grid},         {"block", variant.block}, {"shared_bytes", variant.sharedBytes}};
}

VariantRecord variantRecordFromJson(const Json& json) {
    return {json.at("function"), json.at("flags"), json.at("launch"),
            json.at("grid"),     json.at("block"), json.at("shared_bytes")};
}

Timing Timing::of(std::vector<Nanoseconds> samples) {
    if (samples.empty()) {
        return {};
    }
    std::ranges::sort(samples);
    const auto quartile = [&](std::size_t which) {
        const std::size_t quarters = which * (samples.size() - 1);
        const Nanoseconds below = samples[quarters / 4];
        return below + (samples[(quarters + 3) / 4] - below) * static_cast<int>(quarters % 4) / 4;
    };
    return {quartile(2), quartile(1), quartile(3), samples.size()};
}

double Timing::spread() const {
    return samples == 0 ? 0 : toSeconds(upperQuartile - lowerQuartile) / 2 / toSeconds(median);
}

} // namespace tutti

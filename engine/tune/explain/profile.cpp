#include "tune/explain/profile.h"

#include "core/lists.h"
#include "core/text.h"

#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

double productOf(const std::vector<std::size_t>& extents) {
    return std::accumulate(extents.begin(), extents.end(), 1.0,
                           [](double product, std::size_t extent) { return product * static_cast<double>(extent); });
}

std::optional<Filling> fillingOf(const FullResult& result, const DeviceInfo& device) {
    StepRecord main{.grid = result.variant.grid, .block = result.variant.block};
    for (const StepRecord& step : result.variant.steps) {
        if (productOf(step.grid) * productOf(step.block) > productOf(main.grid) * productOf(main.block)) {
            main = step;
        }
    }
    if (main.grid.empty() || main.block.empty()) {
        return std::nullopt;
    }
    Filling filling{productOf(main.grid), productOf(main.block), static_cast<double>(device.limits.computeUnits)};
    if (const auto unit = ComputeUnit::of(device.architecture, device.limits); unit && result.resources.registers) {
        const Occupancy occupancy = occupancyOf(*unit, result.resources, std::llround(filling.threadsPerBlock));
        filling.occupancyLimit = occupancy.limitedBy;
        if (occupancy.blocks > 0) {
            filling.waves = filling.blocks / (static_cast<double>(occupancy.blocks) * filling.computeUnits);
        }
    }
    return filling;
}

/// "12.3 million".
std::string formatCount(double count) {
    if (count < 1e6) {
        return withThousands(std::llround(count));
    }
    return count < 1e9 ? fmt::format("{:.3g} million", count / 1e6) : fmt::format("{:.3g} billion", count / 1e9);
}

class FigureList {
public:
    /// A difference of under a tenth is no news.
    void count(const std::string& name, std::optional<double> value, double noticeableGap = 0.5) {
        if (value) {
            figures.push_back({name, *value, formatCount(*value), std::max(noticeableGap, 0.1 * *value)});
        }
    }
    void share(const std::string& name, std::optional<double> value, double noticeableGap = 0.08) {
        if (value) {
            figures.push_back({name, *value, fmt::format("{:.0f}%", 100 * *value), noticeableGap});
        }
    }
    void ratio(const std::string& name, std::optional<double> above, std::optional<double> below) {
        if (above && below > 0) {
            const double value = *above / *below;
            figures.push_back({name, value, fmt::format("{:.1f}", value), std::max(0.15, 0.15 * value)});
        }
    }

    std::vector<ProfileFigure> figures;
};

} // namespace

std::optional<double> Filling::lastWave() const {
    return waves ? std::optional(*waves - std::ceil(*waves) + 1) : std::nullopt;
}

VariantProfile::VariantProfile(FullResult measured, const Listing& listing, const DeviceInfo& device)
    : result(std::move(measured)), filling(fillingOf(result, device)), counts(Counts::in(result.metrics)) {
    if (!listing.instructions.empty()) {
        mix = InstructionMix::of(listing);
    }
}

bool VariantProfile::mostlyComputes(DeviceType type) const {
    const double perAccess = mix ? mix->arithmeticPerAccess : 0;
    if (type == DeviceType::Cpu) {
        return perAccess >= 3;
    }
    // With few warps, a GPU waits for each instruction.
    const double waves = filling ? filling->waves.value_or(0) : 0;
    return perAccess >= 20 && result.occupancy.value_or(0) * std::min(1.0, waves) >= 0.25;
}

std::vector<ProfileFigure> figuresOf(const VariantProfile& profile) {
    const KernelResources& used = profile.result.resources;
    const Counts& counts = profile.counts;
    FigureList list;
    list.count("registers", used.registers);
    list.count("spilled bytes", used.spillBytes);
    list.count("shared bytes", used.sharedBytes);
    list.share("occupancy", profile.result.occupancy, 0.04);
    if (const std::optional<Filling>& filling = profile.filling) {
        list.count("blocks", filling->blocks);
        list.ratio("waves", filling->waves, 1);
        // Among many waves, the last one hardly counts.
        list.share("last wave filled", filling->lastWave(), 0.08 * std::ceil(filling->waves.value_or(1)));
    }
    list.ratio("sectors a load", counts.loadSectors, counts.loadRequests);
    list.ratio("sectors a store", counts.storeSectors, counts.storeRequests);
    list.count("bank conflicts", counts.bankConflicts, 0.02 * counts.cycles.value_or(0));
    list.count("local-memory sectors", counts.localSectors);
    list.count("bytes of memory traffic", counts.memoryBytes, 1e6);
    list.count("instructions run", counts.instructions);
    list.ratio("active lanes", counts.activeLanes, 1);
    list.count("cache misses", counts.cacheMisses, 0.001 * counts.cycles.value_or(0));
    list.count("mispredicted branches", counts.mispredictedBranches, 0.001 * counts.cycles.value_or(0));
    list.share("memory system busy", counts.memoryBusy);
    list.share("compute units busy", counts.computeBusy);
    if (const std::optional<InstructionMix>& mix = profile.mix) {
        list.count("instructions in the code", static_cast<double>(mix->count));
        if (mix->vectorBytes > 0) {
            list.count("bits in a vector", 8.0 * mix->vectorBytes);
        }
        for (std::size_t kind = 0; kind < instructionKinds; ++kind) {
            list.share(fmt::format("{} in the mix", labelOf(static_cast<InstructionKind>(kind))), mix->shares.at(kind));
        }
    }
    return list.figures;
}

std::string describeChanges(const VariantProfile& from, const VariantProfile& to) {
    const std::vector<ProfileFigure> later = figuresOf(to);
    std::vector<std::string> changes;
    for (const ProfileFigure& before : figuresOf(from)) {
        const ProfileFigure* after = findBy(later, &ProfileFigure::name, before.name);
        if (after != nullptr &&
            std::abs(after->value - before.value) >= std::min(before.noticeableGap, after->noticeableGap) &&
            after->text != before.text) {
            changes.push_back(fmt::format("{} {} → {}", before.name, before.text, after->text));
        }
    }
    return join(changes, ", ");
}

} // namespace tutti

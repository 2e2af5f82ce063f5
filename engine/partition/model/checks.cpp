#include "partition/model/checks.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <numeric>

namespace tutti::partition {
namespace {

void checkFits(const Gpu& gpu, const Kernel& kernel) {
    const auto refuse = [&](const std::string& cause) {
        throw Error::badInput(fmt::format("a workgroup of '{}' fits no CU of the {}: {}", kernel.name, gpu.name, cause),
                              kernel.where);
    };
    const Footprint footprint = kernel.footprint(gpu);
    const ComputeUnit& unit = gpu.unit;
    if (kernel.localBytes > gpu.maxLocalBytes || footprint.usage.localBytes > unit.sharedBytes) {
        refuse(fmt::format("it needs {} of local memory (local_bytes), and may have {}",
                           counted(kernel.localBytes, "byte"),
                           withThousands(std::min(gpu.maxLocalBytes, unit.sharedBytes))));
    }
    if (kernel.registers > gpu.maxRegisters) {
        refuse(fmt::format("a work-item needs {} registers, and may have {}", kernel.registers, gpu.maxRegisters));
    }
    if (const std::int64_t most = std::min(gpu.maxWorkgroupSize, unit.simds * unit.wavesPerSimd * unit.lanes);
        kernel.workgroupSize > most) {
        refuse(fmt::format("its workgroup_size of {} needs {}, and a workgroup may have {} ({} work-items)",
                           kernel.workgroupSize, counted(footprint.usage.waves, "wavefront slot"), most / unit.lanes,
                           most));
    }
    if (footprint.perUnit == 0) {
        refuse(fmt::format("at {} registers a work-item, a CU's registers hold {}, and it has {}", kernel.registers,
                           counted(unit.simds * unit.wavesThatFit({.registers = kernel.registers}), "wavefront"),
                           footprint.usage.waves));
    }
}

void checkSize(const Scenario& scenario) {
    double runs = 0;
    double workgroups = 0;
    double time = 0;
    for (const Kernel& kernel : scenario.kernels) {
        const auto repeats = static_cast<double>(kernel.repeats);
        const double own = static_cast<double>(kernel.workgroups) * repeats;
        runs += repeats;
        workgroups += own * static_cast<double>(kernel.steps);
        time += own * static_cast<double>(kernel.work) + repeats * static_cast<double>(kernel.period);
        const auto refuse = [&](const std::string& limit) {
            throw Error::badInput(
                fmt::format("the scenario is too large: with '{}' it passes the limit of {}", kernel.name, limit),
                kernel.where);
        };
        if (runs > Scenario::maxRuns) {
            refuse(counted(Scenario::maxRuns, "run") + " of kernels");
        } else if (workgroups > Scenario::maxWorkgroups) {
            refuse(counted(Scenario::maxWorkgroups, "workgroup"));
        } else if (time > Scenario::maxTime) {
            refuse("30 years of work");
        }
    }
}

std::vector<std::size_t> awaitedBy(const Scenario& scenario, const Layout& layout, std::size_t kernel) {
    std::vector<std::size_t> awaited = scenario.kernels[kernel].after;
    if (layout.kernels[kernel].previous != nobody) {
        awaited.push_back(layout.kernels[kernel].previous);
    }
    return awaited;
}

void checkNoCycle(const Scenario& scenario, const Layout& layout) {
    enum class Mark : std::uint8_t { New, OnPath, Done };
    std::vector<Mark> marks(scenario.kernels.size());
    std::vector<std::pair<std::size_t, std::vector<std::size_t>>> path{
        {nobody, std::vector<std::size_t>(marks.size())}};
    std::iota(path[0].second.rbegin(), path[0].second.rend(), 0);
    while (path.size() > 1 || !path[0].second.empty()) {
        if (path.back().second.empty()) {
            marks[path.back().first] = Mark::Done;
            path.pop_back();
            continue;
        }
        const std::size_t next = path.back().second.back();
        path.back().second.pop_back();
        if (marks[next] == Mark::OnPath) {
            std::vector<std::string> names;
            for (const auto& [kernel, rest] : path) {
                if (kernel == next || !names.empty()) {
                    names.push_back("'" + scenario.kernels[kernel].name + "'");
                }
            }
            names.push_back(names.front());
            throw Error::badInput("these kernels wait for each other, by \"after\" or by their queue: " +
                                      abridged(join(names, " waits for "), 400),
                                  scenario.kernels[next].where);
        }
        if (marks[next] == Mark::New) {
            marks[next] = Mark::OnPath;
            path.emplace_back(next, awaitedBy(scenario, layout, next));
        }
    }
}

bool waitsFor(const Scenario& scenario, const Layout& layout, std::size_t kernel, std::size_t other) {
    std::vector<bool> seen(scenario.kernels.size());
    for (std::vector<std::size_t> open{kernel}; !open.empty();) {
        const std::vector<std::size_t> awaited = awaitedBy(scenario, layout, open.back());
        open.pop_back();
        for (const std::size_t one : awaited) {
            if (!seen[one]) {
                seen[one] = true;
                open.push_back(one);
            }
        }
    }
    return seen[other];
}

/// Kernels that pipes join, directly or not.
std::vector<std::size_t> joinedWith(const Scenario& scenario, std::size_t kernel) {
    std::vector<std::size_t> members{kernel};
    for (std::size_t done = 0; done < members.size(); ++done) {
        for (const Pipe& pipe : scenario.pipes) {
            if (pipe.from == members[done] || pipe.to == members[done]) {
                addOnce(members, pipe.from);
                addOnce(members, pipe.to);
            }
        }
    }
    return members;
}

/// Why kernels that must run at once cannot, on one domain.
std::string crowding(const Scenario& scenario, const Layout& layout, std::vector<std::size_t> members) {
    const Domain& domain = layout.domains[layout.kernels[members[0]].domain];
    if (domain.adaptive) {
        return members.size() <= domain.count
                   ? ""
                   : fmt::format("pipes join {} in the adaptive pool, which has {}", counted(members.size(), "kernel"),
                                 counted(domain.count, "CU"));
    }
    // The last to dispatch starts only when all workgroups of the others have. Where other kernels decide which is
    // last, the best case counts, and the simulation finds any deadlock.
    const bool ordered =
        std::ranges::all_of(members, [&](std::size_t kernel) { return awaitedBy(scenario, layout, kernel).empty(); });
    std::ranges::sort(members, {}, [&](std::size_t number) {
        const Kernel& kernel = scenario.kernels[number];
        const Time turn = ordered ? kernel.arrival + kernel.launch.value_or(scenario.gpu.launch)
                                  : (kernel.workgroups - 1) * 1024 / kernel.footprint(scenario.gpu).perUnit;
        return std::tuple(turn, -layout.kernels[number].rank, number);
    });
    double units = 0;
    for (const std::size_t member : members) {
        const Kernel& kernel = scenario.kernels[member];
        units += (member == members.back() ? 1 : static_cast<double>(kernel.workgroups)) /
                 static_cast<double>(kernel.footprint(scenario.gpu).perUnit);
    }
    return units <= static_cast<double>(domain.count) + 1e-9
               ? ""
               : fmt::format("on the {} of '{}', the workgroups before those of '{}' leave no room for one",
                             counted(domain.count, "CU"), domain.name, scenario.kernels[members.back()].name);
}

void checkPipe(const Scenario& scenario, const Layout& layout, const Pipe& pipe) {
    const Kernel& from = scenario.kernels[pipe.from];
    const Kernel& to = scenario.kernels[pipe.to];
    const auto refuse = [&](const std::string& cause) {
        throw Error::badInput(fmt::format("the ends of pipe '{}', '{}' and '{}', cannot be resident at once: {}",
                                          pipe.name, from.name, to.name, cause),
                              pipe.where);
    };
    if (from.repeats != to.repeats) {
        refuse(fmt::format("one runs {} and the other {}", counted(from.repeats, "time"), withThousands(to.repeats)));
    }
    if (layout.kernels[pipe.from].queue == layout.kernels[pipe.to].queue) {
        refuse("they are on one queue");
    }
    if (waitsFor(scenario, layout, pipe.from, pipe.to) || waitsFor(scenario, layout, pipe.to, pipe.from)) {
        refuse("one starts only after the other has ended");
    }
    std::map<std::size_t, std::vector<std::size_t>> byDomain;
    for (const std::size_t member : joinedWith(scenario, pipe.from)) {
        byDomain[layout.kernels[member].domain].push_back(member);
    }
    for (const std::size_t end : {pipe.from, pipe.to}) {
        if (const std::string cause = crowding(scenario, layout, byDomain[layout.kernels[end].domain]);
            !cause.empty()) {
            refuse(cause);
        }
    }
}

} // namespace

void checkScenario(const Scenario& scenario) {
    std::int64_t fixed = 0;
    for (const SubDevice& subDevice : scenario.subDevices) {
        fixed += subDevice.units;
        if (fixed > scenario.gpu.units) {
            throw Error::badInput(
                fmt::format("with '{}', the fixed sub-devices need {} compute units, and the GPU has {}",
                            subDevice.name, fixed, scenario.gpu.units),
                subDevice.where);
        }
    }
    for (const Kernel& kernel : scenario.kernels) {
        if (kernel.workgroups == 0 || kernel.work == 0) {
            throw Error::badInput(
                fmt::format("kernel '{}' has no times yet; calibrate the scenario first", kernel.name), kernel.where);
        }
        checkFits(scenario.gpu, kernel);
    }
    checkSize(scenario);
}

void checkOrder(const Scenario& scenario, const Layout& layout) {
    if (std::ranges::any_of(scenario.kernels, [](const Kernel& kernel) { return !kernel.after.empty(); })) {
        checkNoCycle(scenario, layout);
    }
    for (const Pipe& pipe : scenario.pipes) {
        checkPipe(scenario, layout, pipe);
    }
}

} // namespace tutti::partition

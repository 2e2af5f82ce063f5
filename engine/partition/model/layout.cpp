#include "partition/model/layout.h"

#include "core/lists.h"
#include "core/text.h"
#include "partition/model/checks.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace tutti::partition {
namespace {

void placeOnQueues(const Scenario& scenario, Layout& layout) {
    std::map<std::pair<std::size_t, std::int64_t>, std::size_t> lasts;
    for (const Kernel& kernel : scenario.kernels) {
        const auto [last, isNew] = lasts.try_emplace({kernel.subDevice, kernel.queue}, nobody);
        layout.kernels.push_back({.queue = isNew ? layout.queues++ : layout.kernels[last->second].queue,
                                  .previous = last->second,
                                  .rank = scenario.policy == "priority" ? kernel.rank() : 0});
        last->second = layout.kernels.size() - 1;
    }
}

/// Equal parts of the pool, which is the last domain, for the queues on it.
void fixPool(const Scenario& scenario, Layout& layout) {
    const Domain pool = layout.domains.back();
    layout.domains.pop_back();
    const std::size_t first = layout.domains.size();
    std::map<std::size_t, std::size_t> domains;
    for (std::size_t kernel = 0; kernel < layout.kernels.size(); ++kernel) {
        Layout::Place& place = layout.kernels[kernel];
        if (place.domain == first) {
            const auto [domain, isNew] = domains.try_emplace(place.queue, layout.domains.size());
            if (isNew) {
                layout.domains.push_back({scenario.kernels[kernel].name});
            }
            place.domain = domain->second;
        }
    }
    const auto step = static_cast<std::size_t>(scenario.gpu.step);
    const std::size_t steps = pool.count / step;
    if (steps < domains.size()) {
        throw Error::badInput(
            fmt::format("{} cannot be divided among {}", counted(pool.count, "CU"), counted(domains.size(), "queue")),
            scenario.policyAt);
    }
    for (std::size_t part = 0, unit = pool.first; part < domains.size(); ++part) {
        Domain& domain = layout.domains[first + part];
        domain.first = unit;
        domain.count = step * (steps / domains.size() + (part < steps % domains.size() ? 1 : 0));
        unit += domain.count;
    }
}

void placeOnSubDevices(const Scenario& scenario, Layout& layout) {
    const auto isAdaptive = [&](const Kernel& kernel) { return scenario.subDevices[kernel.subDevice].units == 0; };
    const bool allAdaptive = scenario.policy == "adaptive" ||
                             (!isBuiltIn(scenario.policy) && std::ranges::none_of(scenario.kernels, isAdaptive));
    std::vector<std::size_t> domains(scenario.subDevices.size(), nobody);
    std::size_t used = 0;
    for (std::size_t place = 0; place < domains.size() && !allAdaptive; ++place) {
        if (const SubDevice& one = scenario.subDevices[place]; one.units > 0) {
            domains[place] = layout.domains.size();
            layout.domains.push_back({one.name, used, static_cast<std::size_t>(one.units), false, place});
            used += one.units;
        }
    }
    const std::size_t pool = layout.domains.size();
    const std::size_t rest = scenario.gpu.units - used;
    for (std::size_t kernel = 0; kernel < layout.kernels.size(); ++kernel) {
        const SubDevice& one = scenario.subDevices[scenario.kernels[kernel].subDevice];
        layout.kernels[kernel].domain = std::min(domains[scenario.kernels[kernel].subDevice], pool);
        if (layout.kernels[kernel].domain == pool && rest == 0) {
            throw Error::badInput(fmt::format("the fixed sub-devices take all {}, which leaves none for the adaptive "
                                              "sub-device '{}'",
                                              counted(used, "CU"), one.name),
                                  one.where);
        }
    }
    if (contains(layout.kernels, pool, &Layout::Place::domain)) {
        layout.domains.push_back({"adaptive pool", used, rest, true});
        if (scenario.policy == "fixed") {
            fixPool(scenario, layout);
        }
    }
}

} // namespace

std::span<const BuiltInPolicy> builtInPolicies() {
    static constexpr BuiltInPolicy policies[] = {
        {"partitions", "The sub-devices as the scenario gives them: fixed, adaptive or both."},
        {"leftover", "What GPUs do with plain streams: a kernel gets only what earlier ones leave over."},
        {"priority", "Left-over, but kernels with a higher priority, or with a deadline, go first."},
        {"fixed", "Fixed sub-devices stay, and the adaptive pool is cut equally among its queues."},
        {"adaptive", "All CUs are one pool, divided anew whenever a kernel comes or goes. No real GPU can do that."},
    };
    return policies;
}

bool isBuiltIn(const std::string& policy) {
    return contains(builtInPolicies(), policy, &BuiltInPolicy::name);
}

Layout Layout::of(const Scenario& scenario) {
    checkScenario(scenario);
    Layout layout{.whole = scenario.policy == "leftover" || scenario.policy == "priority"};
    placeOnQueues(scenario, layout);
    if (layout.whole) {
        layout.domains = {{"whole device", 0, static_cast<std::size_t>(scenario.gpu.units)}};
    } else {
        placeOnSubDevices(scenario, layout);
    }
    checkOrder(scenario, layout);
    return layout;
}

const char* Layout::kind() const {
    return whole ? "whole" : !domains.back().adaptive ? "fixed" : domains.size() > 1 ? "hybrid" : "adaptive";
}

std::size_t Layout::queuesInPool() const {
    std::set<std::size_t> pooled;
    for (const Place& place : kernels) {
        if (domains[place.domain].adaptive) {
            pooled.insert(place.queue);
        }
    }
    return pooled.size();
}

Scenario withQueuesApart(Scenario scenario) {
    std::map<std::size_t, std::map<std::int64_t, std::size_t>> queues;
    for (const Kernel& kernel : scenario.kernels) {
        queues[kernel.subDevice][kernel.queue];
    }
    std::set<std::string> names;
    std::ranges::transform(scenario.subDevices, std::inserter(names, names.end()), &SubDevice::name);
    std::vector<SubDevice> apart;
    for (auto& [subDevice, own] : queues) {
        for (auto& [queue, place] : own) {
            place = apart.size();
            SubDevice& part = apart.emplace_back(scenario.subDevices[subDevice]);
            if (own.size() > 1) {
                part.units = 0;
                while (!names.insert(part.name).second) {
                    part.name += fmt::format(".{}", queue);
                }
            }
        }
    }
    for (std::size_t subDevice = 0; subDevice < scenario.subDevices.size(); ++subDevice) {
        if (!queues.contains(subDevice)) {
            apart.push_back(scenario.subDevices[subDevice]);
        }
    }
    for (Kernel& kernel : scenario.kernels) {
        kernel.subDevice = queues[kernel.subDevice][kernel.queue];
    }
    scenario.subDevices = std::move(apart);
    return scenario;
}

void moveToGpu(Scenario& scenario, const Gpu& gpu) {
    const std::int64_t before = std::exchange(scenario.gpu, gpu).units;
    const bool hasPool = contains(scenario.subDevices, 0, &SubDevice::units);
    std::int64_t spare = gpu.units - (hasPool ? gpu.step : 0);
    for (SubDevice& one : scenario.subDevices) {
        if (one.units > 0) {
            one.units = std::max<std::int64_t>(one.units * gpu.units / before / gpu.step, 1) * gpu.step;
        }
        spare -= one.units;
    }
    for (; spare < 0; spare += gpu.step) {
        std::int64_t& largest = std::ranges::max_element(scenario.subDevices, {}, &SubDevice::units)->units;
        if (largest <= gpu.step) {
            std::ranges::for_each(scenario.subDevices, [](SubDevice& one) { one.units = 0; });
            return;
        }
        largest -= gpu.step;
    }
}

} // namespace tutti::partition

#include "partition/simulation/balancer.h"

#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tutti::partition {

Balancer::Balancer(const Scenario& scenario, std::size_t units, QuotaRule rule)
    : scenario_(scenario), rule_(std::move(rule)), owners_(units, nobody), held_(scenario.kernels.size()) {}

void Balancer::remove(const Turn& turn) {
    active_.erase(turn);
    std::ranges::replace(owners_, turn.kernel, nobody);
    held_[turn.kernel] = 0;
}

std::vector<std::int64_t> Balancer::quotasBySize(const std::vector<std::size_t>& kernels) const {
    // The limits on workgroups, their size and CUs keep these products within 64 bits.
    const auto sizeOf = [&](std::size_t kernel) -> std::uint64_t {
        return scenario_.kernels[kernel].workgroups * scenario_.kernels[kernel].workgroupSize;
    };
    const std::uint64_t total =
        std::transform_reduce(kernels.begin(), kernels.end(), std::uint64_t{0}, std::plus(), sizeOf);
    const std::uint64_t spare = owners_.size() - kernels.size();
    std::uint64_t leftover = spare;
    std::vector<std::int64_t> quotas;
    std::vector<std::pair<std::uint64_t, std::size_t>> shortfalls;
    for (const std::size_t kernel : kernels) {
        const std::uint64_t product = spare * sizeOf(kernel);
        shortfalls.emplace_back(total - product % total, quotas.size());
        quotas.push_back(static_cast<std::int64_t>(1 + product / total));
        leftover -= product / total;
    }
    std::ranges::sort(shortfalls);
    for (std::size_t place = 0; place < leftover; ++place) {
        ++quotas[shortfalls[place].second];
    }
    return quotas;
}

std::vector<std::int64_t> Balancer::quotasByRule(const std::vector<std::size_t>& kernels,
                                                 const Progress& progress) const {
    std::vector<Claim> claims;
    for (const std::size_t number : kernels) {
        const Kernel& kernel = scenario_.kernels[number];
        const auto [unfinished, age] = progress(number);
        claims.push_back({kernel.name, kernel.workgroups, kernel.workgroupSize, unfinished,
                          kernel.footprint(scenario_.gpu).perUnit, held_[number], kernel.work, kernel.share,
                          kernel.rank(), kernel.deadline ? std::optional(*kernel.deadline - age) : std::nullopt});
    }
    const auto units = static_cast<std::int64_t>(owners_.size());
    std::vector<std::int64_t> quotas = rule_(units, claims);
    if (quotas.size() != claims.size() ||
        std::ranges::any_of(quotas, [units](std::int64_t quota) { return quota < 1 || quota > units; }) ||
        std::reduce(quotas.begin(), quotas.end()) > units) {
        throw Error::failure(fmt::format("policy '{}' answered [{}] for {} and {}; it must give each kernel at least "
                                         "one CU, and no more in all than there are",
                                         scenario_.policy, abridged(fmt::format("{}", fmt::join(quotas, ", ")), 200),
                                         counted(claims.size(), "kernel"), counted(owners_.size(), "CU")),
                             scenario_.policyAt);
    }
    return quotas;
}

std::size_t Balancer::rebalance(const Progress& progress) {
    std::vector<std::size_t> kernels;
    for (auto turn = active_.begin(); turn != active_.end() && kernels.size() < owners_.size(); ++turn) {
        kernels.push_back(turn->kernel);
    }
    if (kernels.empty()) {
        return 0;
    }
    const std::vector<std::int64_t> quotas = rule_ ? quotasByRule(kernels, progress) : quotasBySize(kernels);
    // While CUs change hands, held_ counts those over the quota. A kernel that holds any is still among the first.
    for (std::size_t place = 0; place < kernels.size(); ++place) {
        held_[kernels[place]] -= quotas[place];
    }
    std::size_t released = 0;
    for (std::size_t unit = owners_.size(); unit-- > 0;) {
        if (owners_[unit] != nobody && held_[owners_[unit]] > 0) {
            --held_[std::exchange(owners_[unit], nobody)];
            ++released;
        }
    }
    auto free = owners_.begin();
    for (std::size_t place = 0; place < kernels.size(); ++place) {
        for (std::int64_t& excess = held_[kernels[place]]; excess < 0; ++excess) {
            free = std::find(free, owners_.end(), nobody);
            *free = kernels[place];
        }
        held_[kernels[place]] = quotas[place];
    }
    return released;
}

} // namespace tutti::partition

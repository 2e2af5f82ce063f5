// The load balancer: which kernel owns each CU of the adaptive pool. The simulator and the OpenMP cores both use it.
#pragma once

#include "core/fields.h"
#include "partition/model/layout.h"

#include <functional>
#include <set>

namespace tutti::partition {

/// An active kernel. They sort in the order in which they are served.
struct Turn {
    int rank = 0;
    Time activated = 0;
    std::size_t kernel = 0;

    bool operator<(const Turn& other) const {
        return std::tie(other.rank, activated, kernel) < std::tie(rank, other.activated, other.kernel);
    }
};

/// What a plugin is told of an active kernel.
struct Claim {
    std::string name;
    std::int64_t workgroups = 0;
    std::int64_t workgroupSize = 0;
    std::int64_t unfinished = 0;
    std::int64_t perUnit = 0;
    std::int64_t units = 0;
    Time work = 0;
    double share = 0;
    int rank = 0;
    std::optional<Time> toDeadline;

    TUTTI_FIELDS(name, workgroups, workgroupSize, unfinished, perUnit, units, work, share, rank, toDeadline)
};

/// Gives each claim its number of CUs. There are no more claims than CUs.
using QuotaRule = std::function<std::vector<std::int64_t>(std::int64_t units, const std::vector<Claim>& claims)>;

class Balancer {
public:
    /// How far a kernel's present run has come: its unfinished workgroups, and the time since it arrived.
    using Progress = std::function<std::pair<std::int64_t, Time>(std::size_t kernel)>;

    /// With no rule, quotas follow the kernels' sizes.
    Balancer(const Scenario& scenario, std::size_t units, QuotaRule rule);

    void add(const Turn& turn) { active_.insert(turn); }
    void remove(const Turn& turn);
    /// Returns how many CUs were taken from a kernel that is still active.
    std::size_t rebalance(const Progress& progress);
    std::size_t ownerOf(std::size_t unit) const { return owners_[unit]; }

private:
    std::vector<std::int64_t> quotasBySize(const std::vector<std::size_t>& kernels) const;
    std::vector<std::int64_t> quotasByRule(const std::vector<std::size_t>& kernels, const Progress& progress) const;

    const Scenario& scenario_;
    QuotaRule rule_;
    std::set<Turn> active_;
    std::vector<std::size_t> owners_;
    std::vector<std::int64_t> held_; ///< By kernel.
};

} // namespace tutti::partition

// Divides the adaptive pool by the time that kernels still need, where Tutti's own rule goes by their work-items.
#include <tutti/policy.hpp>

#include <algorithm>

using namespace tutti::policy;

class WorkLeft : public PartitionPolicy {
public:
    void configure(const Parameters& parameters) override { margin_ = parameters.number("margin"); }

    // Each further unit goes to the kernel that is furthest from its deadline or else, that would end last.
    std::vector<std::int64_t> divide(const Pool& pool) override {
        std::vector<std::int64_t> units(pool.kernelCount(), 1);
        for (auto given = static_cast<std::int64_t>(units.size()); given < pool.units(); ++given) {
            std::size_t neediest = 0;
            for (std::size_t kernel = 1; kernel < units.size(); ++kernel) {
                if (needOf(pool, kernel, units[kernel]) > needOf(pool, neediest, units[neediest])) {
                    neediest = kernel;
                }
            }
            ++units[neediest];
        }
        return units;
    }

private:
    /// Whether another unit would help it to its deadline, and how long it would still take.
    std::pair<bool, double> needOf(const Pool& pool, std::size_t kernel, std::int64_t units) const {
        if (units >= pool.workgroupsLeft(kernel)) {
            return {false, 0};
        }
        const double each = static_cast<double>(pool.workgroupsLeft(kernel)) / static_cast<double>(units);
        const double share =
            std::max(pool.unitShare(kernel), 1.0 / static_cast<double>(pool.workgroupsPerUnit(kernel)));
        const double seconds = pool.workgroupSeconds(kernel) * std::max(each * share, 1.0);
        const std::optional<double> deadline = pool.secondsToDeadline(kernel);
        return {deadline && seconds * margin_ > *deadline && each * share > 1, seconds};
    }

    double margin_ = 1;
};

TUTTI_POLICY(WorkLeft, R"json({
    "name": "work_left",
    "kind": "partition",
    "description": "CUs go first to kernels that would miss a deadline, and then so that all end together.",
    "parameters": [
        {"name": "margin", "type": "number", "default": 2, "minimum": 1, "description": "How many times too early a kernel with a deadline aims to end"}
    ]
})json")

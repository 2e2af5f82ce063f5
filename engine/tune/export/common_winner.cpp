#include "tune/export/common_winner.h"

#include <algorithm>
#include <cmath>

namespace tutti {

void chooseCommonWinner(const ResultReader& reader, const std::vector<ExportedSize>& sizes, DeviceWinners& winners) {
    struct Candidate {
        double logSum = 0;
        std::int64_t id;
        std::uint64_t configuration;
        double worst = 0;
    };
    std::vector<Candidate> candidates;
    for (const MeritOrder::Entry& entry : sizes.front().stored) {
        Candidate candidate{.id = entry.id, .configuration = entry.configuration};
        for (std::size_t place = 0; place < sizes.size() && candidate.worst < INFINITY; ++place) {
            const double slowdown = sizes[place].slowdownOf(entry.configuration);
            candidate.logSum += std::log(slowdown);
            candidate.worst = std::max(candidate.worst, slowdown);
        }
        if (candidate.logSum < INFINITY) {
            candidates.push_back(candidate);
        }
    }
    std::ranges::sort(candidates, {}, [](const Candidate& one) { return std::pair(one.logSum, one.id); });
    for (const Candidate& candidate : candidates) {
        std::vector<std::pair<const ExportedSize*, FullResult>> results;
        for (const ExportedSize& size : sizes) {
            if (std::optional<FullResult> result = size.resultOf(reader, candidate.configuration)) {
                results.emplace_back(&size, std::move(*result));
            }
        }
        if (results.size() == sizes.size()) {
            winners.common = commonPartOf(results);
            winners.commonSlowdown = candidate.worst;
            return;
        }
    }
}

} // namespace tutti

#include "tune/quick_time.h"

#include "core/statistics.h"
#include "store/summary.h"

#include <algorithm>

namespace tutti {

QuickTime QuickTime::of(const Result& result) {
    const std::vector<Nanoseconds>& rounds = result.rounds;
    if (rounds.size() < SpeedUp::fewestRounds) {
        return {result.timing.median};
    }
    const Nanoseconds time = quantile(rounds, 0.25);
    return {time, toSeconds(median(rounds) - quantile(rounds, 0.1)) / toSeconds(time)};
}

Trials timeAfresh(const TuningTask& task, const Configuration& configuration, const std::string& device,
                  Nanoseconds expected, const RunControl& control) {
    const std::size_t rounds = std::clamp<std::int64_t>(std::chrono::milliseconds(200) / expected, 3, 12);
    return TrialRunner(device, task.folder, control).run(task, {configuration}, {rounds});
}

} // namespace tutti

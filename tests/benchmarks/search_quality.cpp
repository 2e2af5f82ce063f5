// search_quality [SEEDS]: how near each strategy comes to the optimum of spaces recorded on real GPUs.
// Each CSV in the public data's recorded/ has whole-number parameters and then a time, which is empty for a failure.
#include "core/duration.h"
#include "search/search.h"
#include "support/support.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

using namespace tutti;

namespace {

struct Recorded {
    ConfigurationTable table;
    std::vector<double> costs;
};

Recorded load(const Path& file) {
    const QStringList lines = QString::fromStdString(test::textOf(file)).split('\n', Qt::SkipEmptyParts);
    ConfigurationTable::Builder builder(std::vector<std::string>(lines[0].count(','), "p"));
    std::vector<double> costs;
    for (const QString& line : lines.mid(1)) {
        QStringList cells = line.trimmed().split(',');
        const QString time = cells.takeLast();
        costs.push_back(time.isEmpty() ? failedCost : time.toDouble());
        Configuration configuration;
        for (const QString& cell : cells) {
            configuration.emplace_back(std::int64_t{cell.toLong()});
        }
        builder.add(configuration);
    }
    return {std::move(builder).finish(), costs};
}

} // namespace

int main(int argc, char** argv) {
    const auto folder = test::sharedData("recorded");
    if (!folder) {
        fmt::print("The public test data is absent; set TUTTI_SHARED_DATA.\n");
        return 1;
    }
    std::vector<Recorded> spaces;
    for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
        spaces.push_back(load(entry));
    }
    const int seeds = argc > 1 ? std::stoi(argv[1]) : 20;
    const double runs = static_cast<double>(spaces.size()) * seeds;
    for (const char* strategy : {"random", "pro", "auto"}) {
        std::array<double, 201> scores{};
        const Stopwatch stopwatch;
        for (Recorded& space : spaces) {
            const double optimum = std::ranges::min(space.costs);
            for (int seed = 0; seed < seeds; ++seed) {
                Search search(findStrategy(strategy), {&space.table, static_cast<std::uint64_t>(seed), 200});
                double best = failedCost;
                for (std::size_t spent = 1; !search.pending().empty(); ++spent) {
                    const double cost = space.costs[search.pending().front()];
                    best = std::min(best, cost);
                    scores.at(spent) += optimum / best / runs;
                    search.tell(cost);
                }
            }
        }
        fmt::print("{:7} optimum / best after 50, 100, 200: {:.3f} {:.3f} {:.3f}; {:.3f} ms a choice\n", strategy,
                   scores[50], scores[100], scores[200], toMilliseconds(stopwatch.elapsed()) / runs / 200);
    }
}

// search_quality [SEEDS [FIRST_SEED]]: how near each strategy comes to the optimum of spaces recorded on real GPUs, and
// how long a choice takes.
#include "benchmarks/search/recorded_kernels.h"
#include "core/duration.h"
#include "core/random.h"
#include "store/priors.h"
#include "tune/replays.h"
#include "tune/strategy_plugins.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

using namespace tutti;

namespace {

enum class Guide { None, OtherGpus, Reversed };

std::vector<Prior> guidesFor(const ResultSet& space, const std::vector<ResultSet>& all, Guide guide) {
    std::vector<Prior> priors;
    for (const ResultSet& other : all) {
        if (&other != &space && guide != Guide::None) {
            priors.push_back(priorsFrom({&other, 1}, space.table, {}, [](const Warning&) {}).at(0));
            std::ranges::for_each(priors.back().costs,
                                  [guide](double& cost) { cost = guide == Guide::Reversed ? -cost : cost; });
        }
    }
    return priors;
}

void score(const test::RecordedKernels& kernels, const std::string& title, ReplayRequest request, Guide guide) {
    std::map<std::size_t, double> totals;
    std::string byKernel;
    double spaces = 0;
    const std::clock_t start = std::clock();
    for (const auto& [kernel, all] : kernels) {
        double own = 0;
        for (const ResultSet& space : all) {
            request.priors = guidesFor(space, all, guide);
            const std::vector<SearchPath> runs = replayRuns(space, request);
            for (std::size_t spent = 50; spent <= request.budget; spent *= 2) {
                totals[spent] += scoreOf(space, {}, runs, spent).value();
            }
            own += scoreOf(space, {}, runs, 50).value() / static_cast<double>(all.size());
            ++spaces;
        }
        byKernel += fmt::format(" {} {:.3f}", kernel, own);
    }
    fmt::print("{:22}", title);
    for (const auto& [spent, total] : totals) {
        fmt::print(" {:.4f} at {},", total / spaces, spent);
    }
    fmt::print(" {:.2f} ms a choice; at 50:{}\n",
               1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / spaces /
                   static_cast<double>(request.repeats * request.budget),
               byKernel);
    std::fflush(stdout);
}

void timeChoicesInAMillion() {
    constexpr std::size_t known = 2000;
    constexpr std::size_t timed = 400;
    ConfigurationTable::Builder builder({"a", "b", "c", "d", "e", "f"});
    for (std::int64_t point = 0; point < 1'000'000; ++point) {
        builder.add(
            {point % 10, point / 10 % 10, point / 100 % 10, point / 1000 % 10, point / 10'000 % 10, point / 100'000});
    }
    ConfigurationTable table = std::move(builder).finish();
    Search search(builtInStrategy("auto"), {&table, 0, known + timed});
    std::vector<double> times;
    while (!search.pending().empty()) {
        const Row row = search.pending().front();
        double cost = static_cast<double>(Random(row).below(100)) / 20;
        for (std::size_t parameter = 0; parameter < 6; ++parameter) {
            cost += std::pow(static_cast<double>(table.level(row, parameter)) - static_cast<double>(parameter), 2);
        }
        const Stopwatch stopwatch;
        search.tell({cost});
        times.push_back(toMilliseconds(stopwatch.elapsed()));
    }
    const std::span later = std::span(times).subspan(known, timed - 16);
    fmt::print("auto after {} results in a space of a million: {:.1f} ms a choice, {:.0f} ms at most\n", known,
               std::reduce(later.begin(), later.end()) / static_cast<double>(later.size()), std::ranges::max(later));
}

} // namespace

int main(int argc, char** argv) {
    const auto folder = test::sharedData("recorded");
    if (!folder) {
        fmt::print("The public test data is absent; set TUTTI_SHARED_DATA.\n");
        return 1;
    }
    const test::RecordedKernels kernels = test::recordedKernels(*folder);
    ReplayRequest request{.plugins = {findTuttiProgram("tutti").value().parent_path() / "../plugins/libgenetic.so"},
                          .budget = 200,
                          .seed = argc > 2 ? std::stoul(argv[2]) : 0,
                          .repeats = argc > 1 ? std::stoul(argv[1]) : 20};
    for (const char* strategy :
         {"random", "pro:step=fixed", "pro", "pro:simplex=random", "pro:simplex=default", "genetic", "auto"}) {
        request.strategy = strategy;
        score(kernels, strategy, request, Guide::None);
    }
    request.budget = 50;
    score(kernels, "auto, other GPUs", request, Guide::OtherGpus);
    score(kernels, "auto, those reversed", request, Guide::Reversed);
    timeChoicesInAMillion();
}

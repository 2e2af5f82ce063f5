// search_carry_over [SEEDS [FIRST_SEED]]: how `auto` does on kernels that its settings were not chosen on. Each kernel
// in turn is left out, the settings that do best on all the others are taken, and they are scored on that kernel.
#include "benchmarks/search/plain_process.h"
#include "benchmarks/search/recorded_kernels.h"
#include "core/parallel.h"
#include "search/learned/settings.h"
#include "tune/replays.h"

#include <fmt/format.h>

using namespace tutti;

namespace {

struct Score {
    double at50 = 0;
    double at100 = 0;

    void add(const Score& other, double share) {
        at50 += share * other.at50;
        at100 += share * other.at100;
    }
};

using Scores = std::map<std::string, Score>; ///< By kernel.

struct Seeds {
    std::size_t count;
    std::uint64_t first;
};

Scores scoresOf(const StrategyMaker& make, const test::RecordedKernels& kernels, Seeds seeds) {
    Scores scores;
    for (const auto& [kernel, spaces] : kernels) {
        for (const ResultSet& space : spaces) {
            std::vector<SearchPath> runs(seeds.count);
            forEachInParallel(runs.size(), [&](std::size_t run) {
                runs[run] =
                    replay(make, {&space.table, seeds.first + run, 100}, [&](Row row) { return space.costs(row, {}); });
            });
            scores[kernel].add({scoreOf(space, {}, runs, 50).value(), scoreOf(space, {}, runs, 100).value()},
                               1 / static_cast<double>(spaces.size()));
        }
    }
    return scores;
}

Score meanOf(const Scores& scores, const test::RecordedKernels& kernels, const std::string& leftOut = {}) {
    Score mean;
    const auto count = static_cast<double>(kernels.size() - kernels.count(leftOut));
    for (const auto& [kernel, spaces] : kernels) {
        mean.add(scores.at(kernel), kernel == leftOut ? 0 : 1 / count);
    }
    return mean;
}

void print(const std::string& title, const Scores& scores, const test::RecordedKernels& kernels) {
    const Score mean = meanOf(scores, kernels);
    std::string worst;
    for (const auto& [kernel, score] : scores) {
        worst += score.at50 < 0.975 ? fmt::format(" {} {:.3f}/{:.3f}", kernel, score.at50, score.at100) : "";
    }
    fmt::print("{:56} {:.4f} at 50, {:.4f} at 100;{}\n", title, mean.at50, mean.at100, worst);
    std::fflush(stdout);
}

/// The shipped ones, and each setting in turn at a lower and a higher value.
std::vector<learned::Settings> candidateSettings() {
    return {{},
            {.allowance = 0},
            {.allowance = 0.6},
            {.oddValuePenalty = 0},
            {.oddValuePenalty = 1},
            {.slopeVariance = 0.2},
            {.slopeVariance = 3},
            {.productWeight = 0},
            {.productWeight = 5}};
}

} // namespace

int main(int argc, char** argv) {
    const Seeds seeds{argc > 1 ? std::stoul(argv[1]) : 20, argc > 2 ? std::stoul(argv[2]) : 0};
    const test::RecordedKernels kernels = test::recordedKernels(test::sourcePath("tests/benchmarks/search/recorded"));
    print("a plain Gaussian process",
          scoresOf([](const SearchProblem& problem) { return std::make_unique<test::PlainProcess>(problem); }, kernels,
                   seeds),
          kernels);
    std::vector<Scores> tried;
    for (const learned::Settings& settings : candidateSettings()) {
        tried.push_back(scoresOf([&](const SearchProblem& problem) { return learned::makeSearch(problem, settings); },
                                 kernels, seeds));
        print(fmt::format("allowance {}, odd values {}, slopes {}, product {}", settings.allowance,
                          settings.oddValuePenalty, settings.slopeVariance, settings.productWeight),
              tried.back(), kernels);
    }
    Scores leftOut;
    for (const auto& entry : kernels) {
        const auto onTheOthers = [&](const Scores& scores) {
            const Score mean = meanOf(scores, kernels, entry.first);
            return mean.at50 + mean.at100;
        };
        leftOut[entry.first] = std::ranges::max(tried, {}, onTheOthers).at(entry.first);
    }
    print("auto, on each kernel when it is left out", leftOut, kernels);
}

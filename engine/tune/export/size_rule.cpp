#include "tune/export/size_rule.h"

#include "core/lists.h"
#include "project/plan/plan.h"
#include "project/plan/space_source.h"
#include "tune/export/launch_in_c.h"

#include <cmath>
#include <numeric>

namespace tutti {
namespace {

/// A configuration that has a good result at every tuned size where the space has it.
struct Contender {
    NamedValues values;
    std::vector<std::pair<const ExportedSize*, FullResult>> results;
    std::vector<double> slowdowns; ///< By size. It is infinite where the space lacks the configuration.
};

using Team = std::vector<const Contender*>;

/// The slowdown at a size that no member serves: far worse than any other.
constexpr double uncovered = 1e6;

/// The mean logarithm of the best slowdown at each size.
double shortfallOfTeam(const Team& team) {
    const std::size_t sizes = team.front()->slowdowns.size();
    double sum = 0;
    for (std::size_t size = 0; size < sizes; ++size) {
        double best = uncovered;
        for (const Contender* member : team) {
            best = std::min(best, member->slowdowns[size]);
        }
        sum += std::log(best);
    }
    return sum / static_cast<double>(sizes);
}

/// Puts the contender that helps most in the team's `place`, which may be one past its end.
Team withBestAt(Team team, std::size_t place, const std::vector<Contender>& contenders) {
    team.resize(std::max(team.size(), place + 1), contenders.data());
    Team best = team;
    for (const Contender& contender : contenders) {
        team[place] = &contender;
        if (shortfallOfTeam(team) < shortfallOfTeam(best)) {
            best = team;
        }
    }
    return best;
}

/// Adds members while each gains enough, and after each lets every place but the first `kept` be taken by a better one.
Team grownTeam(Team team, std::size_t kept, const std::vector<Contender>& contenders) {
    constexpr double leastGain = 0.003;
    while (team.size() < SizeRule::mostChoices) {
        Team larger = withBestAt(team, team.size(), contenders);
        for (std::size_t place = kept; place < larger.size(); ++place) {
            larger = withBestAt(larger, place, contenders);
        }
        if (!team.empty() && shortfallOfTeam(larger) > shortfallOfTeam(team) - leastGain) {
            break;
        }
        team = larger;
    }
    return team;
}

/// The best few at each size, and those that are best over the most sizes.
std::vector<std::uint64_t> promisingConfigurations(const std::vector<ExportedSize>& sizes) {
    constexpr std::size_t mostOfEachSize = 30;
    constexpr std::size_t mostOverall = 300;
    std::vector<std::uint64_t> found;
    const auto addBest = [&](const ExportedSize& of, std::size_t most, const auto& merit) {
        auto ranked = listOf(
            of.stored, [&](const MeritOrder::Entry& entry) { return std::pair(merit(entry), entry.configuration); });
        const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(most, ranked.size()));
        std::ranges::partial_sort(ranked, end);
        std::for_each(ranked.begin(), end, [&](const auto& entry) { addOnce(found, entry.second); });
    };
    for (const ExportedSize& size : sizes) {
        addBest(size, mostOfEachSize, [](const MeritOrder::Entry& entry) { return entry.cost; });
    }
    addBest(sizes.front(), mostOverall, [&](const MeritOrder::Entry& entry) {
        return std::accumulate(sizes.begin(), sizes.end(), 0.0, [&](double sum, const ExportedSize& size) {
            return sum + std::log(std::min(size.slowdownOf(entry.configuration), uncovered));
        });
    });
    return found;
}

std::optional<Contender> contenderFor(const ResultReader& reader, const std::vector<ExportedSize>& sizes,
                                      std::uint64_t configuration) {
    Contender contender;
    for (const ExportedSize& size : sizes) {
        std::optional<FullResult> result = size.resultOf(reader, configuration);
        contender.slowdowns.push_back(result ? size.slowdownOf(configuration) : INFINITY);
        if (result) {
            contender.values = withNames(size.winner.experiment.parameters, result->configuration);
            contender.results.emplace_back(&size, std::move(*result));
        }
    }
    for (std::size_t place = 0; place < sizes.size() && !contender.results.empty(); ++place) {
        if (contender.slowdowns[place] == INFINITY && sizes[place].inSpace(contender.values)) {
            return std::nullopt; // It failed there, or was never tried.
        }
    }
    return contender.results.empty() ? std::nullopt : std::optional(std::move(contender));
}

SizeRule ruleWithAxesOf(const std::vector<ExportedSize>& sizes) {
    SizeRule rule{.tunedSizes = std::vector<SizeRule::Size>(sizes.size())};
    for (const NamedValue& extent : sizes.front().winner.experiment.size) {
        if (std::ranges::all_of(
                sizes, [&](const ExportedSize& one) { return contains(one.winner.experiment.size, extent); })) {
            rule.fixed.push_back(extent);
            continue;
        }
        rule.axes.push_back(extent.name);
        for (std::size_t place = 0; place < sizes.size(); ++place) {
            const Value* value = findValue(sizes[place].winner.experiment.size, extent.name);
            const auto* number = value != nullptr ? std::get_if<std::int64_t>(value) : nullptr;
            if (number == nullptr || *number < 1) {
                throw Error::badInput("'" + extent.name +
                                      "' varies, but is not always a whole number above 0; export "
                                      "one value of it at a time, with --size");
            }
            rule.tunedSizes[place].push_back(*number);
        }
    }
    if (rule.axes.empty()) {
        throw Error::badInput("the sizes do not have the same names");
    }
    return rule;
}

/// The contender that the space allows on the finest grid of sizes, so that the rule has an answer for most. Of equals,
/// it is the best. Null if the team has one that is as fine.
const Contender* fallbackFor(const Team& team, const std::vector<Contender>& contenders, const SizeRule& rule,
                             TasksAtSizes& tasks) {
    const auto coarseness = [&](const Contender* contender) {
        const SizeRule::Size& start = rule.tunedSizes.front();
        const SizeRule::Size next = leastAlignedSize(rule, start, contender->values, tasks);
        double product = contender->results.size() == rule.tunedSizes.size() ? 1 : INFINITY;
        for (std::size_t axis = 0; axis < start.size(); ++axis) {
            product *= static_cast<double>(std::gcd(next[axis], start[axis]));
        }
        return product;
    };
    const Team all = listOf(contenders, [](const Contender& one) { return &one; });
    const auto merits =
        listOf(all, [&](const Contender* one) { return std::pair(coarseness(one), shortfallOfTeam({one})); });
    const auto finest = std::ranges::min_element(merits);
    return finest->first < std::ranges::min(listOf(team, coarseness)) ? all[finest - merits.begin()] : nullptr;
}

SizeRule::Choice choiceOf(const Contender& contender, const SizeRule& rule) {
    const ExportedSize& size = *contender.results.front().first;
    const DeviceInfo& device = size.winner.experiment.device;
    SizeRule::Choice choice{.winner = commonPartOf(contender.results)};
    choice.launch = launchInC(size.task.value(), size.inSpace(contender.values).value(), rule.axes, device);
    const bool countsWaves = device.type == DeviceType::Gpu && choice.launch.steps.size() == 1 &&
                             size.winner.experiment.search.goal.objectives.front().column == timeColumn;
    auto next = contender.results.begin();
    for (const double slowdown : contender.slowdowns) {
        choice.slowdowns.push_back(slowdown < INFINITY ? slowdown : 0);
        const std::vector<std::size_t> grid =
            slowdown < INFINITY ? (next++)->second.variant.grid : std::vector<std::size_t>();
        if (countsWaves) {
            choice.blocks.push_back(
                static_cast<double>(std::accumulate(grid.begin(), grid.end(), std::size_t{1}, std::multiplies())));
        }
    }
    choice.multiples = rule.commonDivisors();
    return choice;
}

/// They are spread from the best to the worst, since it is often the small, slow tiles that take any size.
Team sparesFor(const Team& team, const std::vector<Contender>& contenders) {
    constexpr std::size_t most = 16;
    Team others = thoseWhere(listOf(contenders, [](const Contender& one) { return &one; }), [&](const Contender* one) {
        return !contains(team, one) && one->results.size() == one->slowdowns.size();
    });
    std::ranges::stable_sort(others, {}, [](const Contender* one) { return shortfallOfTeam({one}); });
    if (others.size() <= most) {
        return others;
    }
    Team spread(most);
    for (std::size_t i = 0; i < most; ++i) {
        spread[i] = others[i * (others.size() - 1) / (most - 1)];
    }
    return spread;
}

} // namespace

double SizeRule::meanSlowdown() const {
    double sum = 0;
    for (std::size_t size = 0; size < tunedSizes.size(); ++size) {
        double best = uncovered;
        for (const Choice& choice : choices) {
            best = choice.slowdowns[size] > 0 ? std::min(best, choice.slowdowns[size]) : best;
        }
        sum += std::log(best);
    }
    return std::exp(sum / static_cast<double>(tunedSizes.size()));
}

NamedValues SizeRule::named(const Size& size) const {
    NamedValues values = withNames(axes, {size.begin(), size.end()});
    append(values, fixed);
    return values;
}

SizeRule::Size SizeRule::commonDivisors() const {
    Size divisors(axes.size());
    for (const Size& size : tunedSizes) {
        std::ranges::transform(divisors, size, divisors.begin(), [](auto a, auto b) { return std::gcd(a, b); });
    }
    return divisors;
}

bool TasksAtSizes::allows(const NamedValues& size, const NamedValues& configuration) {
    const auto [entry, isNew] = spaces_.try_emplace(toText(size));
    try {
        if (isNew) {
            const Implementation& implementation =
                implementationOf(project_.kernel(experiment_.kernel), experiment_.device);
            entry->second =
                SpaceSource::of(project_, implementation, size).open([this] { return experiment_.device; }, {});
        }
        return entry->second && validIn(*entry->second, configuration);
    } catch (const Error&) {
        return false;
    }
}

TuningTask TasksAtSizes::taskAt(const NamedValues& size) const {
    TuningTask task = planTask(project_, project_.kernel(experiment_.kernel), experiment_.device, size, {});
    task.samples = 1;
    task.counters.clear();
    return task;
}

SizeRule::Size leastAlignedSize(const SizeRule& rule, SizeRule::Size start, const NamedValues& configuration,
                                TasksAtSizes& tasks) {
    for (std::int64_t& extent : start) {
        const std::int64_t own = extent;
        for (const std::int64_t step : {1,  2,  3,  4,  5,  6,  7,   8,   10,  12,  14,  16,  20,  24,   28,   32,
                                        40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 256, 384, 512, 1024, 2048, 4096}) {
            extent = own + step;
            if (step <= own && tasks.allows(rule.named(start), configuration)) {
                break;
            }
            extent = own;
        }
    }
    return start;
}

UncheckedRule chooseSizeRule(const ResultReader& reader, const std::vector<ExportedSize>& sizes, TasksAtSizes& tasks) {
    SizeRule rule = ruleWithAxesOf(sizes);
    std::vector<Contender> contenders;
    for (const std::uint64_t configuration : promisingConfigurations(sizes)) {
        if (std::optional<Contender> contender = contenderFor(reader, sizes, configuration)) {
            contenders.push_back(std::move(*contender));
        }
    }
    if (contenders.empty()) {
        throw Error::badInput("no configuration has run correctly on all the tuned sizes that the space allows it");
    }
    Team team = grownTeam({}, 0, contenders);
    if (const Contender* fallback = fallbackFor(team, contenders, rule, tasks)) {
        team = grownTeam({fallback}, 1, contenders);
    }
    const auto choiceFor = [&](const Contender* member) { return choiceOf(*member, rule); };
    rule.choices = listOf(team, choiceFor);
    std::vector<SizeRule::Choice> spares = listOf(sparesFor(team, contenders), choiceFor);
    return {std::move(rule), std::move(spares)};
}

} // namespace tutti

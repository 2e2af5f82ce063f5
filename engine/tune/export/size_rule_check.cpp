// Runs a rule's choices between the tuned sizes. A kernel may need sizes that its tile divides without its space saying
// so, and only a size that is less aligned than the tuned ones shows that.
#include "core/lists.h"
#include "core/text.h"
#include "store/summary.h"
#include "tune/export/size_rule.h"

#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

using RuleSize = SizeRule::Size;

NamedValues valuesOfChoice(const SizeRule::Choice& choice) {
    return withNames(choice.winner.experiment.parameters, choice.winner.result.configuration);
}

/// The geometric middle of two sizes, rounded to what divides all the tuned ones.
RuleSize middleOf(const RuleSize& one, const RuleSize& other, const RuleSize& divisors) {
    RuleSize middle = one;
    for (std::size_t axis = 0; axis < middle.size(); ++axis) {
        const double mean = std::sqrt(static_cast<double>(one[axis]) * static_cast<double>(other[axis]));
        middle[axis] = divisors[axis] * std::llround(mean / static_cast<double>(divisors[axis]));
    }
    return middle;
}

/// Sizes that are as aligned as the tuned ones: between the smallest two, and between the largest two. Where there is
/// no room between, it is the smaller of the two.
std::vector<RuleSize> middlesOf(const SizeRule& rule) {
    std::vector<RuleSize> sorted = rule.tunedSizes;
    std::ranges::sort(sorted, {}, [](const RuleSize& size) {
        return std::accumulate(size.begin(), size.end(), 0.0,
                               [](double sum, std::int64_t extent) { return sum + std::log(extent); });
    });
    std::vector<RuleSize> middles;
    for (const std::size_t first : {std::size_t{0}, sorted.size() - 2}) {
        const RuleSize middle = middleOf(sorted[first], sorted[first + 1], rule.commonDivisors());
        addOnce(middles, contains(sorted, middle) ? sorted[first] : middle);
    }
    return middles;
}

class RuleChecker {
public:
    RuleChecker(SizeRule& rule, TasksAtSizes& tasks, TrialRunner& runner)
        : rule_(rule), tasks_(tasks), runner_(runner) {}

    /// By choice: why it failed at one of its sizes, or nothing. Choices that share a size run together.
    std::vector<std::string> run(const std::vector<std::vector<RuleSize>>& sizesByChoice) {
        std::map<RuleSize, std::vector<std::size_t>> choicesBySize;
        for (std::size_t choice = 0; choice < sizesByChoice.size(); ++choice) {
            for (const RuleSize& size : sizesByChoice[choice]) {
                choicesBySize[size].push_back(choice);
            }
        }
        std::vector<std::string> faults(sizesByChoice.size());
        for (const auto& [size, choices] : choicesBySize) {
            const std::vector<std::string> found = faultsAt(size, choices);
            for (std::size_t i = 0; i < choices.size(); ++i) {
                if (found[i].empty()) {
                    rule_.choices[choices[i]].checkedAt.push_back(size);
                } else {
                    faults[choices[i]] = fmt::format("at {}, {}", toText(rule_.named(size)), found[i]);
                }
            }
        }
        return faults;
    }

private:
    std::vector<std::string> faultsAt(const RuleSize& size, const std::vector<std::size_t>& choices) try {
        const TuningTask task = tasks_.taskAt(rule_.named(size));
        const Trials trials = runner_.run(task, listOf(choices, [&](std::size_t choice) {
                                              return validIn(task.space, valuesOfChoice(rule_.choices[choice])).value();
                                          }));
        return listOf<std::string>(trials.results, [&](const FullResult& result) -> std::string {
            if (!result.ok()) {
                return fmt::format("it fails ({}): {}", labelOf(result.status), abridged(headlineOf(result.log), 200));
            }
            return trials.experiment.verified() ? "" : "nothing verifies it";
        });
    } catch (const Error& error) {
        return std::vector(choices.size(), "it cannot be checked: " + abridged(headlineOf(error.cause()), 200));
    }

    SizeRule& rule_;
    TasksAtSizes& tasks_;
    TrialRunner& runner_;
};

/// Sets the sizes that each choice is offered for. Returns, by choice, how a failure has narrowed them, or nothing.
std::vector<std::string> checkChoices(SizeRule& rule, TasksAtSizes& tasks, TrialRunner& runner) {
    const std::vector<RuleSize> middles = middlesOf(rule);
    std::vector<std::vector<RuleSize>> aligned;
    std::vector<std::vector<RuleSize>> unaligned;
    for (const SizeRule::Choice& choice : rule.choices) {
        const NamedValues values = valuesOfChoice(choice);
        std::vector<RuleSize> starts =
            thoseWhere(middles, [&](const RuleSize& size) { return tasks.allows(rule.named(size), values); });
        aligned.push_back(thoseWhere(starts, [&](const RuleSize& size) { return !contains(rule.tunedSizes, size); }));
        if (starts.empty()) {
            starts = {rule.tunedSizes[std::ranges::find_if(choice.slowdowns, [](double one) { return one > 0; }) -
                                      choice.slowdowns.begin()]};
        }
        const RuleSize odd = leastAlignedSize(rule, starts.front(), values, tasks);
        unaligned.push_back(odd == starts.front() ? std::vector<RuleSize>() : std::vector<RuleSize>{odd});
    }
    RuleChecker checker(rule, tasks, runner);
    const std::vector<std::string> alignedFaults = checker.run(aligned);
    const std::vector<std::string> unalignedFaults = checker.run(unaligned);
    std::vector<std::string> narrowed(rule.choices.size());
    for (std::size_t place = 0; place < rule.choices.size(); ++place) {
        SizeRule::Choice& choice = rule.choices[place];
        const std::string name = toText(valuesOfChoice(choice));
        if (!alignedFaults[place].empty()) {
            choice.onlyTunedSizes = true;
            narrowed[place] =
                fmt::format("{} is offered only for the tuned sizes, since {}", name, alignedFaults[place]);
        } else if (!unalignedFaults[place].empty()) {
            narrowed[place] =
                fmt::format("{} is offered only for multiples of {}, since {}", name,
                            toText(withNames(rule.axes, {choice.multiples.begin(), choice.multiples.end()})),
                            unalignedFaults[place]);
        } else if (!unaligned[place].empty()) { // It is offered down to the alignment at which it has run.
            std::ranges::transform(choice.multiples, unaligned[place].front(), choice.multiples.begin(),
                                   [](auto a, auto b) { return std::gcd(a, b); });
        }
    }
    return narrowed;
}

} // namespace

SizeRule checkedSizeRule(UncheckedRule unchecked, TasksAtSizes& tasks, TrialRunner& runner,
                         const std::function<void(const std::string&)>& warn) {
    SizeRule& rule = unchecked.rule;
    std::vector<std::string> narrowed = checkChoices(rule, tasks, runner);
    if (!contains(narrowed, std::string())) {
        SizeRule spare = rule;
        spare.choices = std::move(unchecked.spares);
        const std::vector<std::string> faults = checkChoices(spare, tasks, runner);
        if (const auto sound = std::ranges::find(faults, std::string()); sound != faults.end()) {
            if (rule.choices.size() == SizeRule::mostChoices) {
                rule.choices.pop_back();
                narrowed.pop_back();
            }
            rule.choices.push_back(std::move(spare.choices[sound - faults.begin()]));
        }
    }
    std::erase(narrowed, std::string());
    std::ranges::for_each(narrowed, warn);
    return std::move(rule);
}

} // namespace tutti

#include "tune/finals.h"

#include "core/lists.h"
#include "tune/drift_watch.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr double finalistMargin = 0.25; // Worse than the best by more than this is not noise.
constexpr int mostFinals = 5;
constexpr std::size_t mostRounds = 10;
constexpr double narrowInterval = 1.04; // Two times that are this well known need no more rounds to be a tie.

} // namespace

Finals::Finals(Context context, std::vector<Result> results, std::set<std::int64_t> measured)
    : context_(std::move(context)), results_(std::move(results)), measured_(std::move(measured)) {}

void Finals::run() {
    remeasureUnchecked();
    remeasureDisturbed();
    // A final moves its finalists' times, so that another result may come first and need confirming in its turn.
    for (int held = 0;;) {
        const std::optional<std::size_t> first = leader();
        if (!first || held == mostFinals || context_.isOutOfTime() || isConfirmed(*first)) {
            return;
        }
        holdFinal();
        held += results_[*first].ok() ? 1 : 0;

        // Those that lead now were measured earlier, when the device may have been faster.
        Places ahead = ranked(results_.size());
        ahead.erase(std::ranges::find_first_of(ahead, latestFinal_), ahead.end());
        if (!ahead.empty()) {
            std::erase_if(ahead, [this, front = ahead.front()](std::size_t place) { return !isNear(place, front); });
            remeasure(ahead);
        }
    }
}

bool Finals::isNear(std::size_t place, std::size_t leader) const {
    return costOf(place) <= costOf(leader) + finalistMargin * std::abs(costOf(leader));
}

Finals::Entrant Finals::entrantAt(std::size_t place) const {
    Entrant entrant{context_.loaded.describe(results_[place].configuration), place};
    if (auto stored = context_.writer.find(context_.experiment, results_[place].configuration);
        stored && LoadedTask::stillHolds(*stored, entrant, context_.folder)) {
        entrant.result = std::move(*stored);
        if (entrant.result.ok() && !entrant.result.disturbed) {
            entrant.cleanTime = entrant.result.timing.median;
        }
    }
    return entrant;
}

void Finals::save(Entrant& entrant) {
    if (entrant.result.ok() &&
        entrant.result.samples.empty()) { // It could not be measured, through no fault of its own.
        results_[entrant.place].passedOver = PassedOver::Unchecked;
        return;
    }
    context_.task.deriveMetrics(context_.experiment, entrant.result);
    context_.writer.save(context_.experiment, entrant.result);
    results_[entrant.place] = entrant.result;
    measured_.insert(entrant.result.id);
}

/// The search has measured those that it chose. Of the rest, these are the ones that could have won.
void Finals::remeasureUnchecked() {
    std::vector<Result> unchecked;
    Places places;
    for (std::size_t place = 0; place < results_.size(); ++place) {
        if (results_[place].passedOver == PassedOver::Unchecked) {
            unchecked.emplace_back(results_[place]).passedOver = PassedOver::No;
            places.push_back(place);
        }
    }
    Places waiting = bestByGoal(context_.experiment, unchecked, unchecked.size());
    std::ranges::transform(waiting, waiting.begin(), [&](std::size_t index) { return places[index]; });
    for (std::size_t first = 0; first < waiting.size() && !context_.isOutOfTime(); first += mostFinalists) {
        // A GPU's old times include the launch, so the first few are measured whatever they say.
        const Places best = ranked(1);
        if (!best.empty() && costOf(waiting[first]) > costOf(best.front()) && (first > 0 || measured_.empty())) {
            return;
        }
        const std::span group = std::span(waiting).subspan(first, std::min(mostFinalists, waiting.size() - first));
        remeasure(group);
        remeasured_ += group.size();
    }
}

void Finals::remeasureDisturbed() {
    Places waiting = ranked(results_.size());
    std::erase_if(waiting, [this](std::size_t place) { return !results_[place].disturbed; });
    int busyGroups = 0; // If the machine stays busy, the slower results wait for the next sweep.
    for (std::size_t first = 0; first < waiting.size() && busyGroups < 3 && !context_.isOutOfTime();
         first += mostFinalists) {
        const std::span group = std::span(waiting).subspan(first, std::min(mostFinalists, waiting.size() - first));
        busyGroups = remeasure(group) ? busyGroups + 1 : 0;
        remeasured_ += group.size();
    }
}

bool Finals::remeasure(std::span<const std::size_t> places) {
    Places clean = ranked(results_.size());
    std::erase_if(
        clean, [&](std::size_t place) { return results_[place].disturbed || std::ranges::count(places, place) > 0; });
    bool disturbed = false;
    for (std::size_t first = 0; first < places.size() && !context_.isOutOfTime(); first += mostFinalists) {
        std::vector<Entrant> group;
        for (const std::size_t place : places.subspan(first, std::min(mostFinalists, places.size() - first))) {
            group.push_back(entrantAt(place));
        }
        if (!clean.empty()) {
            group.emplace_back(entrantAt(clean.front())).isAnchor = true;
        }
        std::vector<Entrant*> entrants;
        std::ranges::transform(group, std::back_inserter(entrants), [](Entrant& one) { return &one; });
        measureRounds(entrants, 0, 1, false);
        for (Entrant& entrant : group) {
            if (!entrant.isAnchor) {
                save(entrant);
                disturbed = disturbed || (entrant.result.ok() && entrant.result.disturbed);
            }
        }
    }
    return disturbed;
}

std::optional<std::size_t> Finals::leader() {
    const Places places = ranked(context_.faultInGraph ? results_.size() : 1);
    if (places.empty() || !context_.faultInGraph) {
        return places.empty() ? std::nullopt : std::optional(places.front());
    }
    // A configuration is blamed only once another has shown that the graph can be right.
    std::vector<std::pair<std::size_t, std::string>> faults;
    for (const std::size_t place : places) {
        if (!rightInGraph_.contains(place)) {
            context_.beforeMeasuring();
            if (const std::optional<std::string> fault = context_.faultInGraph(results_[place].configuration)) {
                faults.emplace_back(place, *fault);
                continue;
            }
        }
        const auto update = [this](std::size_t one, const std::function<void(FullResult&)>& change) {
            FullResult result = context_.writer.find(context_.experiment, results_[one].configuration).value();
            change(result);
            context_.writer.save(context_.experiment, result);
            results_[one] = result;
        };
        for (const auto& fault : faults) {
            update(fault.first, [&](FullResult& result) {
                result.status = Status::WrongResult;
                result.log = "With it, the graph goes wrong: " + fault.second;
            });
        }
        update(place, [](FullResult& result) { result.graphChecked = true; });
        rightInGraph_.insert(place);
        return place;
    }
    throw Error::failure("the graph goes wrong with every configuration of '" + context_.task.name +
                         "', so none is its winner. With the best: " + faults.front().second);
}

/// The results that could win, best first; then the winner of the last final, and the default.
Finals::Places Finals::finalists() const {
    Places chosen = ranked(mostFinalists);
    std::erase_if(chosen, [this, front = chosen.front()](std::size_t place) { return !isNear(place, front); });
    const Places all = ranked(latestFinal_.empty() ? 0 : results_.size());
    if (const auto holder = std::ranges::find_first_of(all, latestFinal_); holder != all.end()) {
        addOnce(chosen, *holder);
    }
    const auto usual = std::ranges::find(results_, context_.experiment.defaultConfiguration, &Result::configuration);
    if (usual != results_.end() && usual->canWin()) {
        addOnce(chosen, usual - results_.begin());
    }
    return chosen;
}

bool Finals::isConfirmed(std::size_t leader) const {
    if (!latestFinal_.empty()) {
        return std::ranges::count(latestFinal_, leader) > 0;
    }
    // An earlier sweep's final stands, unless this one has brought a rival.
    return entrantAt(leader).result.finalist && std::ranges::none_of(finalists(), [this](std::size_t place) {
               return measured_.contains(results_[place].id);
           });
}

/// Measures them in turns, so that a drift in the device's speed falls on all alike. Their earlier samples go, since
/// those chose them and so were lucky.
void Finals::holdFinal() {
    latestFinal_ = finalists();
    std::vector<Entrant> all;
    std::ranges::transform(latestFinal_, std::back_inserter(all),
                           [this](std::size_t place) { return entrantAt(place); });
    std::vector<Entrant*> entrants;
    std::ranges::transform(all, std::back_inserter(entrants), [](Entrant& one) { return &one; });

    const Nanoseconds patience = std::max<Nanoseconds>(context_.searchTime / 4, std::chrono::seconds(5));
    for (std::size_t round = 0; round < mostRounds && (round == 0 || !context_.isOutOfTime());) {
        if (round >= SpeedUp::fewestRounds) {
            entrants = undecidedAmong(all);
            if (entrants.size() < 2 || running_.elapsed() > patience) {
                break;
            }
        }
        // Like devices can each hold a round at once.
        const std::size_t left = (round < SpeedUp::fewestRounds ? SpeedUp::fewestRounds : mostRounds) - round;
        const std::size_t count = std::min(context_.workshop.seats(), left);
        measureRounds(entrants, round, count, true);
        round += count;
    }
    for (Entrant& entrant : all) {
        entrant.result.finalist = true;
        save(entrant);
    }
}

/// The fastest, and those that more rounds could yet put ahead of it or tell apart from it.
std::vector<Finals::Entrant*> Finals::undecidedAmong(std::vector<Entrant>& entrants) const {
    const std::string& objective = context_.experiment.search.goal.objectives.front().column;
    std::vector<Entrant*> open;
    for (Entrant& entrant : entrants) {
        if (entrant.result.ok() && !entrant.result.samples.empty() &&
            (objective == timeColumn || objective.ends_with("_per_s"))) {
            open.push_back(&entrant);
        }
    }
    if (open.empty()) {
        return open;
    }
    const Entrant* fastest = std::ranges::min(open, {}, [](const Entrant* one) { return one->result.timing.median; });
    std::erase_if(open, [&](const Entrant* one) {
        const SpeedUp gap = SpeedUp::of(one->result.repeatedTime(), fastest->result.repeatedTime());
        return one != fastest && (gap.isClear() || gap.high / gap.low < narrowInterval);
    });
    return open;
}

void Finals::measureRounds(const std::vector<Entrant*>& entrants, std::size_t first, std::size_t count, bool inFinal) {
    context_.beforeMeasuring();
    std::vector<Entrant*> working = entrants;
    std::erase_if(working, [](const Entrant* one) { return !one->result.ok(); });
    std::vector<Measurement> measurements(count * working.size());
    for (std::size_t ticket = 0; ticket < measurements.size(); ++ticket) {
        const Entrant& entrant = *working[ticket % working.size()];
        Order order = context_.loaded.orderFor(entrant);
        order.ticket = ticket;
        order.final = true;
        order.round = first + ticket / working.size();
        order.otherCaches = inFinal && order.round == 0;
        order.count = entrant.result.samples.empty();
        context_.workshop.order(std::move(order));
    }
    for (std::size_t received = 0; received < measurements.size(); ++received) {
        Workshop::Done done = context_.workshop.next();
        if (done.measurement.check) {
            context_.writer.noteCheck(context_.experiment, *done.measurement.check);
        }
        measurements.at(done.ticket) = std::move(done.measurement);
    }
    for (std::size_t round = 0; round < count; ++round) {
        takeRound(working, std::span(measurements).subspan(round * working.size(), working.size()));
    }
}

/// Those with a clean time from before tell how fast the device was in this round. Disturbed samples are scaled by
/// that.
void Finals::takeRound(const std::vector<Entrant*>& entrants, std::span<Measurement> measurements) {
    std::vector<double> ratios;
    std::size_t slowed = 0;
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        if (entrants[i]->cleanTime && measurements[i].status == Status::Ok) {
            const Nanoseconds now = Timing::of(measurements[i].samples).median;
            ratios.push_back(toSeconds(now) / toSeconds(*entrants[i]->cleanTime));
            slowed += isSlowedDown(now, *entrants[i]->cleanTime) ? 1 : 0;
        }
    }
    std::ranges::sort(ratios);
    const double slowdown = ratios.empty() ? 1 : ratios[(ratios.size() - 1) / 2];
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        Entrant& entrant = *entrants[i];
        Measurement& measurement = measurements[i];
        if (!entrant.result.ok() || measurement.isPassingFailure() ||
            (entrant.isAnchor && measurement.status == Status::Ok)) {
            continue;
        }
        measurement.disturbed = measurement.disturbed || 2 * slowed > ratios.size();
        if (measurement.disturbed) {
            for (Nanoseconds& sample : measurement.samples) {
                sample = std::max(fromSeconds(toSeconds(sample) / slowdown), Nanoseconds(1));
            }
        }
        const EarlierSamples earlier = entrant.hasNewSamples ? EarlierSamples::Kept : EarlierSamples::Replaced;
        if (context_.loaded.add(entrant, measurement, context_.experiment.device, earlier)) {
            entrant.hasNewSamples = true;
        }
        if (!entrant.result.ok()) { // At once, so that it cannot win even if the sweep is stopped.
            save(entrant);
        }
    }
}

} // namespace tutti

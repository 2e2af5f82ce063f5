#include "tune/finals.h"

#include "core/lists.h"
#include "store/summary.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr int mostFinals = 5;
constexpr std::size_t mostRounds = 10;
constexpr Nanoseconds slowBaseline = std::chrono::milliseconds(100);
constexpr double narrowInterval = 1.04; // Two times that are this well known need no more rounds to be a tie.

std::vector<std::size_t> firstNumbers(std::size_t count) {
    std::vector<std::size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// The places that are measured together, from `first` on.
std::span<const std::size_t> groupFrom(std::span<const std::size_t> places, std::size_t first) {
    return places.subspan(first, std::min(mostFinalists, places.size() - first));
}

} // namespace

Finals::Finals(Context context, std::vector<Result> results, std::set<std::int64_t> measured)
    : context_(std::move(context)), results_(std::move(results)), measured_(std::move(measured)) {}

void Finals::run() {
    if (context_.experiment.baseline && (!context_.task.baseline || lacksBaseline())) {
        context_.writer.noteBaseline(context_.experiment, std::nullopt);
    }
    remeasureUnchecked();
    remeasureDisturbed();
    running_.restart();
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

Finals::Entrant Finals::entrantAt(std::size_t place) const {
    Entrant entrant{context_.candidates.describe(results_[place].configuration), place};
    if (auto stored = context_.writer.find(context_.experiment, results_[place].configuration);
        stored && Candidates::stillHolds(*stored, entrant, context_.folder)) {
        entrant.result = std::move(*stored);
        const std::optional<ShareOfLimit> limit = ShareOfLimit::of(context_.experiment, entrant.result);
        entrant.isSuspect = limit && limit->suspect;
        if (entrant.result.ok() && !entrant.isSuspect) { // A suspect time must not scale the rounds that test it.
            entrant.turns.earlierTime = entrant.result.timing.median;
            entrant.turns.earlierIsClean = !entrant.result.disturbed;
        }
    }
    entrant.stored = entrant.result;
    return entrant;
}

bool Finals::lacksBaseline() const {
    const std::optional<Baseline>& stored = context_.experiment.baseline;
    return context_.task.baseline &&
           (!stored || !stored->failure.empty() || stored->identity != context_.candidates.baselineIdentity());
}

void Finals::saveBaseline(const Entrant& entrant) {
    const FullResult& result = entrant.result;
    Baseline baseline{context_.task.baselineName, context_.candidates.baselineIdentity(), result.timing.median,
                      result.rounds};
    if (!result.ok()) {
        baseline.failure = fmt::format("{} ({})", headlineOf(result.log), labelOf(result.status));
    } else if (result.samples.empty()) {
        return;
    }
    baseline.note = entrant.timingNote;
    context_.writer.noteBaseline(context_.experiment, std::move(baseline));
}

void Finals::save(Entrant& entrant) {
    if (entrant.isBaseline) {
        saveBaseline(entrant);
        return;
    }
    if (entrant.result.ok() && entrant.result.samples.empty()) {
        // It could not be measured, through no fault of its own.
        results_[entrant.place].passedOver = PassedOver::Unchecked;
        return;
    }
    context_.task.deriveMetrics(context_.experiment, entrant.result);
    context_.writer.save(context_.experiment, entrant.result);
    results_[entrant.place] = entrant.result;
    measured_.insert(entrant.result.id);
    timingNotes_[entrant.result.id] = entrant.timingNote;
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
        const std::span group = groupFrom(waiting, first);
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
        const std::span group = groupFrom(waiting, first);
        busyGroups = remeasure(group) ? busyGroups + 1 : 0;
        remeasured_ += group.size();
    }
}

bool Finals::remeasure(std::span<const std::size_t> places) {
    Places clean = ranked(results_.size());
    std::erase_if(clean, [&](std::size_t place) { return results_[place].disturbed || contains(places, place); });
    bool disturbed = false;
    for (std::size_t first = 0; first < places.size() && !context_.isOutOfTime(); first += mostFinalists) {
        std::vector<Entrant> group =
            listOf(groupFrom(places, first), [&](std::size_t place) { return entrantAt(place); });
        if (!clean.empty()) {
            group.emplace_back(entrantAt(clean.front())).isAnchor = true;
        }
        measureRounds(group, firstNumbers(group.size()), 0, 1, false);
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
    if (places.empty()) {
        return std::nullopt;
    }
    if (!context_.faultInGraph) {
        return places.front();
    }
    const auto update = [this](std::size_t place, const std::function<void(FullResult&)>& change) {
        FullResult result = context_.writer.find(context_.experiment, results_[place].configuration).value();
        change(result);
        context_.writer.save(context_.experiment, result);
        results_[place] = result;
    };
    // A configuration is blamed only once another has shown that the graph can be right.
    std::vector<std::pair<std::size_t, std::string>> faults;
    for (const std::size_t place : places) {
        if (!rightInGraph_.contains(place)) {
            context_.beforeMeasuring();
            if (const std::optional<std::string> fault = context_.faultInGraph(results_[place].configuration)) {
                faults.emplace_back(place, *fault);
                update(place, [](FullResult& result) { result.graphChecked = false; });
                continue;
            }
        }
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
    context_.faultInGraph = {}; // The fault lies elsewhere, so the graph cannot judge this kernel.
    return places.front();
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
        return contains(latestFinal_, leader);
    }
    // An earlier sweep's final stands, unless this one has brought a rival.
    return !lacksBaseline() && entrantAt(leader).result.finalist &&
           std::ranges::none_of(finalists(),
                                [this](std::size_t place) { return measured_.contains(results_[place].id); });
}

/// Measures them in turns, so that a drift in the device's speed falls on all alike. Their earlier samples go, since
/// those chose them and so were lucky.
void Finals::holdFinal() {
    latestFinal_ = finalists();
    std::vector<Entrant> all = listOf(latestFinal_, [this](std::size_t place) { return entrantAt(place); });
    if (context_.task.baseline) {
        Entrant& baseline = all.emplace_back(Entrant{context_.candidates.describeBaseline()});
        baseline.stored = baseline.result;
    }
    Places entrants = firstNumbers(all.size());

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
        const std::size_t count = std::min(context_.queue.width(), left);
        measureRounds(all, entrants, round, count, true);
        round += count;
        // A naive reference that is also the baseline is not worth waiting for again.
        std::erase_if(entrants,
                      [&](std::size_t i) { return all[i].isBaseline && all[i].result.timing.median > slowBaseline; });
    }
    for (Entrant& entrant : all) {
        entrant.result.finalist = true;
        save(entrant);
    }
}

/// The fastest, and those that more rounds could yet put ahead of it or tell apart from it.
Finals::Places Finals::undecidedAmong(const std::vector<Entrant>& entrants) const {
    const std::string& objective = context_.experiment.search.goal.objectives.front().column;
    Places open = firstNumbers(objective == timeColumn || objective.ends_with("_per_s") ? entrants.size() : 0);
    std::erase_if(open, [&](std::size_t i) {
        return entrants[i].isBaseline || !entrants[i].result.ok() || entrants[i].result.samples.empty();
    });
    if (open.empty()) {
        return open;
    }
    const std::size_t fastest =
        std::ranges::min(open, {}, [&](std::size_t i) { return entrants[i].result.timing.median; });
    std::erase_if(open, [&](std::size_t i) {
        const SpeedUp gap = SpeedUp::of(entrants[i].result.repeatedTime(), entrants[fastest].result.repeatedTime());
        return i != fastest && (gap.isClear() || gap.high / gap.low < narrowInterval);
    });
    return open;
}

void Finals::measureRounds(std::vector<Entrant>& entrants, Places chosen, std::size_t first, std::size_t count,
                           bool inFinal) {
    context_.beforeMeasuring();
    std::erase_if(chosen, [&](std::size_t i) { return !entrants[i].result.ok(); });
    const std::size_t tickets = count * chosen.size();
    for (std::size_t ticket = 0; ticket < tickets; ++ticket) {
        const Entrant& entrant = entrants[chosen[ticket % chosen.size()]];
        MeasureRequest request = context_.candidates.requestFor(entrant);
        request.ticket = ticket;
        request.final = true;
        request.round = first + ticket / chosen.size();
        request.otherCaches = inFinal && request.round == 0 && !entrant.isBaseline;
        request.count = entrant.result.samples.empty() && !entrant.isBaseline;
        request.suspect = entrant.isSuspect;
        context_.queue.submit(std::move(request));
    }
    for (std::size_t received = 0; received < tickets; ++received) {
        MeasureQueue::Done done = context_.queue.next();
        if (done.measurement.check) {
            context_.writer.noteCheck(context_.experiment, *done.measurement.check);
        }
        take(entrants[chosen[done.ticket % chosen.size()]], first + done.ticket / chosen.size(),
             std::move(done.measurement));
    }
    updateResults(entrants);
}

void Finals::take(Entrant& entrant, std::size_t round, Measurement measurement) {
    if (!entrant.result.ok() || measurement.isPassingFailure()) {
        return;
    }
    if (measurement.status != Status::Ok) { // It is stored at once, so that it cannot win even if the sweep is stopped.
        context_.candidates.add(entrant, measurement, context_.experiment.device);
        entrant.turns = {};
        save(entrant);
        return;
    }
    // These two hold even if this round's samples are dropped.
    entrant.stored.metrics.insert(measurement.metrics.begin(), measurement.metrics.end());
    if (!entrant.stored.otherCacheTime) {
        entrant.stored.otherCacheTime = measurement.otherCacheTime;
    }
    entrant.timingNote = measurement.timingNote;
    entrant.turns.byRound[round] = std::move(measurement);
}

void Finals::updateResults(std::vector<Entrant>& entrants) const {
    std::vector<Turns> turns = listOf(entrants, &Entrant::turns);
    const std::vector<std::vector<Measurement>> counted = levelled(std::move(turns));
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        if (!entrants[i].result.ok()) {
            continue;
        }
        entrants[i].result = entrants[i].stored;
        if (!counted[i].empty()) {
            dropSamples(entrants[i].result);
        }
        for (const Measurement& measurement : counted[i]) {
            context_.candidates.add(entrants[i], measurement, context_.experiment.device);
        }
    }
}

} // namespace tutti

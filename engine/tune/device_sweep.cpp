#include "tune/device_sweep.h"

#include "core/text.h"
#include "space/survey.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unordered_map>

namespace tutti {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr double finalistMargin = 0.25; // Worse than the best by more than this is not noise.
constexpr int finalRounds = 3;
constexpr int mostFinals = 5;
constexpr double searchShare = 0.9; // Of a time limit. The rest is for the finals.

} // namespace

DeviceSweep::DeviceSweep(const TuningTask& task, const SweepOptions& options, Services services, SweepObserver observer)
    : task_(task), options_(options), services_(services), observer_(std::move(observer)),
      experiment_{.project = task.project,
                  .kernel = task.name,
                  .device = services.measurer.device(),
                  .size = task.size,
                  .parameters = task.space.parameters(),
                  .flops = task.flops,
                  .bytes = task.bytes} {}

void DeviceSweep::run(std::optional<Nanoseconds> timeLimit) {
    timeLimit_ = timeLimit;
    running_.restart();
    profiling::Action action = services_.measurer.events().action(
        profiling::Operation::Annotation, trimmed("tune " + task_.name + ' ' + toText(task_.size)));
    action.enter(profiling::Executing);
    const Enumerator enumerator(task_.space, services_.control.stopToken());
    std::ranges::for_each(task_.warnings, observer_.warning);
    std::ranges::for_each(enumerator.warnings(), observer_.warning);
    const std::optional<std::size_t> limited = budgetFor(enumerator);
    auto [table, whole] = makeSearchTable(
        enumerator, {limited, services_.guidance.isExhaustive(), options_.seed, task_.defaultConfiguration()});
    if (table.size() == 0) {
        throw Error::badInput(
            whole.exact
                ? fmt::format("no configuration is valid on {}: {}", experiment_.device.id, whyEmpty(enumerator))
                : "it is too large to list, and sampling found no valid configuration; narrow its ranges",
            {task_.space.file()});
    }
    for (const Limit& limit : table.isOpen() ? std::span<const Limit>() : task_.goal.limits) {
        const std::size_t parameter = std::ranges::find(table.parameters(), limit.column) - table.parameters().begin();
        if (parameter < table.parameters().size() &&
            std::ranges::none_of(table.values(parameter), [&](const Value& value) { return limit.allows(value); })) {
            throw Error::badInput(fmt::format("no valid configuration keeps the limit {}", limit.text()),
                                  {task_.space.file()});
        }
    }
    const std::size_t budget = limited.value_or(table.size());
    std::vector<Row> start;
    if (const std::optional<Row> defaultRow = findDefault(table)) {
        start.push_back(*defaultRow);
        experiment_.defaultConfiguration = table.configuration(*defaultRow);
    }

    Bench bench(task_, services_.measurer, services_.pool, services_.control);
    experiment_.conditions = bench.conditions();
    experiment_.search = {options_.strategy, budget, options_.seed, whole, {}, task_.goal};
    services_.writer.begin(experiment_);

    if (!task_.metrics.empty()) { // A formula may have been edited.
        services_.writer.reviseMetrics(experiment_,
                                       [this](Result& result) { task_.deriveMetrics(experiment_, result); });
    }
    const std::vector<Prior> priors = services_.guidance.priorsFor(experiment_, table, services_.writer);
    outcome_.priors = priors.size();
    Search chooser(services_.guidance.strategy(),
                   {&table, options_.seed, budget, start, timeLimit_.has_value(), priors});
    progress_.total = chooser.total();
    search(bench, table, chooser, action);
    notePath(chooser.path());

    // A final can move its finalists' times, so that another result comes first and needs confirming in its turn.
    for (int held = 0; held < mostFinals && !hasUsed(1); ++held) {
        const std::vector<std::size_t> chosen = finalists();
        if (chosen.empty() || (results_[chosen.front()].finalist && (held > 0 || outcome_.measured == 0))) {
            break;
        }
        report(SweepPhase::Confirming);
        confirm(bench, chosen);
    }
    action.enter(profiling::Completed);
    report(SweepPhase::Finished);
}

DeviceOutcome DeviceSweep::outcome() const {
    DeviceOutcome outcome = outcome_;
    outcome.summary = Summary::of(experiment_, results_);
    return outcome;
}

/// Nothing for the whole space.
std::optional<std::size_t> DeviceSweep::budgetFor(const Enumerator& enumerator) const {
    constexpr std::size_t mostInLimitedTime = 25'000;
    if (options_.budget) {
        return options_.budget;
    }
    if (services_.guidance.isExhaustive()) {
        return timeLimit_ ? std::optional(40 * mostInLimitedTime) : std::nullopt;
    }
    const std::size_t budget = task_.budget > 0 ? task_.budget : mostInLimitedTime;
    return task_.budgetFraction > 0
               ? std::clamp<Count>(std::ceil(enumerator.tally().valid * task_.budgetFraction), 1, budget)
               : budget;
}

std::optional<Row> DeviceSweep::findDefault(ConfigurationTable& table) const {
    const std::optional<Configuration> configuration = task_.defaultConfiguration();
    if (!configuration) {
        return std::nullopt;
    }
    for (std::size_t i = 0; i < table.parameters().size(); ++i) {
        if (findValue(task_.defaults, table.parameters()[i]) == nullptr && table.values(i).size() > 1) {
            observer_.warning({task_.defaultsAt, fmt::format("the default gives no value for '{}', so it takes {}",
                                                             table.parameters()[i], toText((*configuration)[i]))});
        }
    }
    const std::optional<Row> row = table.find(*configuration);
    if (!row) {
        observer_.warning(
            {task_.defaultsAt, fmt::format("the default is not a valid configuration on {}, so there will "
                                           "be no speed-up to show",
                                           experiment_.device.id)});
    }
    return row;
}

void DeviceSweep::search(Bench& bench, const ConfigurationTable& table, Search& search, profiling::Action& action) {
    // Enough for the compile jobs to stay busy while one slow compilation holds up the head of the queue.
    const std::size_t lookahead = std::max<std::size_t>(16, 8 * services_.pool.jobs());
    std::deque<Candidate> queue;
    while (!search.pending().empty()) {
        if (services_.control.paused()) {
            action.enter(profiling::Suspended);
            services_.control.checkpoint();
            action.enter(profiling::Executing);
        }
        throwIfStopped(services_.control.stopToken());
        while (queue.size() < std::min(lookahead, search.pending().size())) {
            queue.push_back(lookUpOrCompile(bench, table.configuration(search.pending()[queue.size()])));
        }
        Candidate& next = queue.front();
        if (!next.reused && outcome_.measured > 0 && hasUsed(searchShare)) {
            outcome_.outOfTime = true;
            progress_.total = progress_.done;
            services_.pool.abandon(experiment_.device.id);
            return;
        }
        if (!next.reused) {
            services_.measurer.prepare();
        }
        const Stopwatch stopwatch;
        if (!next.reused) {
            bench.measure(next);
            task_.deriveMetrics(experiment_, next.result);
            services_.writer.save(experiment_, next.result);
        }
        search.tell(costsToTell(next.result));
        record(next, stopwatch.elapsed());
        queue.pop_front();
    }
}

DeviceSweep::Candidate DeviceSweep::lookUpOrCompile(Bench& bench, const Configuration& configuration) {
    Candidate candidate{bench.describe(configuration)};
    if (auto stored = services_.writer.find(experiment_, configuration);
        stored && stored->variant == candidate.result.variant) {
        // With more time, it might finish. Each time-out has stored the one limit that it met.
        const bool moreTime = (stored->runLimit.count() > 0 && stored->runLimit < task_.runLimit) ||
                              (stored->compileLimit.count() > 0 && stored->compileLimit < task_.compileLimit);
        const bool lacksError = task_.recordError && stored->ok() && !stored->metrics.contains(errorColumn);
        candidate.reused = !options_.remeasure && !lacksError && (stored->ok() || !(moreTime || options_.retryFailed));
        if (candidate.reused || stored->ok()) {
            candidate.result = std::move(*stored);
        }
    }
    if (!candidate.reused) {
        bench.startCompiling(candidate);
    }
    return candidate;
}

/// As things stood after the result's first samples, so that the finals change no rerun's choices.
Costs DeviceSweep::costsToTell(const FullResult& result) const {
    Result first = result;
    first.status = result.firstTime ? Status::Ok : Status::RuntimeError;
    first.timing.median = result.firstTime.value_or(Nanoseconds());
    task_.deriveMetrics(experiment_, first);
    return costsOf(experiment_, first);
}

void DeviceSweep::notePath(const SearchPath& path) {
    constexpr std::size_t mostNoted = 20'000;
    SearchPath places;
    std::vector<std::int64_t> ids;
    std::unordered_map<Row, Row> placeOf;
    for (Row place = 0; place < std::min(path.rows.size(), mostNoted); ++place) {
        places.rows.push_back(placeOf[path.rows[place]] = place);
        ids.push_back(results_[place].id);
    }
    const auto translate = [&](std::vector<Row>& rows) {
        std::erase_if(rows, [&](Row row) { return !placeOf.contains(row); }); // The budget ended before them.
        std::ranges::for_each(rows, [&](Row& row) { row = placeOf[row]; });
    };
    for (SimplexMove move : path.moves) {
        translate(move.from);
        translate(move.to);
        if (move.spent < ids.size()) {
            places.moves.push_back(std::move(move));
        }
    }
    services_.writer.notePath(experiment_, places, ids);
}

void DeviceSweep::record(const Candidate& candidate, Nanoseconds took) {
    const FullResult& result = candidate.result;
    results_.push_back(result);
    ++(candidate.reused ? outcome_.reused : outcome_.measured);
    if (Goal::isWithinLimits(costsOf(experiment_, result).front())) {
        progress_.best = std::min(progress_.best.value_or(Nanoseconds::max()), result.timing.median);
    } else if (!result.ok() && progress_.failed++ == 0) {
        outcome_.firstFailure =
            fmt::format("{} ({}):\n{}", toText(withNames(experiment_.parameters, result.configuration)),
                        labelOf(result.status), result.log);
    }
    ++progress_.done;
    measuring_ += took;
    if (outcome_.measured >= 3) {
        progress_.timeLeft = fromSeconds(toSeconds(measuring_) / static_cast<double>(outcome_.measured) *
                                         static_cast<double>(progress_.total - progress_.done));
        if (timeLimit_) {
            progress_.timeLeft = std::clamp(*timeLimit_ - running_.elapsed(), Nanoseconds(), *progress_.timeLeft);
        }
    }
    report(SweepPhase::Searching);
}

/// Indices of the results that could win, best first, and then of the default.
std::vector<std::size_t> DeviceSweep::finalists() const {
    std::vector<std::size_t> chosen = bestByGoal(experiment_, results_, mostFinalists);
    const auto cost = [this](std::size_t index) { return costsOf(experiment_, results_[index]).front(); };
    const double best = chosen.empty() ? 0 : cost(chosen.front());
    std::erase_if(chosen, [&](std::size_t index) { return cost(index) > best + finalistMargin * std::abs(best); });
    if (experiment_.defaultConfiguration && results_[0].ok() && std::ranges::count(chosen, 0) == 0) {
        chosen.push_back(0); // It is always measured first.
    }
    return chosen;
}

/// Measures them again in turns, so that a drift in the device's speed falls on all alike.
void DeviceSweep::confirm(Bench& bench, const std::vector<std::size_t>& finalists) {
    std::vector<Bench::Candidate> candidates;
    for (const std::size_t index : finalists) {
        const Configuration& configuration = results_[index].configuration;
        candidates.push_back(bench.describe(configuration));
        candidates.back().result = services_.writer.find(experiment_, configuration).value();
        bench.startCompiling(candidates.back());
    }
    for (int round = 0; round < finalRounds && (round == 0 || !hasUsed(1)); ++round) {
        for (Bench::Candidate& candidate : candidates) {
            if (candidate.result.ok()) {
                bench.measure(candidate);
            }
        }
    }
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        candidates[i].result.finalist = true;
        task_.deriveMetrics(experiment_, candidates[i].result);
        services_.writer.save(experiment_, candidates[i].result);
        results_[finalists[i]] = candidates[i].result;
    }
}

void DeviceSweep::report(SweepPhase phase) {
    progress_.phase = phase;
    observer_.progress(progress_);
}

} // namespace tutti

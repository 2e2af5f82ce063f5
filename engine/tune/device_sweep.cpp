#include "tune/device_sweep.h"

#include "core/text.h"
#include "device/counters/meter.h"
#include "space/survey.h"
#include "tune/stage.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr double finalistMargin = 0.25; // Worse than the best by more than this is not noise.
constexpr std::size_t finalRounds = 3;
constexpr int mostFinals = 5;
constexpr double tieMargin = 0.005;
constexpr double searchShare = 0.9; // Of a time limit. The rest is for the finals.

} // namespace

DeviceSweep::DeviceSweep(const TuningTask& task, const SweepOptions& options, Services services, SweepObserver observer)
    : task_(task), options_(options), services_(services), observer_(std::move(observer)),
      experiment_{.project = task.project,
                  .kernel = task.name,
                  .device = services.workshop.device(),
                  .size = task.size,
                  .parameters = task.space.parameters(),
                  .flops = task.flops,
                  .bytes = task.bytes} {
    if (options.stage != nullptr) {
        experiment_.device.compiler = options.stage->compiler;
    }
}

void DeviceSweep::run(std::optional<Nanoseconds> timeLimit) {
    timeLimit_ = timeLimit;
    running_.restart();
    profiling::Action action = services_.workshop.events().action(
        profiling::Operation::Annotation, trimmed("tune " + task_.name + ' ' + toText(task_.size)));
    action.enter(profiling::Executing);
    const Enumerator enumerator(task_.space, services_.control.stopToken());
    std::ranges::for_each(task_.warnings, observer_.warning);
    std::ranges::for_each(enumerator.warnings(), observer_.warning);
    const std::optional<std::size_t> limited = budgetFor(enumerator);
    auto [table, whole] = tableFor(enumerator, limited);
    const std::size_t budget = limited.value_or(table.size());
    std::vector<Row> start;
    if (const std::optional<Row> defaultRow = findDefault(table)) {
        start.push_back(*defaultRow);
        experiment_.defaultConfiguration = table.configuration(*defaultRow);
    }

    loaded_.emplace(task_, options_.stage, services_.control.stopToken());
    const Goal goal = goalWithout(services_.workshop.begin(loaded_->assignment()));
    experiment_.conditions = loaded_->conditions();
    experiment_.search = {options_.strategy, budget, options_.seed, whole, {}, goal};
    services_.writer.begin(experiment_);

    if (!task_.metrics.empty()) { // A formula may have been edited.
        services_.writer.reviseMetrics(experiment_,
                                       [this](Result& result) { task_.deriveMetrics(experiment_, result); });
    }
    const std::vector<Prior> priors = services_.guidance.priorsFor(experiment_, table, services_.writer);
    outcome_.priors = priors.size();
    Search chooser(services_.guidance.strategy(),
                   {&table, options_.seed, budget, start, timeLimit_.has_value(), priors, options_.batch});
    progress_.total = chooser.total();
    try {
        search(table, chooser, action);
    } catch (...) {
        windUp();
        throw;
    }
    windUp();
    services_.writer.notePath(experiment_, chooser.path(), [this](std::size_t place) { return results_[place].id; });

    // A final can move its finalists' times, so that another result comes first and needs confirming in its turn.
    for (int held = 0; held < mostFinals && !hasUsed(1); ++held) {
        const std::vector<std::size_t> chosen = finalists();
        if (chosen.empty() || ((held > 0 || outcome_.measured == 0) && isConfirmed(chosen.front()))) {
            break;
        }
        report(SweepPhase::Confirming);
        confirm(chosen);
    }
    loaded_.reset();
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

SearchTable DeviceSweep::tableFor(const Enumerator& enumerator, std::optional<std::size_t> budget) const {
    const auto listed = [&] {
        ConfigurationTable::Builder builder(task_.space.parameters());
        std::ranges::for_each(*task_.only, [&](const Configuration& configuration) { builder.add(configuration); });
        return SearchTable{std::move(builder).finish(), {static_cast<Count>(task_.only->size())}};
    };
    SearchTable made = task_.only ? listed()
                                  : makeSearchTable(enumerator, {budget, services_.guidance.isExhaustive(),
                                                                 options_.seed, task_.defaultConfiguration()});
    const auto& table = made.table;
    if (table.size() == 0) {
        throw Error::badInput(
            made.whole.exact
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
    return made;
}

/// Says which counters cannot be had, and takes them out of the goal.
Goal DeviceSweep::goalWithout(const MissingCounters& missing) {
    Goal goal = task_.goal;
    for (const std::string& counter : task_.counters) {
        const std::vector<std::string> columns = columnsOfCounter(counter);
        if (!missing.contains(counter)) {
            counterColumns_.push_back(columns.front());
            continue;
        }
        const auto usesIt = [&](const auto& part) { return std::ranges::count(columns, part.column) > 0; };
        const std::size_t dropped = std::erase_if(goal.objectives, usesIt) + std::erase_if(goal.limits, usesIt);
        goal.objectives.resize(std::max<std::size_t>(goal.objectives.size(), 1));
        observer_.warning(
            {{},
             fmt::format("{} is not counted on {}: {}{}", counter, experiment_.device.id, missing.at(counter),
                         dropped > 0 ? ". The goal there is the " + goal.describe() : "")});
    }
    return goal;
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

void DeviceSweep::search(const ConfigurationTable& table, Search& search, profiling::Action& action) {
    while (!search.pending().empty()) {
        if (services_.control.paused()) {
            action.enter(profiling::Suspended);
            const Stopwatch paused;
            services_.control.checkpoint();
            paused_ += outcome_.measured > 0 ? paused.elapsed() : Nanoseconds();
            action.enter(profiling::Executing);
        }
        throwIfStopped(services_.control.stopToken());
        while (untold_.size() < search.pending().size() && ordered_ < services_.workshop.lookahead()) {
            enqueue(table.configuration(search.pending()[untold_.size()]));
        }
        Candidate& next = untold_.front();
        if (next.reused) {
            count(next);
        } else if (!next.done && outcome_.measured > 0 && hasUsed(searchShare)) {
            outcome_.outOfTime = true;
            return;
        } else if (!next.done && !next.spec) {
            finish(next);
        } else if (!next.done) {
            receive(services_.workshop.next());
            continue;
        }
        watchSeats(search);
        results_.push_back(next.result);
        const Costs costs = costsToTell(next.result);
        untold_.pop_front();
        search.tell(costs);
    }
}

/// Looks it up, or orders it.
void DeviceSweep::enqueue(const Configuration& configuration) {
    Candidate& candidate = untold_.emplace_back(Candidate{loaded_->describe(configuration)});
    if (auto stored = services_.writer.find(experiment_, configuration);
        stored && stored->variant == candidate.result.variant) {
        // With more time, it might finish. Each time-out has stored the one limit that it met.
        const bool moreTime = (stored->runLimit.count() > 0 && stored->runLimit < task_.runLimit) ||
                              (stored->compileLimit.count() > 0 && stored->compileLimit < task_.compileLimit);
        const bool lacksError = task_.recordError && !stored->metrics.contains(errorColumn);
        candidate.reused = !options_.remeasure &&
                           (stored->ok() ? !lacksError && !lacksCounters(*stored) : !moreTime && !options_.retryFailed);
        if (candidate.reused || stored->ok()) {
            candidate.result = std::move(*stored);
        }
    }
    if (!candidate.reused && candidate.spec) {
        Order order = loaded_->orderFor(candidate);
        order.ticket = results_.size() + untold_.size() - 1;
        order.count = lacksCounters(candidate.result);
        services_.workshop.order(std::move(order));
        ++ordered_;
    }
}

bool DeviceSweep::lacksCounters(const Result& result) const {
    return std::ranges::any_of(counterColumns_, [&](const auto& column) { return !result.metrics.contains(column); });
}

void DeviceSweep::receive(const Workshop::Done& done) {
    --ordered_;
    Candidate& candidate = untold_.at(done.ticket - results_.size());
    loaded_->add(candidate, done.measurement, experiment_.device);
    for (const auto& [counter, reason] : done.measurement.missing) {
        observer_.warning(
            {{}, fmt::format("{} was not always counted on {}: {}", counter, experiment_.device.id, reason)});
    }
    finish(candidate);
}

void DeviceSweep::finish(Candidate& candidate) {
    task_.deriveMetrics(experiment_, candidate.result);
    services_.writer.save(experiment_, candidate.result);
    candidate.done = true;
    count(candidate);
}

/// Keeps what was measured beyond the point where the search ended.
void DeviceSweep::windUp() {
    std::ranges::for_each(services_.workshop.abandon(), [this](const Workshop::Done& done) { receive(done); });
    for (const Candidate& candidate : std::exchange(untold_, {})) {
        results_.insert(results_.end(), candidate.done ? 1 : 0, candidate.result);
    }
    progress_.total = outcome_.outOfTime ? progress_.done : progress_.total;
}

/// The strategy's choices must not depend on the number of ranks, so only the user can widen it.
void DeviceSweep::watchSeats(const Search& search) {
    constexpr std::size_t watched = 24;
    const std::size_t seats = services_.workshop.seats();
    pendingSum_ += search.pending().size();
    if (results_.size() + 1 == watched && search.total() > watched + seats && pendingSum_ < watched * seats) {
        observer_.warning({{},
                           fmt::format("the strategy has about {} in flight, too few for {} devices; "
                                       "--batch {} would keep them busy",
                                       counted(pendingSum_ / watched, "configuration"), seats, 2 * seats)});
    }
}

/// As things stood after the result's first samples, so that the finals change no rerun's choices.
Costs DeviceSweep::costsToTell(const FullResult& result) const {
    Result first = result;
    first.status = result.firstTime ? Status::Ok : Status::RuntimeError;
    first.timing.median = result.firstTime.value_or(Nanoseconds());
    task_.deriveMetrics(experiment_, first);
    return costsOf(experiment_, first);
}

void DeviceSweep::count(const Candidate& candidate) {
    const FullResult& result = candidate.result;
    ++(candidate.reused ? outcome_.reused : outcome_.measured);
    if (Goal::isWithinLimits(costsOf(experiment_, result).front())) {
        progress_.best = std::min(progress_.best.value_or(Nanoseconds::max()), result.timing.median);
    } else if (!result.ok() && progress_.failed++ == 0) {
        outcome_.firstFailure =
            fmt::format("{} ({}):\n{}", toText(withNames(experiment_.parameters, result.configuration)),
                        labelOf(result.status), result.log);
    }
    ++progress_.done;
    if (outcome_.measured <= 1) { // The first also waited for the buffers and the reference.
        sinceFirst_.restart();
        paused_ = {};
    } else if (outcome_.measured >= 3) {
        progress_.timeLeft =
            fromSeconds(toSeconds(sinceFirst_.elapsed() - paused_) / static_cast<double>(outcome_.measured - 1) *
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
    if (!results_.empty() && results_[0].configuration == experiment_.defaultConfiguration && results_[0].ok() &&
        std::ranges::count(chosen, 0) == 0) {
        chosen.push_back(0); // It is always measured first.
    }
    return chosen;
}

/// Whether it has been in a final, or leads one that has by too little to be worth another.
bool DeviceSweep::isConfirmed(std::size_t leader) const {
    const double best = costsOf(experiment_, results_[leader]).front();
    return std::ranges::any_of(results_, [&](const Result& result) {
        return result.finalist && costsOf(experiment_, result).front() <= best + tieMargin * std::abs(best);
    });
}

/// Measures them again in turns, so that a drift in the device's speed falls on all alike.
void DeviceSweep::confirm(const std::vector<std::size_t>& finalists) {
    std::vector<LoadedTask::Candidate> candidates;
    for (const std::size_t index : finalists) {
        const Configuration& configuration = results_[index].configuration;
        candidates.push_back(loaded_->describe(configuration));
        candidates.back().result = services_.writer.find(experiment_, configuration).value();
    }
    std::size_t ordered = 0;
    const auto collect = [&] {
        for (; ordered > 0; --ordered) {
            const Workshop::Done done = services_.workshop.next();
            if (candidates.at(done.ticket).result.ok()) {
                loaded_->add(candidates[done.ticket], done.measurement, experiment_.device);
            }
        }
    };
    for (std::size_t round = 0; round < finalRounds && (round == 0 || !hasUsed(1)); ++round) {
        for (std::size_t i = 0; i < candidates.size(); ++i) {
            if (candidates[i].result.ok()) {
                Order order = loaded_->orderFor(candidates[i]);
                order.ticket = i;
                order.final = true;
                order.round = round;
                services_.workshop.order(std::move(order));
                ++ordered;
            }
        }
        if ((round + 1) % services_.workshop.seats() ==
            0) { // Otherwise another device can hold the next one meanwhile.
            collect();
        }
    }
    collect();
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

#include "tune/task_sweep.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/counters/meter.h"
#include "kernel/build/staged_code.h"
#include "space/interpretation.h"
#include "space/survey.h"
#include "store/history.h"
#include "tune/explain/work.h"
#include "tune/finals.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t probeTicket = SIZE_MAX;
constexpr double searchShare = 0.9; // Of a time limit. The rest is for the finals.

void addIfValid(std::vector<Row>& rows, ConfigurationTable& table, const Space& space, const NamedValues& values) {
    const std::optional<Configuration> configuration = completed(space, values);
    if (const std::optional<Row> row = configuration ? table.find(*configuration) : std::nullopt) {
        addOnce(rows, *row);
    }
}

} // namespace

TaskSweep::TaskSweep(const TuningTask& task, const SweepOptions& options, Context context, SweepObserver observer)
    : task_(task), options_(options), context_(context), observer_(std::move(observer)),
      experiment_{.project = task.project,
                  .kernel = task.name,
                  .device = context.queue.device(),
                  .size = task.size,
                  .parameters = task.space.parameters(),
                  .flops = task.flops,
                  .bytes = task.bytes} {
    if (options.stage != nullptr) {
        experiment_.device.compiler = options.stage->compiler;
    }
}

void TaskSweep::run(std::optional<Nanoseconds> timeLimit) {
    timeLimit_ = timeLimit;
    running_.restart();
    profiling::Action action = context_.queue.events().action(profiling::Operation::Annotation,
                                                              trimmed("tune " + task_.name + ' ' + toText(task_.size)));
    action.enter(profiling::Executing);
    const Enumerator enumerator(task_.space, context_.control.stopToken());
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
    for (const NamedValues& values : task_.tryFirst) {
        addIfValid(start, table, task_.space, values);
    }

    candidates_.emplace(task_, options_.stage, context_.control.stopToken());
    const TaskFacts facts = candidates_->begin(context_.queue);
    const Goal goal = goalWithout(facts.missing);
    experiment_.device.compiler = facts.compiler.value_or(experiment_.device.compiler);
    experiment_.conditions = candidates_->conditions();
    experiment_.search = {options_.strategy, budget, options_.seed, whole, {}, goal, options_.settings};
    context_.writer.begin(experiment_);

    noteComparisons();
    // Without the earlier winner, a search's bad luck could pass for the effect of an edit.
    if (experiment_.earlier && options_.strategy == "auto" && options_.ownPriors != OwnPriors::None) {
        addIfValid(start, table, task_.space, experiment_.earlier->winner);
    }
    reviseStoredResults();
    const std::vector<Prior> priors = context_.guidance.priorsFor(experiment_, table, context_.writer);
    outcome_.priors = priors.size();
    const bool wantsSeveral = timeLimit_ || !context_.queue.roomToBuildAhead();
    Search chooser(context_.guidance.strategy(),
                   {&table, options_.seed, budget, start, timeLimit_.has_value(), priors, batch(), wantsSeveral});
    progress_.total = chooser.total();
    try {
        search(table, chooser, action);
    } catch (...) {
        windUp();
        throw;
    }
    windUp();
    context_.writer.notePath(experiment_, chooser.path(), [this](std::size_t place) { return results_[place].id; });

    std::ranges::for_each(idle_.warnings(table), observer_.warning);
    holdFinals();
    candidates_.reset();
    action.enter(profiling::Completed);
    report(SweepPhase::Finished);
}

DeviceOutcome TaskSweep::outcome() const {
    DeviceOutcome outcome = outcome_;
    const std::vector<Result> stored = storedResults();
    outcome.summary = Summary::of(experiment_, stored);
    outcome.summary.counts = {};
    for (const Result& asked : results_) { // A final may have found one of them wrong.
        const auto now = std::ranges::lower_bound(stored, asked.id, {}, &Result::id);
        outcome.summary.counts.add(now != stored.end() && now->id == asked.id ? now->status : asked.status);
    }
    return outcome;
}

std::vector<Result> TaskSweep::storedResults() const {
    std::vector<Result> stored = context_.writer.results(experiment_);
    std::set<std::int64_t> asked;
    std::ranges::transform(results_, std::inserter(asked, asked.end()), &Result::id);
    std::erase_if(stored, [&](const Result& result) {
        return !asked.contains(result.id) && result.passedOver != PassedOver::OutsideSpace &&
               !isValid(task_.space, result.configuration);
    });
    return stored;
}

void TaskSweep::noteComparisons() {
    const std::vector<StoredSource> sources = sourcesToStore(task_);
    context_.writer.noteSources(experiment_, sources);
    context_.writer.noteEarlierRun(experiment_, earlierRunFor(ResultReader(options_.database), experiment_));
    const Stopwatch measuring;
    limits_.begin(sources);
    if (timeLimit_) { // Measuring a device is done once, and is no part of this search.
        *timeLimit_ += measuring.elapsed();
    }
}

/// The space, or a metric's formula, may have been edited.
void TaskSweep::reviseStoredResults() {
    const SpaceTest inSpace = options_.spaces ? options_.spaces(experiment_) : SpaceTest();
    context_.writer.revise(experiment_, [&](Result& result) {
        task_.deriveMetrics(experiment_, result);
        if (result.passedOver != PassedOver::Unchecked) {
            const bool inside = inSpace ? inSpace(result.configuration) : isValid(task_.space, result.configuration);
            result.passedOver = inside ? PassedOver::No : PassedOver::OutsideSpace;
        }
    });
}

/// Nothing for the whole space.
std::optional<std::size_t> TaskSweep::budgetFor(const Enumerator& enumerator) const {
    constexpr std::size_t mostInLimitedTime = 25'000;
    if (options_.budget) {
        return options_.budget;
    }
    if (context_.guidance.isExhaustive()) {
        return timeLimit_ ? std::optional(40 * mostInLimitedTime) : std::nullopt;
    }
    const std::size_t budget = task_.budget > 0 ? task_.budget : mostInLimitedTime;
    return task_.budgetFraction > 0
               ? std::clamp<Count>(std::ceil(enumerator.tally().valid * task_.budgetFraction), 1, budget)
               : budget;
}

SearchTable TaskSweep::tableFor(const Enumerator& enumerator, std::optional<std::size_t> budget) const {
    const auto listed = [&] {
        ConfigurationTable::Builder builder(task_.space.parameters());
        std::ranges::for_each(*task_.only, [&](const Configuration& configuration) { builder.add(configuration); });
        return SearchTable{std::move(builder).finish(), {static_cast<Count>(task_.only->size())}};
    };
    SearchTable made = task_.only ? listed()
                                  : makeSearchTable(enumerator, {budget, context_.guidance.isExhaustive(),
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

/// Against the clock, a GPU's search gains more from busy compilers than it loses by choosing with less knowledge.
/// Such a search is not repeatable anyway, so it may depend on the machine.
std::size_t TaskSweep::batch() const {
    constexpr std::size_t widest = 32;
    const std::size_t busy = std::min(context_.queue.lookahead() / 4, widest); // Two for each compile job.
    const bool races = timeLimit_ && experiment_.device.type == DeviceType::Gpu && options_.stage == nullptr;
    return options_.batch == 0 && races && busy > 4 ? busy : options_.batch;
}

/// Says which counters cannot be had, and takes them out of the goal.
Goal TaskSweep::goalWithout(const MissingCounters& missing) {
    Goal goal = task_.goal;
    for (const std::string& counter : task_.counters) {
        const std::vector<std::string> columns = columnsOfCounter(counter);
        if (!missing.contains(counter)) {
            counterColumns_.push_back(columns.front());
            continue;
        }
        const auto usesIt = [&](const auto& part) { return contains(columns, part.column); };
        const std::size_t dropped = std::erase_if(goal.objectives, usesIt) + std::erase_if(goal.limits, usesIt);
        goal.objectives.resize(std::max<std::size_t>(goal.objectives.size(), 1));
        observer_.warning(
            {{},
             fmt::format("{} is not counted on {}: {}{}", counter, experiment_.device.id, missing.at(counter),
                         dropped > 0 ? ". The goal there is the " + goal.describe() : "")});
    }
    return goal;
}

std::optional<Row> TaskSweep::findDefault(ConfigurationTable& table) const {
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

void TaskSweep::search(const ConfigurationTable& table, Search& search, profiling::Action& action) {
    while (!search.pending().empty()) {
        if (context_.control.paused()) {
            action.enter(profiling::Suspended);
            const Stopwatch paused;
            context_.control.checkpoint();
            paused_ += paused.elapsed();
            action.enter(profiling::Executing);
        }
        throwIfStopped(context_.control.stopToken());
        while (untold_.size() < search.pending().size() && hasRoomInQueue()) {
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
            if (drift_.isDue(running_.elapsed())) {
                submitProbe();
            }
            buildRunnersUp(table, search);
            receive(context_.queue.next());
            continue;
        }
        watchWidth(search);
        results_.push_back(next.result);
        const Costs costs = costsToTell(next.result);
        untold_.pop_front();
        search.tell(costs);
    }
    if (drift_.hasUnwatchedResults() && !hasUsed(searchShare)) {
        submitProbe();
    }
    while (probing_) {
        receive(context_.queue.next());
    }
}

/// With several devices, one probe could not speak for all, and each round of a final shows a slow one anyway.
void TaskSweep::submitProbe() {
    if (probing_ || context_.queue.width() > 1) {
        return;
    }
    MeasureRequest request = candidates_->requestFor(candidates_->describe(drift_.probe()));
    request.ticket = probeTicket;
    request.final = request.probe = true;
    context_.queue.submit(std::move(request));
    probing_.emplace();
}

void TaskSweep::takeProbe(const Measurement& measurement) {
    const Nanoseconds took = std::exchange(probing_, {}).value().elapsed();
    if (measurement.status == Status::Ok) {
        drift_.noteProbe(Timing::of(measurement.samples).median, took, running_.elapsed());
    } else if (!measurement.isPassingFailure()) { // It fails now and then, so it can neither win nor serve.
        Candidates::Candidate probe = candidates_->describe(drift_.probe());
        probe.result = context_.writer.find(experiment_, drift_.probe()).value();
        candidates_->add(probe, measurement, experiment_.device);
        context_.writer.save(experiment_, probe.result);
        markDisturbed();
    }
}

void TaskSweep::markDisturbed() {
    if (const std::set<std::int64_t> ids = std::exchange(drift_, {}).disturbedResults(); !ids.empty()) {
        context_.writer.revise(experiment_,
                               [&](Result& result) { result.disturbed = result.disturbed || ids.contains(result.id); });
    }
}

bool TaskSweep::hasRoomInQueue() const {
    return submitted_ == 0 || (submitted_ < context_.queue.lookahead() && !candidates_->isFull());
}

/// Looks it up, or submits it.
void TaskSweep::enqueue(const Configuration& configuration) {
    Candidate& candidate = untold_.emplace_back(Candidate{candidates_->describe(configuration)});
    if (auto stored = context_.writer.find(experiment_, configuration);
        stored && Candidates::stillHolds(*stored, candidate, options_.folder)) {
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
        MeasureRequest request = candidates_->requestFor(candidate);
        request.ticket = results_.size() + untold_.size() - 1;
        request.count = lacksCounters(candidate.result);
        context_.queue.submit(std::move(request));
        ++submitted_;
    }
}

/// A strategy that waits for each result would leave all the compile jobs but one idle.
void TaskSweep::buildRunnersUp(const ConfigurationTable& table, const Search& search) {
    std::size_t room = options_.stage == nullptr ? context_.queue.roomToBuildAhead().value_or(0) : 0;
    for (const Row row : room > 0 ? search.runnersUp(context_.queue.lookahead() / 4) : std::vector<Row>()) {
        if (room > 0 && builtAhead_.insert(row).second) {
            const Candidates::Candidate candidate = candidates_->describe(table.configuration(row));
            if (candidate.spec && !context_.writer.find(experiment_, candidate.result.configuration)) {
                context_.queue.buildAhead(candidates_->nameFor(candidate), *candidate.spec);
                --room;
            }
        }
    }
}

bool TaskSweep::lacksCounters(const Result& result) const {
    return std::ranges::any_of(counterColumns_, [&](const auto& column) { return !result.metrics.contains(column); });
}

void TaskSweep::receive(const MeasureQueue::Done& done) {
    if (done.measurement.check) {
        context_.writer.noteCheck(experiment_, *done.measurement.check);
    }
    if (done.ticket == probeTicket) {
        takeProbe(done.measurement);
        return;
    }
    --submitted_;
    Candidate& candidate = untold_.at(done.ticket - results_.size());
    candidate.unstored = done.measurement.isPassingFailure();
    if (candidate.unstored) {
        observer_.warning({{},
                           fmt::format("a configuration failed on {} for a reason that may pass, so it is not stored "
                                       "and the next sweep tries it again: {}",
                                       experiment_.device.id, headlineOf(done.measurement.log))});
    }
    FullResult& result = candidate.result;
    if (done.measurement.disturbed && !result.samples.empty() && !result.disturbed) { // Its stored time is better.
        result.metrics.insert(done.measurement.metrics.begin(), done.measurement.metrics.end());
    } else {
        if (done.measurement.status == Status::Ok) {
            dropSamples(result);
        }
        candidates_->add(candidate, done.measurement, experiment_.device);
    }
    idle_.note(result, done.measurement.codeHash);
    for (const auto& [counter, reason] : done.measurement.missing) {
        observer_.warning(
            {{}, fmt::format("{} was not always counted on {}: {}", counter, experiment_.device.id, reason)});
    }
    finish(candidate);
}

void TaskSweep::finish(Candidate& candidate) {
    task_.deriveMetrics(experiment_, candidate.result);
    if (!candidate.unstored) {
        context_.writer.save(experiment_, candidate.result);
        measuredIds_.insert(candidate.result.id);
        drift_.noteResult(candidate.result, running_.elapsed());
    }
    candidate.done = true;
    count(candidate);
}

/// Keeps what was measured beyond the point where the search ended.
void TaskSweep::windUp() {
    std::ranges::for_each(context_.queue.abandon(), [this](const MeasureQueue::Done& done) { receive(done); });
    for (const Candidate& candidate : std::exchange(untold_, {})) {
        if (candidate.done) {
            results_.push_back(candidate.result);
        }
    }
    markDisturbed();
    if (outcome_.outOfTime) {
        progress_.total = progress_.done;
    }
}

/// The strategy's choices must not depend on the number of ranks, so only the user can widen it.
void TaskSweep::watchWidth(const Search& search) {
    constexpr std::size_t watched = 24;
    const std::size_t width = context_.queue.width();
    pendingSum_ += search.pending().size();
    if (results_.size() + 1 == watched && search.total() > watched + width && pendingSum_ < watched * width) {
        observer_.warning({{},
                           fmt::format("the strategy has about {} in flight, too few for {} devices; "
                                       "--batch {} would keep them busy",
                                       counted(pendingSum_ / watched, "configuration"), width, 2 * width)});
    }
}

/// As things stood after the result's first samples, so that the finals change no rerun's choices.
Costs TaskSweep::costsToTell(const FullResult& result) const {
    Result first = result;
    first.status = result.firstTime ? Status::Ok : Status::RuntimeError;
    first.timing.median = result.firstTime.value_or(Nanoseconds());
    task_.deriveMetrics(experiment_, first);
    return costsOf(experiment_, first);
}

void TaskSweep::count(const Candidate& candidate) {
    const FullResult& result = candidate.result;
    if (candidate.reused) {
        ++outcome_.reused;
    } else {
        ++outcome_.measured;
    }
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

void TaskSweep::holdFinals() {
    std::vector<Result> results = storedResults();
    if (options_.stage != nullptr) {
        std::erase_if(results, [this](const Result& result) {
            const std::optional<KernelSpec> spec = task_.variantIfAny(result.configuration);
            return !spec || !options_.stage->has(*spec);
        });
    }
    if (const std::vector<std::size_t> leader = bestByGoal(experiment_, results, 1);
        !leader.empty() && outcome_.measured > 0) {
        limits_.remeasureIfBeaten(results[leader.front()]);
    }
    Finals::Context forFinals{task_,
                              *candidates_,
                              context_.queue,
                              context_.writer,
                              experiment_,
                              options_.folder,
                              running_.elapsed(),
                              [this] { return hasUsed(1); },
                              [this] { report(SweepPhase::Confirming); }};
    if (options_.faultInGraph) {
        forFinals.faultInGraph = [this](const Configuration& one) { return options_.faultInGraph(experiment_, one); };
    }
    Finals finals(std::move(forFinals), std::move(results), measuredIds_);
    finals.run();
    outcome_.remeasured = finals.remeasured();
    if (const std::optional<Result> best = outcome().summary.best) {
        progress_.best = best->timing.median;
        if (const std::string note = finals.timingNoteOf(best->id); !note.empty()) {
            observer_.warning({{}, "about the winner: " + note});
        }
        if (outcome_.measured > 0 && !timeLimit_) {
            limits_.countWork(*candidates_, *best);
        }
    }
}

void TaskSweep::report(SweepPhase phase) {
    progress_.phase = phase;
    observer_.progress(progress_);
}

} // namespace tutti

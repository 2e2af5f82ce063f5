#include "tune/device_sweep.h"

#include "core/text.h"
#include "space/enumerate.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostFinalists = 5;
constexpr double finalistMargin = 1.25; // Slower than the best by more than this is not noise.
constexpr int finalRounds = 3;
constexpr int mostFinals = 5;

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

void DeviceSweep::run() {
    const ConfigurationTable table = listSpace();
    const std::optional<Row> defaultRow = findDefault(table);
    const std::size_t budget =
        options_.budget.value_or(options_.strategy == "exhaustive" ? table.size() : task_.budget);
    begin(table, defaultRow, budget);

    Search chooser(findStrategy(options_.strategy),
                   {&table, options_.seed, budget, defaultRow ? std::vector{*defaultRow} : std::vector<Row>()});
    progress_.total = chooser.total();
    search(table, chooser);

    // A final can move its finalists' times, so that another result comes first and needs confirming in its turn.
    for (int held = 0; held < mostFinals; ++held) {
        const std::vector<std::size_t> chosen = finalists();
        if (chosen.empty() || (results_[chosen.front()].finalist && (held > 0 || outcome_.measured == 0))) {
            break;
        }
        report(SweepPhase::Confirming);
        confirm(chosen);
    }
    report(SweepPhase::Finished);
}

DeviceOutcome DeviceSweep::outcome() const {
    DeviceOutcome outcome = outcome_;
    outcome.summary = Summary::of(experiment_, results_);
    return outcome;
}

ConfigurationTable DeviceSweep::listSpace() const {
    const Space& space = task_.space;
    ConfigurationTable::Builder builder(space.parameters());
    const Enumeration listed = enumerate(
        space,
        [&](const Configuration& configuration) {
            if (builder.size() == ConfigurationTable::maxRows) {
                throw Error::badInput(fmt::format("it has more than the {} valid configurations that can be searched; "
                                                  "narrow a range, or pin a parameter with --set",
                                                  withThousands(ConfigurationTable::maxRows)),
                                      {space.file()});
            }
            builder.add(configuration);
        },
        services_.control.stopToken());
    std::ranges::for_each(listed.warnings, observer_.warning);
    if (listed.valid == 0) {
        throw Error::badInput(
            fmt::format("no configuration is valid on {}: {}", experiment_.device.id, listed.whyEmpty()),
            {space.file()});
    }
    return std::move(builder).finish();
}

std::optional<Row> DeviceSweep::findDefault(const ConfigurationTable& table) const {
    if (task_.defaults.empty()) {
        return std::nullopt;
    }
    Configuration configuration;
    for (std::size_t i = 0; i < table.parameters().size(); ++i) {
        const Value* given = findValue(task_.defaults, table.parameters()[i]);
        if (given == nullptr && table.values(i).size() > 1) {
            throw Error::badInput(fmt::format("the default gives no value for '{}'", table.parameters()[i]),
                                  task_.defaultsAt);
        }
        configuration.push_back(given != nullptr ? *given : table.values(i).front());
    }
    const std::optional<Row> row = table.find(configuration);
    if (!row) {
        observer_.warning(
            {task_.defaultsAt, fmt::format("the default is not a valid configuration on {}, so there will "
                                           "be no speed-up to show",
                                           experiment_.device.id)});
    }
    return row;
}

void DeviceSweep::begin(const ConfigurationTable& table, std::optional<Row> defaultRow, std::size_t budget) {
    Measurer::Setup setup{.arguments = task_.kernel.spec.arguments, .samples = task_.samples, .limit = task_.runLimit};
    if (task_.reference) {
        reference_ = task_.referenceVariant(table.configuration(defaultRow.value_or(0)));
        setup.reference = [this] { return buildReference(); };
        setup.referenceFile = options_.folder / reference_->file;
    }
    services_.measurer.configure(std::move(setup));

    if (defaultRow) {
        experiment_.defaultConfiguration = table.configuration(*defaultRow);
    }
    experiment_.conditions = task_.conditions(reference_);
    experiment_.search = {options_.strategy, budget, options_.seed, table.size()};
    services_.writer.begin(experiment_);
}

void DeviceSweep::search(const ConfigurationTable& table, Search& search) {
    // Enough for the compile jobs to stay busy while one slow compilation holds up the head of the queue.
    const std::size_t lookahead = std::max<std::size_t>(16, 8 * services_.pool.jobs());
    std::deque<Candidate> queue;
    while (!search.pending().empty()) {
        services_.control.checkpoint();
        while (queue.size() < std::min(lookahead, search.pending().size())) {
            queue.push_back(lookUpOrCompile(table.configuration(search.pending()[queue.size()])));
        }
        Candidate& next = queue.front();
        if (!next.reused) {
            services_.measurer.prepare();
        }
        const Stopwatch stopwatch;
        if (!next.reused) {
            measureAndSave(next);
        }
        search.tell(next.result.firstTime ? toSeconds(*next.result.firstTime) : failedCost);
        record(next, stopwatch.elapsed());
        queue.pop_front();
    }
}

DeviceSweep::Candidate DeviceSweep::lookUpOrCompile(const Configuration& configuration) {
    Candidate candidate;
    FullResult& result = candidate.result;
    result.configuration = configuration;
    std::optional<KernelSpec> spec;
    try {
        spec = task_.variant(configuration);
        candidate.launch = spec->launch;
        result.launch = usesGrid(spec->language) ? spec->launch.describe() : "";
    } catch (const Error& error) {
        result.status = Status::RuntimeError;
        result.log = std::string("It has no valid launch: ") + error.what();
    }
    if (auto stored = services_.writer.find(experiment_, configuration); stored && stored->launch == result.launch) {
        // With more time, it might finish. Each time-out has stored the one limit that it met.
        const bool retry = (stored->runLimit.count() > 0 && stored->runLimit < task_.runLimit) ||
                           (stored->compileLimit.count() > 0 && stored->compileLimit < task_.compileLimit);
        if (!retry) {
            return {std::move(*stored), true};
        }
    }
    if (spec) {
        if (reference_ && !compiledReference_.valid()) {
            compiledReference_ = compile(*task_.reference, *reference_);
        }
        candidate.compiled = compile(task_.kernel, std::move(*spec));
    }
    return candidate;
}

std::shared_future<Compiled> DeviceSweep::compile(const KernelSource& source, KernelSpec spec) {
    return services_.pool.submit({experiment_.device, std::move(spec), source.files, task_.compileLimit});
}

Variant DeviceSweep::buildReference() {
    if (!compiledReference_.valid()) {
        compiledReference_ = compile(*task_.reference, *reference_);
    }
    const Compiled& compiled = await(compiledReference_, services_.control.stopToken());
    if (!compiled.binary) {
        throw Error::badInput("the reference does not compile:\n" + compiled.log, {options_.folder / reference_->file});
    }
    return {*compiled.binary, reference_->launch};
}

Measurement DeviceSweep::measure(const Candidate& candidate) {
    const Compiled& compiled = await(candidate.compiled, services_.control.stopToken());
    if (!compiled.binary) {
        return {compiled.timedOut ? Status::Timeout : Status::CompileError, compiled.log};
    }
    services_.control.checkpoint();
    Measurement measurement = services_.measurer.measure({*compiled.binary, candidate.launch});
    if (compiled.binary->sourceOptions) { // The driver has just read the headers again.
        task_.kernel.files->checkUnchanged();
    }
    if (!compiled.log.empty()) {
        measurement.log = trimmed(measurement.log + "\n\nThe compiler said:\n" + compiled.log);
    }
    return measurement;
}

void DeviceSweep::measureAndSave(Candidate& candidate) {
    FullResult& result = candidate.result;
    if (candidate.compiled.valid()) {
        Measurement measurement = measure(candidate);
        result.status = measurement.status;
        result.log = std::move(measurement.log);
        if (result.ok()) {
            result.samples = std::move(measurement.samples);
            result.firstTime = Timing::of(result.samples).median;
        }
        noteLimit(candidate);
    }
    services_.writer.save(experiment_, result);
}

void DeviceSweep::noteLimit(Candidate& candidate) const {
    if (candidate.result.status != Status::Timeout) {
        return;
    }
    if (candidate.compiled.get().timedOut) {
        candidate.result.compileLimit = task_.compileLimit;
    } else {
        candidate.result.runLimit = task_.runLimit;
    }
}

void DeviceSweep::record(const Candidate& candidate, Nanoseconds took) {
    const FullResult& result = candidate.result;
    results_.push_back(result);
    ++(candidate.reused ? outcome_.reused : outcome_.measured);
    if (result.ok()) {
        progress_.best = std::min(progress_.best.value_or(Nanoseconds::max()), result.timing.median);
    } else if (progress_.failed++ == 0) {
        outcome_.firstFailure =
            fmt::format("{} ({}):\n{}", toText(withNames(experiment_.parameters, result.configuration)),
                        labelOf(result.status), result.log);
    }
    ++progress_.done;
    measuring_ += took;
    if (outcome_.measured >= 3) {
        progress_.timeLeft = fromSeconds(toSeconds(measuring_) / static_cast<double>(outcome_.measured) *
                                         static_cast<double>(progress_.total - progress_.done));
    }
    report(SweepPhase::Searching);
}

/// Indices of the results that could be the best, fastest first, and then of the default.
std::vector<std::size_t> DeviceSweep::finalists() const {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < results_.size(); ++i) {
        if (results_[i].ok()) {
            chosen.push_back(i);
        }
    }
    const auto time = [this](std::size_t index) { return results_[index].timing.median; };
    std::ranges::stable_sort(chosen, {}, time);
    std::size_t count = 0;
    while (count < std::min(chosen.size(), mostFinalists) && time(chosen[count]) <= finalistMargin * time(chosen[0])) {
        ++count;
    }
    chosen.resize(count);
    if (experiment_.defaultConfiguration && results_[0].ok() && std::ranges::count(chosen, 0) == 0) {
        chosen.push_back(0); // It is always measured first.
    }
    return chosen;
}

/// Measures them again in turns, so that a drift in the device's speed falls on all alike.
void DeviceSweep::confirm(const std::vector<std::size_t>& finalists) {
    std::vector<Candidate> candidates;
    for (const std::size_t index : finalists) {
        const Configuration& configuration = results_[index].configuration;
        KernelSpec spec = task_.variant(configuration);
        candidates.push_back(
            {.result = services_.writer.find(experiment_, configuration).value(), .launch = spec.launch});
        candidates.back().compiled = compile(task_.kernel, std::move(spec));
    }
    for (int round = 0; round < finalRounds; ++round) {
        for (Candidate& candidate : candidates) {
            FullResult& result = candidate.result;
            if (!result.ok()) {
                continue;
            }
            const Measurement again = measure(candidate);
            result.samples.insert(result.samples.end(), again.samples.begin(), again.samples.end());
            if (again.status != Status::Ok) { // One that fails now and then must not win.
                result.status = again.status;
                result.log = again.log + "\n\nIt had passed before, and failed when it was measured again.";
                noteLimit(candidate);
            }
        }
    }
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        candidates[i].result.finalist = true;
        services_.writer.save(experiment_, candidates[i].result);
        results_[finalists[i]] = candidates[i].result;
    }
}

void DeviceSweep::report(SweepPhase phase) {
    progress_.phase = phase;
    observer_.progress(progress_);
}

} // namespace tutti

#include "online/coordinator.h"

#include "core/encoding.h"
#include "core/lists.h"
#include "store/summary.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace tutti::online {
namespace {

constexpr std::size_t mostWindowGrowth = 64;

/// Sets a search apart from the others under the same conditions.
Json newMark() {
    return std::chrono::system_clock::now().time_since_epoch().count();
}

Json termsOf(const Experiment& experiment) {
    const SearchRecord& search = experiment.search;
    return {experiment.conditions.at("online"),
            experiment.device.compiler,
            experiment.device.driver,
            search.strategy,
            search.budget,
            search.seed};
}

} // namespace

Coordinator::Coordinator(const Setup& setup, std::size_t ranks, Libraries& libraries,
                         std::function<void(const std::string&)> warn)
    : setup_(setup), warn_(std::move(warn)), problem_(setup, ranks), experiment_(problem_.experiment()),
      saver_(setup.options.database.empty() ? Path() : setup.folder / setup.options.database, warn_),
      wanted_(problem_.defaultRow()), window_(setup.options.driftWindow), ranks_(ranks), dealt_(ranks), cues_(ranks) {
    for (const Warning& warning : problem_.warnings()) {
        warn_(located(warning.where, warning.text));
    }
    if (!setup.codes.empty()) {
        experiment_.conditions["online"]["code"] =
            server_.emplace(setup, experiment_.device, experiment_.parameters, libraries).identity();
    }
    resume(setup.options.fresh ? std::nullopt : saver_.load(experiment_));
    if (std::ranges::any_of(setup.codes, [](const Code& code) { return code.fallback == nullptr; })) {
        buildFirst();
    }
}

/// Under the same conditions, a stored search goes on from where it was. Under others, its best is where a new one
/// begins.
void Coordinator::resume(const std::optional<Stored>& stored) {
    const std::optional<Row> best = stored && stored->best ? problem_.find(*stored->best) : std::nullopt;
    wanted_ = best.value_or(wanted_);
    if (!stored || !best || termsOf(stored->experiment) != termsOf(experiment_)) {
        beginSearch(wanted_, newMark());
        return;
    }
    for (const auto& [values, tried] : stored->results) {
        // A failure to build or load may have been the last run's surroundings' fault, and the cache knows the others.
        if (const std::optional<Row> row = problem_.find(values); row && tried.status != Status::CompileError) {
            known_[*row] = tried;
        }
    }
    const Experiment& before = stored->experiment;
    if (stored->settledCost) {
        experiment_.conditions = before.conditions;
        experiment_.defaultConfiguration = before.defaultConfiguration;
        winner_ = known_[wanted_];
        winner_.finalist = true;
        settledCost_ = stored->settledCost;
        settledCostIsSteady_ = stored->steady;
        if (!stored->steady) {
            saver_.begin(experiment_);
            saveWinner();
        }
        return;
    }
    const NamedValues start = withNames(before.parameters, before.defaultConfiguration.value_or(Configuration()));
    beginSearch(problem_.find(start).value_or(wanted_), before.conditions.value("search", Json()));
}

void Coordinator::buildFirst() {
    std::string log;
    for (const Row row : {wanted_, problem_.defaultRow()}) {
        const Configuration configuration = problem_.table().configuration(row);
        const std::optional<std::string> failure = server_.value().wait(configuration).failure;
        if (!failure) {
            built_ = row;
            return;
        }
        log = fmt::format("the first variant, {}, does not build:\n{}",
                          toText(withNames(experiment_.parameters, configuration)), *failure);
    }
    throw Error::badInput(log);
}

void Coordinator::beginSearch(Row from, const Json& mark) {
    const Options& options = setup_.options;
    experiment_.conditions["search"] = mark;
    experiment_.defaultConfiguration = problem_.table().configuration(from);
    const SearchProblem problem{.table = &problem_.table(),
                                .seed = options.seed,
                                .budget = experiment_.search.budget,
                                .start = {from},
                                // With nothing to build ahead, each choice can wait for every result.
                                .batch = server_ && ranks_.size() == 1 ? 0 : ranks_.size(),
                                .wantsSeveral = true};
    search_.emplace(
        problem_.strategy(), problem,
        OnlineSearch::Plan{ranks_.size(), options.samples, options.warmup, options.budget == 0, server_.has_value()},
        static_cast<Owner&>(*this));
    settledCost_.reset();
    saver_.begin(experiment_);
}

std::optional<CodeServer::Build> Coordinator::buildOf(Row row) {
    return server_ ? server_->poll(problem_.table().configuration(row)) : CodeServer::Build();
}

bool Coordinator::isReady(Row row) {
    const std::optional<CodeServer::Build> build = buildOf(row);
    return build && !build->failure;
}

std::optional<Tried> Coordinator::recall(Row row) {
    const auto known = known_.find(row);
    // A stored result is built again only for a final.
    if (known != known_.end() && (known->second.status != Status::Ok || !search_.value().inFinal())) {
        return known->second;
    }
    const std::optional<CodeServer::Build> build = buildOf(row);
    if (!build || !build->failure) {
        return std::nullopt;
    }
    const Tried& tried = known_[row] = {.status = Status::CompileError, .log = *build->failure};
    record(row, tried);
    if (!std::exchange(warnedOfBuild_, true)) {
        warn_(fmt::format("{} does not build or load, and is left out like any other that fails: {}",
                          toText(withNames(experiment_.parameters, problem_.table().configuration(row))),
                          headlineOf(tried.log)));
    }
    return tried;
}

FullResult Coordinator::resultOf(Row row, const Tried& tried) {
    FullResult result{
        {.configuration = problem_.table().configuration(row), .status = tried.status, .finalist = tried.finalist},
        tried.times,
        tried.log};
    result.variant =
        server_
            ? server_->describe(result.configuration)
            : VariantRecord{
                  setup_.name,
                  KernelSpec{.defines = withNames(experiment_.parameters, result.configuration)}.compilerArguments()};
    if (result.ok()) {
        result.firstTime = Timing::of(tried.times).median;
        if (!setup_.options.unitSeconds) {
            result.metrics[costColumn] = tried.cost();
        }
    }
    result.tuningTime = std::accumulate(tried.times.begin(), tried.times.end(), Nanoseconds());
    return result;
}

void Coordinator::record(Row row, const Tried& tried) {
    saver_.save(resultOf(row, tried));
}

const std::vector<std::string>& Coordinator::round(std::span<const Report> reports) {
    try {
        if (std::exchange(opened_, true) && !givenUp_) {
            step(reports);
        }
        if (built_ != wanted_ && !givenUp_) {
            const std::optional<CodeServer::Build> build = buildOf(wanted_);
            if (build && !build->failure) {
                built_ = wanted_;
            } else if (build && !search_ && settledCost_) { // A stored winner no longer builds.
                wanted_ = built_.value_or(problem_.defaultRow());
                searchAgain();
            }
        }
    } catch (const std::exception& problem) {
        warn_(fmt::format("the search ends on the best so far, since it cannot go on: {}", problem.what()));
        search_.reset();
        settledCost_.reset();
        givenUp_ = true;
        wanted_ = built_.value_or(problem_.defaultRow());
        std::ranges::fill(dealt_, std::nullopt);
    }
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
        cues_[rank] = cueFor(ranks_[rank], dealt_[rank]);
    }
    if (server_) {
        server_->setQuiet(dealt_.front().has_value());
    }
    return cues_;
}

void Coordinator::close(const Report& report, bool exiting) try {
    if (search_ && exiting) {
        take({&report, 1});
    } else if (search_ && report.kind != Report::Kind::Nothing) {
        round({&report, 1});
    } else if (!search_ && (report.kind == Report::Kind::Failure || ranks_.size() == 1)) {
        watch({&report, 1});
        if (search_) { // A search with no result would not show, and the next run would take the old winner.
            const bool failed = report.kind == Report::Kind::Failure;
            const std::optional<double> unit = setup_.options.unitSeconds;
            const Nanoseconds time =
                unit ? std::max(fromSeconds(report.cost * *unit), Nanoseconds(1)) : winner_.times.back();
            record(wanted_, failed ? Tried{.status = Status::RuntimeError, .log = report.reason.data()}
                                   : Tried{Status::Ok, {report.cost}, {time}});
        }
    }
} catch (const std::exception& problem) {
    warn_(fmt::format("the last iteration is not stored: {}", problem.what()));
}

void Coordinator::take(std::span<const Report> reports) {
    for (std::size_t rank = 0; rank < reports.size() && search_; ++rank) {
        if (reports[rank].kind == Report::Kind::Cost) {
            search_->takeCost(rank, reports[rank].cost, Nanoseconds(reports[rank].nanoseconds));
        } else if (reports[rank].kind == Report::Kind::Failure) {
            search_->takeFailure(rank, reports[rank].reason.data());
        }
    }
}

void Coordinator::resumeBuilding() {
    if (server_) {
        server_->setQuiet(false);
    }
}

void Coordinator::step(std::span<const Report> reports) {
    if (!search_) {
        watch(reports);
    }
    if (!search_) {
        return;
    }
    take(reports);
    dealt_ = search_->deal();
    wanted_ = search_->best().value_or(wanted_);
    if (search_->finished()) {
        settle();
    }
}

void Coordinator::settle() {
    const OnlineSearch& search = search_.value();
    std::vector<Configuration> configurations =
        listOf(search.path().rows, [&](Row row) { return problem_.table().configuration(row); });
    saver_.notePath(search.path(), std::move(configurations));
    if (search.best()) {
        // Finding the same winner again shows that the drift was noise, or fell on every configuration alike.
        window_ = searchedAgain_ && problem_.table().configuration(wanted_) == experiment_.defaultConfiguration
                      ? std::min(2 * window_, mostWindowGrowth * setup_.options.driftWindow)
                      : setup_.options.driftWindow;
        winner_ = search.tried(wanted_);
        settledCost_ = winner_.cost();
        settledCostIsSteady_ = false;
        saveWinner();
    } else {
        warn_("no configuration worked, so the program stays on its default");
        wanted_ = problem_.defaultRow();
    }
    search_.reset();
    if (server_) {
        server_->abandon();
    }
}

void Coordinator::saveWinner() {
    FullResult result = resultOf(wanted_, winner_);
    result.metrics[settledColumn] = settledCost_.value();
    saver_.save(std::move(result));
}

/// A final changes configuration in every iteration, and under MPI runs several at once, so its costs need not be the
/// steady ones. The first window gives those.
void Coordinator::watch(std::span<const Report> reports) {
    if (!settledCost_ || built_ != wanted_) {
        return;
    }
    Report mean;
    const auto share = 1 / static_cast<double>(reports.size());
    for (const Report& report : reports) {
        if (report.kind == Report::Kind::Failure) {
            searchAgain();
            return;
        }
        if (report.kind != Report::Kind::Window) {
            return;
        }
        mean.cost += share * report.cost;
        mean.lowerQuartile += share * report.lowerQuartile;
        mean.upperQuartile += share * report.upperQuartile;
    }
    const double drift = setup_.options.drift;
    const double band = drift * std::abs(*settledCost_);
    if (!std::exchange(settledCostIsSteady_, true)) {
        settledCost_ = mean.cost;
        saveWinner();
    } else if (drift > 0 &&
               (mean.lowerQuartile > *settledCost_ + band || mean.upperQuartile < *settledCost_ - band / (1 + drift))) {
        searchAgain();
    }
}

void Coordinator::searchAgain() {
    known_.clear();
    searchedAgain_ = true;
    beginSearch(wanted_, newMark());
}

std::string Coordinator::cueFor(RankState& state, std::optional<Row> dealt) {
    const std::optional<Row> row = dealt ? dealt : built_;
    const std::size_t window = search_ || (settledCost_ && built_ != wanted_) ? 0 : window_;
    const std::tuple cue(row.value_or(problem_.defaultRow()), row.has_value(), window);
    if (std::exchange(state.cue, cue) == cue) {
        return {};
    }
    Cue sent{.values = withNames(experiment_.parameters, problem_.table().configuration(std::get<0>(cue))),
             .code = row ? buildOf(*row).value().keys : std::vector<std::string>(),
             .window = window};
    for (const std::string& key : sent.code) {
        if (&state != &ranks_.front() && state.binaries.insert(key).second) {
            sent.binaries[key] = server_.value().binary(key);
        }
    }
    return encode(sent);
}

} // namespace tutti::online

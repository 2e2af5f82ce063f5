#include "online/result_saver.h"

#include "core/run_control.h"
#include "store/result_reader.h"
#include "store/result_set.h"

#include <algorithm>

namespace tutti::online {
namespace {

Tried triedFrom(const FullResult& result, double unitSeconds) {
    Tried tried{result.status, {}, result.samples, result.log};
    const auto cost = result.metrics.find(costColumn);
    for (const Nanoseconds time : result.samples) {
        tried.costs.push_back(cost != result.metrics.end() ? cost->second : toSeconds(time) / unitSeconds);
    }
    return tried;
}

} // namespace

ResultSaver::ResultSaver(Path database, std::function<void(const std::string&)> warn)
    : database_(std::move(database)), warn_(std::move(warn)), storing_(!database_.empty()) {}

void ResultSaver::flush() {
    std::unique_lock lock(mutex_);
    const auto progressed = [this, &lock] {
        const std::size_t left = jobs_.size();
        return changed_.wait_for(lock, std::chrono::seconds(5), [&] { return jobs_.size() < left; });
    };
    while (!jobs_.empty()) {
        if (!progressed()) {
            warn_(database_.string() + ": another program holds it, so the latest results are not stored");
            break;
        }
    }
}

std::optional<Stored> ResultSaver::load(const Experiment& like) const try {
    if (std::error_code absent; !storing_ || !is_regular_file(database_, absent)) {
        return std::nullopt;
    }
    const ResultReader reader(database_);
    const std::vector<Experiment> all = reader.experiments();
    const auto found = std::ranges::find(all, subjectOf(like), subjectOf);
    if (found == all.end() || !found->conditions.contains("online")) {
        return std::nullopt;
    }
    Stored stored{*found};
    const std::vector<Result> results = reader.results(*found);
    const std::vector<std::size_t> places = bestByGoal(*found, results, 1);
    const auto marked =
        std::ranges::find_if(results, [](const Result& one) { return one.metrics.contains(settledColumn); });
    if (places.empty()) {
        return stored;
    }
    stored.steady = marked != results.end();
    const Result& best = stored.steady ? *marked : results[places.front()];
    stored.best = withNames(found->parameters, best.configuration);
    const bool ended = stored.steady || std::ranges::any_of(results, &Result::finalist);
    for (const Result& result : ended ? std::span(&best, 1) : std::span(results)) {
        stored.results.emplace_back(
            withNames(found->parameters, result.configuration),
            triedFrom(reader.details(*found, result.id), found->conditions["online"].value("unit_seconds", 1.0)));
    }
    if (ended) {
        stored.settledCost = stored.steady ? best.metrics.at(settledColumn) : stored.results.front().second.cost();
    }
    return stored;
} catch (const std::exception& problem) {
    warn_(std::string(problem.what()) + "; tuning starts afresh");
    return std::nullopt;
}

void ResultSaver::begin(Experiment experiment) {
    queue([this, experiment = std::move(experiment)](ResultWriter& writer) {
        experiment_ = experiment;
        writer.begin(experiment_);
    });
}

void ResultSaver::save(FullResult result) {
    queue([this, result = std::move(result)](ResultWriter& writer) mutable { writer.save(experiment_, result); });
}

void ResultSaver::notePath(SearchPath path, std::vector<Configuration> configurations) {
    queue([this, path = std::move(path), configurations = std::move(configurations)](ResultWriter& writer) {
        writer.notePath(experiment_, path,
                        [&](std::size_t place) { return writer.find(experiment_, configurations[place]).value().id; });
    });
}

void ResultSaver::queue(Job job) {
    const std::scoped_lock lock(mutex_);
    if (!storing_) {
        return;
    }
    jobs_.push_back(std::move(job));
    changed_.notify_all();
    if (!thread_.joinable()) {
        thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
    }
}

void ResultSaver::work(const std::stop_token& stop) {
    try {
        ResultWriter writer(database_, stop);
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
            const Job job = std::move(jobs_.front());
            lock.unlock();
            job(writer);
            lock.lock();
            jobs_.pop_front();
            changed_.notify_all();
        }
    } catch (const Stopped&) {
        return;
    } catch (const std::exception& problem) {
        if (!stop.stop_requested()) {
            warn_(std::string(problem.what()) +
                  "; tuning goes on, but its results are not stored. The option database names another place");
        }
        const std::scoped_lock lock(mutex_);
        storing_ = false;
        jobs_.clear();
        changed_.notify_all();
    }
}

} // namespace tutti::online

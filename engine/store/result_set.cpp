#include "store/result_set.h"

#include "core/files.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

/// The median of the values that are numbers.
double medianOfMeasured(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values.empty() ? NAN : median(std::move(values));
}

/// Makes one row, at `place`, of rows that lie there or later.
void foldRepeats(ResultSet& set, std::span<const Row> rows, Row place) {
    const auto failure = std::ranges::find_if(rows, [&](Row row) { return set.statuses[row] != Status::Ok; });
    const bool failed = failure != rows.end();
    const Row standing = failed ? *failure : rows.front();
    if (!set.samples.empty()) {
        std::vector<double> samples;
        for (const Row row : failed ? std::span<const Row>() : rows) {
            append(samples, set.samples[row]);
            if (set.samples[row].empty() && rows.size() > 1 && !std::isnan(set.times()[row])) {
                samples.push_back(set.times()[row]);
            }
        }
        set.samples[place] = std::move(samples);
    }
    for (MetricColumn& column : set.metrics) {
        std::vector<double> values(failed || rows.size() == 1 ? 0 : rows.size());
        std::ranges::transform(rows.first(values.size()), values.begin(), [&](Row row) { return column.values[row]; });
        column.values[place] = values.empty() ? column.values[standing] : medianOfMeasured(std::move(values));
    }
    set.statuses[place] = set.statuses[standing];
    set.sourceRows[place] = set.sourceRows[standing];
}

} // namespace

Subject subjectOf(const Experiment& experiment) {
    return {experiment.kernel, experiment.device.id, experiment.device.name, toText(experiment.size)};
}

std::string formatMetric(const std::string& column, double value) {
    if (std::isnan(value)) {
        return "–";
    }
    if (column == timeColumn && value >= 1e-4 && value < 1e12) {
        return formatDuration(fromSeconds(value / 1e3));
    }
    const std::string number =
        std::abs(value) >= 1e4 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
    return column == timeColumn ? number + " ms" : number;
}

std::string ResultSet::title() const {
    const auto& [kernel, device, deviceName, extent] = subject;
    const std::string place =
        device.empty() || deviceName.empty() ? device + deviceName : fmt::format("{} ({})", device, deviceName);
    return (kernel.empty() ? Path(file).filename().string() : kernel) + (extent.empty() ? "" : ", " + extent) +
           (place.empty() ? "" : " on " + place);
}

const MetricColumn* ResultSet::metric(const std::string& name) const {
    return findBy(metrics, &MetricColumn::name, name);
}

std::optional<std::size_t> ResultSet::parameter(const std::string& name) const {
    const auto found = std::ranges::find(table.parameters(), name);
    return found == table.parameters().end() ? std::nullopt
                                             : std::optional<std::size_t>(found - table.parameters().begin());
}

std::optional<Value> ResultSet::valueAt(Row row, const std::string& column) const {
    if (const MetricColumn* found = metric(column)) {
        return std::isnan(found->values[row]) ? std::nullopt : std::optional<Value>(found->values[row]);
    }
    if (const auto place = parameter(column)) {
        return table.values(*place)[table.level(row, *place)];
    }
    return column == "status" ? std::optional<Value>(nameOf(statuses[row])) : std::nullopt;
}

bool ResultSet::isFlagged(Row row, const char* column) const {
    const MetricColumn* flags = metric(column);
    return flags != nullptr && flags->values[row] == 1;
}

std::optional<Verification> ResultSet::verificationOf(Row row) const {
    if (verification && !verification->verified && isFlagged(row, graphCheckedColumn)) {
        return Verification{true, Against::Graph};
    }
    return verification;
}

std::optional<ShareOfLimit> ResultSet::shareOfLimit(Row row) const {
    return experiment && times()[row] > 0
               ? ShareOfLimit::of(*experiment, table.configuration(row), repeatedTime(row).median)
               : std::nullopt;
}

std::optional<SpeedUp> ResultSet::changeSinceEarlierRun(Row row) const {
    return experiment && experiment->earlier && times()[row] > 0
               ? std::optional(experiment->earlier->changeTo(repeatedTime(row), timerStep))
               : std::nullopt;
}

RepeatedTime ResultSet::repeatedTime(Row row) const {
    const auto found = rounds.find(row);
    return {std::max(fromSeconds(times()[row] / 1e3), Nanoseconds(1)),
            found != rounds.end() ? std::span(found->second) : std::span<const Nanoseconds>()};
}

std::optional<SpeedUp> ResultSet::shareOfBaseline(Row row) const {
    return baseline && times()[row] > 0 ? baseline->shareFor(repeatedTime(row), timerStep) : std::nullopt;
}

std::optional<SpeedUp> ResultSet::speedUp(Row row) const {
    if (!defaultRow || !(times()[*defaultRow] > 0 && times()[row] > 0)) {
        return std::nullopt;
    }
    if (row == defaultRow) {
        return SpeedUp();
    }
    return SpeedUp::of(repeatedTime(*defaultRow), repeatedTime(row), timerStep);
}

Goal ResultSet::resolved(const Goal& wanted) const try {
    const std::vector<std::string> names = listOf(metrics, &MetricColumn::name);
    return wanted.resolved(names, table.parameters());
} catch (const Error& error) {
    throw Error::badInput(error.cause(), {file});
}

Goal ResultSet::applicable(Goal wanted) const {
    std::erase_if(wanted.objectives, [this](const Objective& one) { return metric(one.column) == nullptr; });
    std::erase_if(wanted.limits, [this](const Limit& one) {
        return metric(one.column) == nullptr && !parameter(one.column) && one.column != "status";
    });
    wanted.objectives.resize(std::max<std::size_t>(wanted.objectives.size(), 1));
    return wanted;
}

std::vector<double> ResultSet::costs(Row row, const Goal& wanted) const {
    return statuses[row] == Status::Ok ? wanted.costs([&](const std::string& column) { return valueAt(row, column); })
                                       : std::vector(wanted.objectives.size(), HUGE_VAL);
}

std::vector<std::uint8_t> ResultSet::allowedBy(std::span<const Limit> limits) const {
    std::vector<std::uint8_t> allowed(size(), 1);
    const auto keep = [&](auto test) {
        for (Row row = 0; row < allowed.size(); ++row) {
            allowed[row] = allowed[row] != 0 && test(row);
        }
    };
    for (const Limit& limit : limits) {
        std::vector<std::uint8_t> byLevel;
        if (const MetricColumn* column = metric(limit.column)) {
            keep([&](Row row) { return limit.allowsNumber(column->values[row]); });
        } else if (const auto place = parameter(limit.column)) {
            std::ranges::transform(table.values(*place), std::back_inserter(byLevel),
                                   [&](const Value& value) { return limit.allows(value); });
            keep([&](Row row) { return byLevel[table.level(row, *place)] != 0; });
        } else {
            std::ranges::transform(allStatuses, std::back_inserter(byLevel), [&](Status status) {
                return limit.column == "status" && limit.allows(nameOf(status));
            });
            keep([&](Row row) { return byLevel[static_cast<int>(statuses[row])] != 0; });
        }
    }
    return allowed;
}

std::optional<Row> ResultSet::best(const Goal& wanted) const {
    const Objective& objective = wanted.objectives.front();
    const MetricColumn* column = metric(objective.column);
    const MetricColumn* passedOver = metric(passedOverColumn);
    const std::vector<std::uint8_t> allowed = allowedBy(wanted.limits);
    const auto merit = [&](Row row) { return std::pair(costs(row, wanted), times()[row]); };
    std::optional<Row> winner;
    double lowest = HUGE_VAL;
    for (Row row = 0; column != nullptr && row < size(); ++row) {
        const double cost = objective.costOf(column->values[row]);
        if (allowed[row] != 0 && statuses[row] == Status::Ok &&
            (passedOver == nullptr || passedOver->values[row] != 1) &&
            (cost < lowest || (cost == lowest && merit(row) < merit(*winner)))) {
            lowest = cost;
            winner = row;
        }
    }
    return winner;
}

ResultSet::Builder::Builder(std::string file, Subject subject, const std::vector<std::string>& parameters)
    : set_{std::move(file), std::move(subject)}, table_(parameters) {
    if (parameters.size() > maxColumns) {
        throw Error::badInput(fmt::format("it has more than the limit of {} parameters", maxColumns), {set_.file});
    }
    metric(timeColumn);
}

std::size_t ResultSet::Builder::metric(std::string_view name) {
    if (const auto found = metrics_.find(name); found != metrics_.end()) {
        return found->second;
    }
    if (metrics_.size() == maxColumns) {
        throw Error::badInput(fmt::format("it has more than the limit of {} metrics", maxColumns), {set_.file});
    }
    set_.metrics.push_back({std::string(name)});
    return metrics_[std::string(name)] = set_.metrics.size() - 1;
}

void ResultSet::Builder::measure(std::size_t metric, double value) {
    if (metric == 0 || std::isfinite(value)) {
        std::vector<double>& values = set_.metrics[metric].values;
        values.resize(set_.size(), NAN);
        values.push_back(value);
    }
}

void ResultSet::Builder::setSamples(std::vector<double> samples) {
    set_.samples.resize(set_.size());
    set_.samples.push_back(std::move(samples));
}

void ResultSet::Builder::endRow(Status status, std::size_t sourceRow, bool timed) {
    constexpr double markOfFailure = 1e20; // Older Kernel Tuners write this time.
    if (set_.size() == ConfigurationTable::maxRows || set_.size() * set_.metrics.size() > maxMeasurements) {
        throw Error::badInput(fmt::format("it has more than the limit of {} results, or of {} measured values",
                                          withThousands(ConfigurationTable::maxRows), withThousands(maxMeasurements)),
                              {set_.file});
    }
    std::vector<double>& times = set_.metrics.front().values;
    times.resize(set_.size() + 1, NAN);
    if (status == Status::Ok && timed && !(times.back() > 0 && times.back() < markOfFailure)) {
        unusable_ += times.back() <= 0 ? 1 : 0;
        status = Status::RuntimeError;
    }
    if (status != Status::Ok) {
        times.back() = NAN;
    }
    table_.endRow();
    set_.statuses.push_back(status);
    set_.sourceRows.push_back(sourceRow);
}

ResultSet ResultSet::Builder::finish(std::vector<Warning>& warnings) && {
    const std::size_t added = set_.size();
    set_.metrics.erase(std::remove_if(set_.metrics.begin() + 1, set_.metrics.end(),
                                      [](const MetricColumn& column) { return column.values.empty(); }),
                       set_.metrics.end());
    for (MetricColumn& column : set_.metrics) {
        column.values.resize(added, NAN);
    }
    set_.samples.resize(set_.samples.empty() ? 0 : added);
    if (unusable_ > 0) {
        warnings.push_back({Location{set_.file}, "a time of zero or less is a failure: " + counted(unusable_, "row")});
    }
    std::vector<Row> places;
    set_.table = std::move(table_).finish({}, &places);
    if (set_.table.size() == added) {
        return std::move(set_);
    }

    std::vector<Row> rows(added);
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {}, [&](Row row) { return places[row]; });
    for (auto first = rows.begin(); first != rows.end();) {
        const auto last = std::find_if(first, rows.end(), [&](Row row) { return places[row] != places[*first]; });
        foldRepeats(set_, {first, last}, places[*first]);
        first = last;
    }
    const std::size_t distinct = set_.table.size();
    set_.statuses.resize(distinct);
    set_.sourceRows.resize(distinct);
    set_.samples.resize(set_.samples.empty() ? 0 : distinct);
    for (MetricColumn& column : set_.metrics) {
        column.values.resize(distinct);
    }
    warnings.push_back(
        {Location{set_.file},
         fmt::format("{}{} hold {}. Repeats are samples: their median counts, and a failure among them stands",
                     counted(added, "row"), set_.subject == Subject() ? "" : " of " + set_.title(),
                     counted(distinct, "configuration"))});
    return std::move(set_);
}

Goal ResultSet::goalWith(const std::vector<std::string>& objectives, const std::vector<std::string>& limits) const {
    if (objectives.empty() && limits.empty()) {
        return applicable(goal);
    }
    Goal asked = resolved(Goal::parse(objectives, limits));
    if (objectives.empty()) {
        asked.objectives = applicable(goal).objectives;
    }
    return asked;
}

} // namespace tutti

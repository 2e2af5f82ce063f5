// One experiment's results in columns, wherever they came from. A million rows take some tens of megabytes.
#pragma once

#include "core/error.h"
#include "search/search.h"
#include "store/records.h"

namespace tutti {

/// What was tuned, and where. Any of these may be unknown.
struct Subject {
    std::string kernel;
    std::string device; ///< "cuda:0".
    std::string deviceName;
    std::string size;

    auto operator<=>(const Subject&) const = default;
};

Subject subjectOf(const Experiment& experiment);

struct MetricColumn {
    std::string name;
    std::vector<double> values; ///< NaN where there is none.
};

/// Each row is a distinct configuration. A row that failed has no time, and every time is positive and finite.
struct ResultSet {
    static constexpr std::size_t maxColumns = 256;
    static constexpr std::size_t maxMeasurements = 200'000'000;
    class Builder;

    std::string file;
    Subject subject;
    /// Looking a row up does not change a table that is closed, as this is.
    mutable ConfigurationTable table;
    std::vector<Status> statuses;
    std::vector<MetricColumn> metrics;        ///< The first is the time, even if no row has one.
    std::vector<std::uint32_t> sourceRows;    ///< Each row's place among the file's results.
    std::vector<std::vector<double>> samples; ///< In milliseconds. Empty unless they were asked for.
    std::optional<Row> defaultRow;
    std::optional<Verification> verification;
    std::map<Row, std::vector<Nanoseconds>> rounds; ///< Of the finalists.
    Nanoseconds timerStep{};                        ///< As Experiment::timerStep().
    Goal goal;                                      ///< What it was tuned for.
    std::optional<SearchPath> lastSweep;
    std::string strategy; ///< Of that sweep.
    std::optional<Baseline> baseline;
    std::shared_ptr<const Experiment> experiment; ///< Null unless it comes from a database.

    std::size_t size() const { return statuses.size(); }
    /// "sgemm, M=4096 on cuda:0 (NVIDIA H100)", or the file's name.
    std::string title() const;
    const std::vector<double>& times() const { return metrics.front().values; }
    const MetricColumn* metric(const std::string& name) const;
    std::optional<std::size_t> parameter(const std::string& name) const;
    std::optional<Value> valueAt(Row row, const std::string& column) const;
    NamedValues configuration(Row row) const { return withNames(table.parameters(), table.configuration(row)); }

    /// Whether the row has a 1 in a column such as passedOverColumn.
    bool isFlagged(Row row, const char* column) const;
    std::optional<Verification> verificationOf(Row row) const;
    /// Over the default, if both have a time.
    std::optional<SpeedUp> speedUp(Row row) const;
    /// Over the baseline, likewise.
    std::optional<SpeedUp> shareOfBaseline(Row row) const;
    RepeatedTime repeatedTime(Row row) const;
    std::optional<ShareOfLimit> shareOfLimit(Row row) const;
    /// Over the winner of the experiment's earlier run, if it has one.
    std::optional<SpeedUp> changeSinceEarlierRun(Row row) const;

    /// With the names as they are here. Refuses a column that is not.
    Goal resolved(const Goal& wanted) const;
    /// Without what it has no column for. With no objective left, that is the time.
    Goal applicable(Goal wanted) const;
    /// The set's own goal, unless the user has typed objectives or limits.
    Goal goalWith(const std::vector<std::string>& objectives, const std::vector<std::string>& limits) const;
    /// As a search is told them.
    std::vector<double> costs(Row row, const Goal& wanted) const;
    /// Whether each row keeps all the limits.
    std::vector<std::uint8_t> allowedBy(std::span<const Limit> limits) const;
    /// By the first objective, among those that can win and keep the limits. Ties go by the other objectives, then by
    /// time.
    std::optional<Row> best(const Goal& wanted) const;
};

/// "time_ms" as "1.234 ms", and any other with four digits.
std::string formatMetric(const std::string& column, double value);

class ResultSet::Builder {
public:
    Builder(std::string file, Subject subject, const std::vector<std::string>& parameters);

    /// A parameter keeps its value until it is set again.
    void set(std::size_t parameter, const Value& value) { table_.set(parameter, value); }
    /// The number of a metric's column, which is added if it is new. The time's is 0.
    std::size_t metric(std::string_view name);
    void measure(std::size_t metric, double value);
    void setSamples(std::vector<double> samples);
    /// If the row is `timed`, one without a usable time has failed, whatever its status.
    void endRow(Status status, std::size_t sourceRow, bool timed = true);

    /// Rows with one configuration are its samples. They become one, in the place of the first: a failure if any is,
    /// and else with the median of each column.
    ResultSet finish(std::vector<Warning>& warnings) &&;

private:
    ResultSet set_;
    ConfigurationTable::Builder table_;
    std::map<std::string, std::size_t, std::less<>> metrics_;
    std::size_t unusable_ = 0;
};

} // namespace tutti

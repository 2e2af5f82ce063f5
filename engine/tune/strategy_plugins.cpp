#include "tune/strategy_plugins.h"

#include "core/text.h"
#include "plugin/library.h"
#include "search/untried_rows.h"
#include "worker/worker.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace tutti {
namespace {

/// One parameter of a table: its values, and each row's level in as few bytes as they need.
struct SentColumn {
    std::vector<Value> values;
    std::string levels;

    TUTTI_FIELDS(values, levels)
};

struct StartStrategy {
    Plugin plugin;
    std::string text;
    std::vector<std::string> parameters;
    std::vector<SentColumn> columns;
    std::size_t rows = 0;
    std::uint64_t seed = 0;
    std::size_t budget = 0;
    std::vector<Row> taken;

    TUTTI_FIELDS(plugin, text, parameters, columns, rows, seed, budget, taken)
};

struct AskStrategy {
    using Reply = std::vector<Row>;
    std::vector<std::pair<Row, double>> told;
    std::vector<Row> taken; ///< Rows that were drawn at random since it was last asked.
    std::size_t most = 0;

    TUTTI_FIELDS(told, taken, most)
};

std::vector<SentColumn> columnsOf(const ConfigurationTable& table) {
    std::vector<SentColumn> columns;
    for (std::size_t parameter = 0; parameter < table.parameters().size(); ++parameter) {
        SentColumn& column = columns.emplace_back(SentColumn{table.values(parameter)});
        const std::size_t width = column.values.size() <= 256 ? 1 : sizeof(ConfigurationTable::Level);
        column.levels.resize(width * table.size());
        for (Row row = 0; row < table.size(); ++row) {
            const ConfigurationTable::Level level = table.level(row, parameter);
            std::memcpy(&column.levels[width * row], &level, width);
        }
    }
    return columns;
}

ConfigurationTable tableIn(const StartStrategy& request) {
    ConfigurationTable::Builder builder(request.parameters);
    for (std::size_t row = 0; row < request.rows; ++row) {
        for (std::size_t parameter = 0; parameter < request.columns.size(); ++parameter) {
            const auto& [values, levels] = request.columns[parameter];
            const std::size_t width = levels.size() / request.rows;
            ConfigurationTable::Level level = 0;
            std::memcpy(&level, &levels[width * row], width);
            builder.set(parameter, values[level]);
        }
        builder.endRow();
    }
    return std::move(builder).finish();
}

/// A plugin's strategy and its view of the space, in the worker.
class HostedStrategy final : public policy::SearchSpace {
public:
    explicit HostedStrategy(const StartStrategy& request)
        : table_(tableIn(request)), taken_(table_.size()), seed_(request.seed), budget_(request.budget),
          strategy_(std::static_pointer_cast<policy::SearchStrategy>(
              loadPolicy(request.plugin, parametersIn(request.text, request.plugin), {}))) {
        take(request.taken);
        strategy_->start(*this);
    }

    std::vector<Row> answer(const AskStrategy& request) {
        take(request.taken);
        for (const auto& [row, cost] : request.told) {
            strategy_->tell(row, cost);
        }
        const std::vector<std::size_t> rows = strategy_->ask(request.most);
        if (rows.size() > request.most) {
            throw Error::failure(
                fmt::format("it gave {} when it was asked for at most {}", counted(rows.size(), "row"), request.most));
        }
        for (const std::size_t row : rows) {
            if (row >= taken_.size() || taken_[row]) {
                throw Error::failure(fmt::format("it gave row {}, which {}", row,
                                                 row < taken_.size() ? "is taken" : "the space does not have"));
            }
            taken_[row] = true;
        }
        return {rows.begin(), rows.end()};
    }

    std::size_t rowCount() const override { return table_.size(); }
    std::size_t parameterCount() const override { return table_.parameters().size(); }
    std::string_view parameterName(std::size_t parameter) const override { return table_.parameters().at(parameter); }
    std::size_t levelCount(std::size_t parameter) const override { return valuesOf(parameter).size(); }
    std::string valueText(std::size_t parameter, std::size_t level) const override {
        return toText(valuesOf(parameter).at(level));
    }
    std::optional<double> valueNumber(std::size_t parameter, std::size_t level) const override {
        return toNumber(valuesOf(parameter).at(level));
    }
    std::vector<std::size_t> levels(std::size_t row) const override {
        const auto found = table_.levels(within(row, rowCount(), "row"));
        return {found.begin(), found.end()};
    }
    std::optional<std::size_t> find(const std::vector<std::size_t>& levels) const override {
        for (std::size_t parameter = 0; parameter < levels.size(); ++parameter) {
            if (levels[parameter] >= levelCount(parameter)) {
                return std::nullopt;
            }
        }
        return levels.size() == parameterCount()
                   ? table_.find(std::vector<ConfigurationTable::Level>(levels.begin(), levels.end()))
                   : std::nullopt;
    }
    std::vector<std::size_t> neighbours(std::size_t row) const override {
        const std::vector<Row> found = table_.neighbours(within(row, rowCount(), "row"));
        return {found.begin(), found.end()};
    }
    bool isTaken(std::size_t row) const override { return taken_[within(row, rowCount(), "row")]; }
    std::uint64_t seed() const override { return seed_; }
    std::size_t budget() const override { return budget_; }

private:
    static std::size_t within(std::size_t number, std::size_t count, const char* noun) {
        if (number >= count) {
            throw Error::failure(
                fmt::format("it asked about {} {}, and the space has {}", noun, number, counted(count, noun)));
        }
        return number;
    }
    const std::vector<Value>& valuesOf(std::size_t parameter) const {
        return table_.values(within(parameter, parameterCount(), "parameter"));
    }
    void take(const std::vector<Row>& rows) {
        std::ranges::for_each(rows, [this](Row row) { taken_.at(row) = true; });
    }

    mutable ConfigurationTable table_; // It is closed, so looking a row up does not change it.
    std::vector<bool> taken_;
    std::uint64_t seed_;
    std::size_t budget_;
    std::shared_ptr<policy::SearchStrategy> strategy_;
};

class RemoteStrategy : public Strategy {
public:
    RemoteStrategy(const SearchProblem& problem, const Plugin& plugin, const std::string& text,
                   const std::stop_token& stop)
        : name_(plugin.name), worker_("/", stop, Worker::Purpose::Graphs), untried_(problem), random_(problem.seed),
          owed_(problem.start.size()) {
        const ConfigurationTable& table = *problem.table;
        exchange(StartStrategy{plugin, text, table.parameters(), columnsOf(table), table.size(), problem.seed,
                               problem.budget, problem.start});
    }

    std::vector<Row> ask(std::size_t most) override {
        std::vector<Row> rows = exchange(AskStrategy{std::exchange(told_, {}), std::exchange(drawn_, {}), most});
        std::ranges::for_each(rows, [this](Row row) { untried_.remove(row); });
        if (rows.empty() && owed_ == 0 && !untried_.empty()) {
            rows = drawn_ = {untried_.draw(random_)};
        }
        owed_ += rows.size();
        return rows;
    }

    void tell(Row row, const Costs& costs) override {
        told_.emplace_back(row, costs.front());
        --owed_;
    }

private:
    template <typename Request>
    ReplyTo<Request> exchange(const Request& request) {
        try {
            return worker_.ask(request, std::chrono::seconds(60));
        } catch (const WorkerLost& lost) {
            throw Error::failure(trimmed(fmt::format("strategy '{}' {}\n{}", name_, lost.cause, lost.output)));
        } catch (const Error& error) {
            throw Error::failure(fmt::format("strategy '{}' failed: {}", name_, error.what()));
        }
    }

    std::string name_;
    Worker worker_;
    UntriedRows untried_;
    Random random_;
    std::size_t owed_;
    std::vector<std::pair<Row, double>> told_;
    std::vector<Row> drawn_;
};

} // namespace

StrategyMaker resolveStrategy(const std::string& text, const std::vector<Path>& files, const std::stop_token& stop) {
    if (findBuiltInStrategy(text) != nullptr && files.empty()) {
        return builtInStrategy(text);
    }
    std::vector<Warning> ignored;
    std::vector<std::string> names;
    for (const Plugin& plugin : pluginsOfKind(PolicyKind::Strategy, files, ignored)) {
        names.push_back(plugin.name);
        if (holdsPolicy(plugin, PolicyKind::Strategy, text) && findBuiltInStrategy(text) == nullptr) {
            parametersIn(text, plugin);
            return [=](const SearchProblem& problem) {
                return std::make_unique<RemoteStrategy>(problem, plugin, text, stop);
            };
        }
    }
    if (const auto offered = findPolicyIn(shippedPlugins(), PolicyKind::Strategy, text)) {
        throw Error::badInput(consentFor(*offered));
    }
    return builtInStrategy(text, names);
}

void addStrategyService(Services& services) {
    services.host<HostedStrategy, StartStrategy, AskStrategy>();
}

} // namespace tutti

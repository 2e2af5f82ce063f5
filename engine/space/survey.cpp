#include "space/survey.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

struct PairCounter : RowSink {
    PairCounter(std::size_t xParameter, std::size_t yParameter) : x(xParameter), y(yParameter) {}

    void set(std::size_t parameter, const Value& value) override {
        if (parameter == x) {
            pair.first = value;
            current = nullptr;
        }
        if (parameter == y) {
            pair.second = value;
            current = nullptr;
        }
    }

    void endRow() override {
        if (current == nullptr) {
            current = &counts[pair];
        }
        ++*current;
    }

    std::size_t x;
    std::size_t y;
    std::pair<Value, Value> pair;
    std::map<std::pair<Value, Value>, double> counts;
    double* current = nullptr;
};

/// Fills in the axis, and each value's cell.
void divide(std::map<Value, std::size_t>& cells, SpaceMap::Axis& axis) {
    std::vector<Value> values = listOf(cells, [](const auto& entry) { return entry.first; });
    std::ranges::stable_sort(values, valueLess);
    const std::size_t width = (values.size() + SpaceMap::mostCells - 1) / SpaceMap::mostCells;
    for (std::size_t i = 0; i < values.size(); ++i) {
        cells[values[i]] = i / width;
        if (i % width == 0) {
            axis.firsts.push_back(values[i]);
            axis.lasts.push_back(values[std::min(i + width, values.size()) - 1]);
        }
    }
}

} // namespace

std::vector<FunnelStage> funnelOf(const Enumerator& enumerator, const Tally& whole, Effort effort) {
    std::vector<FunnelStage> stages(1);
    std::set<std::size_t> applied;
    for (const Space::Condition& condition : enumerator.space().conditions()) {
        stages.back().left = enumerator.withConditions(applied).tally(effort);
        stages.push_back({condition.name, condition.line});
        applied.insert(applied.size());
    }
    stages.back().left = whole;
    // An estimate must not show a condition adding configurations.
    for (std::size_t i = stages.size() - 1; i-- > 0;) {
        if (!stages[i].left.exact) {
            stages[i].left.valid = std::max(stages[i].left.valid, stages[i + 1].left.valid);
        }
    }
    for (std::size_t i = 1; i + 1 < stages.size(); ++i) {
        if (!stages[i].left.exact) {
            stages[i].left.valid = std::min(stages[i].left.valid, stages[i - 1].left.valid);
        }
    }
    return stages;
}

std::vector<Space::Condition> emptyingConditions(const Enumerator& enumerator) {
    struct Detector : RowSink {
        void set(std::size_t /*parameter*/, const Value& /*value*/) override {}
        void endRow() override { found = true; }

        bool found = false;
    };
    const std::vector<Space::Condition> all = enumerator.space().conditions();
    const Effort effort = 200'000'000 / (all.size() + 1);
    std::set<std::size_t> needed;
    while (needed.size() < all.size()) {
        needed.insert(needed.size());
    }
    // Each is dropped if the rest leave nothing without it. The latest are likeliest to be the mistake, so they go
    // last.
    for (std::size_t condition = 0; condition < all.size(); ++condition) {
        needed.erase(condition);
        if (Detector detector; !enumerator.withConditions(needed).list(detector, 1, effort) || detector.found) {
            needed.insert(condition);
        }
    }
    return listOf(needed, [&](std::size_t place) { return all[place]; });
}

std::string whyEmpty(const Enumerator& enumerator) {
    std::vector<std::string> names;
    for (const Space::Condition& condition : emptyingConditions(enumerator)) {
        names.push_back(fmt::format("{} (line {})", condition.name, condition.line));
    }
    if (!names.empty()) {
        return "they are all removed by " + join(names, ", ") + (names.size() > 1 ? " together" : "");
    }
    for (const Space::Declaration& parameter : enumerator.space().declarations()) {
        if (parameter.length == 0) {
            return fmt::format("{} (line {}) has no values", parameter.name, parameter.line);
        }
    }
    return "a parameter that depends on others never has a value";
}

std::string SpaceMap::Axis::label(std::size_t cell) const {
    return toText(firsts[cell]) + (firsts[cell] == lasts[cell] ? "" : "–" + toText(lasts[cell]));
}

SpaceMap mapOf(const Enumerator& enumerator, const Tally& whole, std::size_t x, std::size_t y) {
    constexpr Count mostListed = 2'000'000;
    const std::size_t sampleSize = std::min<std::size_t>(50'000, 1'000'000 / enumerator.space().parameters().size());
    SpaceMap map{.exact = whole.exact && whole.valid <= mostListed};
    PairCounter counter(x, y);
    if (map.exact) {
        enumerator.list(counter);
    } else {
        const std::vector<Configuration> sample = enumerator.sample(sampleSize, 0, whole.exact);
        for (const Configuration& configuration : sample) {
            counter.counts[{configuration[x], configuration[y]}] += static_cast<double>(whole.valid / sample.size());
        }
    }
    std::map<Value, std::size_t> columns;
    std::map<Value, std::size_t> rows;
    for (const auto& entry : counter.counts) {
        columns[entry.first.first];
        rows[entry.first.second];
    }
    // Declared values that no valid configuration has are worth seeing too, unless they would crowd out the rest.
    const std::vector<Space::Declaration> declared = enumerator.space().declarations();
    for (const auto& [cells, parameter] : {std::pair(&columns, x), {&rows, y}}) {
        for (const Value& value : declared[parameter].length <= 40 ? declared[parameter].values : Configuration()) {
            (*cells)[value];
        }
    }
    divide(columns, map.x);
    divide(rows, map.y);
    map.counts.resize(map.x.firsts.size() * map.y.firsts.size());
    for (const auto& [pair, count] : counter.counts) {
        map.counts[rows[pair.second] * map.x.firsts.size() + columns[pair.first]] += count;
    }
    return map;
}

} // namespace tutti

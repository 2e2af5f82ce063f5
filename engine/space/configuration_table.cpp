#include "space/configuration_table.h"

#include "core/random.h"

#include <algorithm>
#include <bit>

namespace tutti {

ConfigurationTable::Builder::Builder(std::vector<std::string> parameters)
    : parameters_(std::move(parameters)), codes_(parameters_.size()) {}

void ConfigurationTable::Builder::add(const Configuration& configuration) {
    for (std::size_t i = 0; i < codes_.size(); ++i) {
        levels_.push_back(codes_[i].try_emplace(configuration[i], codes_[i].size()).first->second);
    }
    ++rows_;
}

ConfigurationTable ConfigurationTable::Builder::finish() && {
    ConfigurationTable table;
    const std::size_t width = parameters_.size();
    for (std::size_t parameter = 0; parameter < width; ++parameter) {
        std::vector<Value>& values = table.values_.emplace_back();
        for (const auto& entry : codes_[parameter]) {
            values.push_back(entry.first);
        }
        std::ranges::stable_sort(values, valueLess);
        std::vector<Level> levelOfCode(values.size());
        for (Level level = 0; level < values.size(); ++level) {
            levelOfCode[codes_[parameter].at(values[level])] = level;
        }
        for (std::size_t cell = parameter; cell < levels_.size(); cell += width) {
            levels_[cell] = levelOfCode[levels_[cell]];
        }
    }
    table.parameters_ = std::move(parameters_);
    table.levels_ = std::move(levels_);
    table.rows_ = rows_;
    table.removeRepeatsAndIndex();
    return table;
}

void ConfigurationTable::removeRepeatsAndIndex() {
    buckets_.assign(std::bit_ceil(2 * rows_ + 1), 0);
    Row kept = 0;
    for (Row row = 0; row < rows_; ++row) {
        Row& bucket = buckets_[bucketOf(levels(row))];
        if (bucket == 0) {
            if (kept != row) {
                std::ranges::copy(levels(row), levels_.data() + kept * parameters_.size());
            }
            bucket = ++kept;
        }
    }
    rows_ = kept;
    levels_.resize(rows_ * parameters_.size());
}

/// The bucket that holds these levels, or the empty one where they belong.
std::size_t ConfigurationTable::bucketOf(std::span<const Level> wanted) const {
    std::uint64_t hash = 0;
    for (const Level level : wanted) {
        hash = Random(hash + level).next();
    }
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = hash & mask;
    while (buckets_[bucket] != 0 && !std::ranges::equal(levels(buckets_[bucket] - 1), wanted)) {
        bucket = (bucket + 1) & mask;
    }
    return bucket;
}

Configuration ConfigurationTable::configuration(Row row) const {
    Configuration configuration;
    for (const Level level : levels(row)) {
        configuration.push_back(values_[configuration.size()][level]);
    }
    return configuration;
}

std::optional<Row> ConfigurationTable::find(std::span<const Level> levels) const {
    const Row entry = buckets_[bucketOf(levels)];
    return entry == 0 ? std::nullopt : std::optional<Row>(entry - 1);
}

std::optional<Row> ConfigurationTable::find(const Configuration& configuration) const {
    std::vector<Level> levels;
    for (std::size_t i = 0; i < values_.size(); ++i) {
        const auto equivalent = std::ranges::equal_range(values_[i], configuration.at(i), valueLess);
        if (equivalent.empty()) {
            return std::nullopt;
        }
        const auto same = std::ranges::find(equivalent, configuration[i]);
        levels.push_back((same != equivalent.end() ? same : equivalent.begin()) - values_[i].begin());
    }
    return find(levels);
}

std::vector<Row> ConfigurationTable::neighbours(Row row) const {
    std::vector<Row> found;
    const auto own = levels(row);
    std::vector<Level> probe(own.begin(), own.end());
    for (std::size_t parameter = 0; parameter < probe.size(); ++parameter) {
        for (probe[parameter] = 0; probe[parameter] < values_[parameter].size(); ++probe[parameter]) {
            if (const auto other = find(probe); other && *other != row) {
                found.push_back(*other);
            }
        }
        probe[parameter] = own[parameter];
    }
    return found;
}

} // namespace tutti

#include "space/configuration_table.h"

#include "core/random.h"

#include <algorithm>
#include <bit>

namespace tutti {
namespace {

using Level = ConfigurationTable::Level;

std::uint64_t mixed(std::uint64_t hash, Level level) {
    return hash * 0x9e3779b97f4a7c15 + level;
}

template <typename Levels>
void keepRows(Levels& levels, const std::vector<bool>& rows) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < levels.size(); ++row) {
        levels[kept] = levels[row];
        kept += rows[row] ? 1 : 0;
    }
    levels.resize(kept);
}

} // namespace

void ConfigurationTable::Column::append(Level level) {
    if (wide_.empty() && level <= UINT8_MAX) {
        narrow_.push_back(level);
        return;
    }
    if (wide_.empty()) {
        wide_.assign(narrow_.begin(), narrow_.end());
        narrow_ = std::vector<std::uint8_t>();
    }
    wide_.push_back(level);
}

void ConfigurationTable::Column::replace(const std::vector<Level>& replacements) {
    if (!std::ranges::is_sorted(replacements)) {
        std::ranges::transform(narrow_, narrow_.begin(), [&](Level level) { return replacements[level]; });
        std::ranges::transform(wide_, wide_.begin(), [&](Level level) { return replacements[level]; });
    }
}

void ConfigurationTable::Column::keep(const std::vector<bool>& rows) {
    keepRows(narrow_, rows);
    keepRows(wide_, rows);
}

ConfigurationTable::Builder::Builder(std::vector<std::string> parameters)
    : parameters_(std::move(parameters)), codes_(parameters_.size()), row_(codes_.size()), columns_(codes_.size()) {}

void ConfigurationTable::Builder::set(std::size_t parameter, const Value& value) {
    row_[parameter] = codes_[parameter].try_emplace(value, codes_[parameter].size()).first->second;
}

void ConfigurationTable::Builder::endRow() {
    for (std::size_t parameter = 0; parameter < row_.size(); ++parameter) {
        columns_[parameter].append(row_[parameter]);
    }
    ++rows_;
}

void ConfigurationTable::Builder::add(const Configuration& configuration) {
    for (std::size_t parameter = 0; parameter < row_.size(); ++parameter) {
        set(parameter, configuration[parameter]);
    }
    endRow();
}

ConfigurationTable ConfigurationTable::Builder::finish(Validator isValid, std::vector<Row>* places) && {
    ConfigurationTable table;
    for (std::size_t parameter = 0; parameter < parameters_.size(); ++parameter) {
        std::vector<Value>& values = table.values_.emplace_back();
        for (const auto& entry : codes_[parameter]) {
            values.push_back(entry.first);
        }
        std::ranges::stable_sort(values, valueLess);
        std::vector<Level> levelOfCode(values.size());
        for (Level level = 0; level < values.size(); ++level) {
            levelOfCode[codes_[parameter].at(values[level])] = level;
        }
        columns_[parameter].replace(levelOfCode);
    }
    table.parameters_ = std::move(parameters_);
    table.columns_ = std::move(columns_);
    table.rows_ = rows_;
    table.isValid_ = std::move(isValid);
    std::vector<Row> kinds = table.index();
    std::vector<bool> firsts(rows_);
    Row distinct = 0;
    for (Row row = 0; row < rows_; ++row) {
        firsts[row] = kinds[row] == row;
        kinds[row] = firsts[row] ? distinct++ : kinds[kinds[row]];
    }
    if (places != nullptr) {
        *places = std::move(kinds);
    }
    if (distinct < rows_) {
        for (Column& column : table.columns_) {
            column.keep(firsts);
        }
        table.rows_ = distinct;
        table.index();
    }
    return table;
}

std::vector<Row> ConfigurationTable::index() {
    buckets_.assign(std::bit_ceil(2 * rows_ + 2), 0);
    std::vector<Row> firsts(rows_);
    for (Row row = 0; row < rows_; ++row) {
        std::uint64_t hash = 0;
        for (const Column& column : columns_) {
            hash = mixed(hash, column[row]);
        }
        Row& bucket = bucketOf(hash, [this, row](std::size_t parameter) { return level(row, parameter); });
        if (bucket == 0) {
            bucket = row + 1;
        }
        firsts[row] = bucket - 1;
    }
    return firsts;
}

/// The bucket that holds these levels, or the empty one where they belong.
Row& ConfigurationTable::bucketOf(std::uint64_t hash, const std::function<Level(std::size_t)>& levelOf) {
    for (hash = Random(hash).next();; ++hash) {
        Row& bucket = buckets_[hash & (buckets_.size() - 1)];
        std::size_t same = 0;
        while (bucket != 0 && same < columns_.size() && level(bucket - 1, same) == levelOf(same)) {
            ++same;
        }
        if (bucket == 0 || same == columns_.size()) {
            return bucket;
        }
    }
}

std::vector<Level> ConfigurationTable::levels(Row row) const {
    std::vector<Level> all(columns_.size());
    std::ranges::transform(columns_, all.begin(), [row](const Column& column) { return column[row]; });
    return all;
}

Configuration ConfigurationTable::valuesAt(std::span<const Level> levels) const {
    Configuration configuration;
    for (const Level level : levels) {
        configuration.push_back(values_[configuration.size()][level]);
    }
    return configuration;
}

Configuration ConfigurationTable::configuration(Row row) const {
    return valuesAt(levels(row));
}

std::optional<Row> ConfigurationTable::find(std::span<const Level> levels) {
    std::uint64_t hash = 0;
    for (const Level level : levels) {
        hash = mixed(hash, level);
    }
    Row& bucket = bucketOf(hash, [&](std::size_t parameter) { return levels[parameter]; });
    if (bucket != 0) {
        return bucket - 1;
    }
    if (!isOpen() || rows_ == maxRows || !isValid_(valuesAt(levels))) {
        return std::nullopt;
    }
    for (std::size_t parameter = 0; parameter < levels.size(); ++parameter) {
        columns_[parameter].append(levels[parameter]);
    }
    bucket = ++rows_;
    if (2 * rows_ >= buckets_.size()) {
        index();
    }
    return rows_ - 1;
}

std::optional<Row> ConfigurationTable::find(const Configuration& configuration) {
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

std::vector<Row> ConfigurationTable::neighbours(Row row) {
    constexpr std::int64_t manyValues = 128;
    std::vector<Row> found;
    std::vector<Level> probe = levels(row);
    for (std::size_t parameter = 0; parameter < probe.size(); ++parameter) {
        const std::int64_t own = probe[parameter];
        const std::int64_t count = std::ssize(values_[parameter]);
        const bool doubling = count > manyValues;
        for (std::int64_t gap = 1; gap < count; gap += doubling ? gap : 1) {
            for (const std::int64_t other : {own - gap, own + gap}) {
                probe[parameter] = other;
                if (const auto neighbour = other >= 0 && other < count ? find(probe) : std::nullopt) {
                    found.push_back(*neighbour);
                }
            }
        }
        probe[parameter] = own;
    }
    return found;
}

} // namespace tutti

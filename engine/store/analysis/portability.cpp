#include "store/analysis/portability.h"

#include "core/files.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

/// Finds one set's rows in another with the same parameters.
class RowFinder {
public:
    RowFinder(const ResultSet& from, const ResultSet& to)
        : from_(from), to_(to), levels_(to.table.parameters().size()) {
        for (const std::string& name : to.table.parameters()) {
            const std::vector<Value>& theirs = to.table.values(sources_.size());
            std::vector<ConfigurationTable::Level>& map = maps_.emplace_back();
            for (const Value& value : from.table.values(sources_.emplace_back(from.parameter(name).value()))) {
                const auto found = std::ranges::lower_bound(theirs, value, valueLess);
                map.push_back(found == theirs.end() || valueLess(value, *found) ? absent : found - theirs.begin());
            }
        }
    }

    std::optional<Row> operator()(Row row) {
        if (&from_ == &to_) {
            return row;
        }
        for (std::size_t i = 0; i < levels_.size(); ++i) {
            levels_[i] = maps_[i][from_.table.level(row, sources_[i])];
            if (levels_[i] == absent) {
                return std::nullopt;
            }
        }
        return to_.table.find(levels_);
    }

private:
    static constexpr ConfigurationTable::Level absent = ~0U;
    const ResultSet& from_;
    const ResultSet& to_;
    std::vector<std::size_t> sources_;
    std::vector<std::vector<ConfigurationTable::Level>> maps_;
    std::vector<ConfigurationTable::Level> levels_;
};

} // namespace

NamedValues Portability::configurationOf(const Placing& placing) const {
    const std::size_t set = std::ranges::find_if(placing.rows, &std::optional<Row>::has_value) - placing.rows.begin();
    return sets.at(set)->configuration(placing.rows[set].value());
}

std::vector<SharedResults> comparableWith(const SharedResults& first, std::span<const SharedResults> all) {
    std::vector<SharedResults> sets{first};
    std::ranges::copy_if(all, std::back_inserter(sets), [&](const SharedResults& other) {
        const std::string& kernel = other->subject.kernel;
        return other != first && (kernel.empty() || first->subject.kernel.empty() || kernel == first->subject.kernel) &&
               std::ranges::is_permutation(other->table.parameters(), first->table.parameters());
    });
    return sets;
}

Portability portabilityOf(std::vector<SharedResults> sets, std::span<const Row> rows, std::span<const Limit> limits) {
    constexpr std::size_t mostPortable = 5;
    Portability found{std::move(sets)};
    std::vector<std::optional<Row>> bests;
    std::vector<std::vector<std::uint8_t>> allowed;
    for (const SharedResults& set : found.sets) {
        const Goal fastest = set->applicable({.limits = {limits.begin(), limits.end()}});
        bests.push_back(set->best(fastest));
        allowed.push_back(set->allowedBy(fastest.limits));
    }
    const auto findersFrom = [&](const ResultSet& from) {
        std::vector<RowFinder> finders;
        std::ranges::for_each(found.sets, [&](const SharedResults& to) { finders.emplace_back(from, *to); });
        return finders;
    };
    Placing placing{std::vector<std::optional<Row>>(bests.size()), std::vector<double>(bests.size())};
    const auto place = [&](std::vector<RowFinder>& finders, Row row) {
        double inverses = 0;
        placing.working = 0;
        for (std::size_t i = 0; i < finders.size(); ++i) {
            const std::optional<Row> there = placing.rows[i] = finders[i](row);
            const std::vector<double>& times = found.sets[i]->times();
            const bool works = there && allowed[i][*there] != 0 && times[*there] > 0;
            placing.efficiencies[i] = works ? times[bests[i].value()] / times[*there] : there ? 0 : NAN;
            placing.working += works ? 1 : 0;
            inverses += works ? 1 / placing.efficiencies[i] : 0;
        }
        placing.portability = placing.working == 0 ? 0 : static_cast<double>(placing.working) / inverses;
        return std::cref(placing);
    };
    for (std::size_t i = 0; i < bests.size(); ++i) {
        std::vector<RowFinder> finders = findersFrom(*found.sets[i]);
        found.winners.push_back(bests[i] ? std::optional<Placing>(place(finders, *bests[i])) : std::nullopt);
    }
    std::vector<RowFinder> finders = findersFrom(*found.sets.front());
    const auto merit = [](const Placing& one) { return std::pair(one.working, one.portability); };
    for (const Row row : rows) {
        const auto at = std::ranges::upper_bound(found.portable, merit(place(finders, row)), std::greater(), merit);
        if (placing.working > 1 && at - found.portable.begin() < std::ptrdiff_t{mostPortable}) {
            found.portable.insert(at, placing);
            found.portable.resize(std::min(found.portable.size(), mostPortable));
        }
    }
    return found;
}

std::vector<std::string> distinctTitles(std::span<const SharedResults> sets) {
    std::vector<std::string> titles(sets.size());
    const auto distinct = [&] {
        return std::ranges::all_of(
            titles, [&](const std::string& one) { return !one.empty() && std::ranges::count(titles, one) == 1; });
    };
    const std::function<std::string(const ResultSet&)> parts[] = {
        [](const ResultSet& set) { return set.subject.kernel; },
        [](const ResultSet& set) { return set.subject.deviceName; },
        [](const ResultSet& set) { return set.subject.size; },
        [](const ResultSet& set) { return set.subject.device; },
        [](const ResultSet& set) { return Path(set.file).filename().string(); },
        [](const ResultSet& set) { return Path(set.file).parent_path().string(); }};
    for (const auto& part : parts) {
        if (distinct() || std::ranges::all_of(sets, [&](const auto& set) { return part(*set) == part(*sets[0]); })) {
            continue;
        }
        for (std::size_t i = 0; i < sets.size(); ++i) {
            const std::string text = part(*sets[i]);
            titles[i] += (titles[i].empty() || text.empty() ? "" : ", ") + text;
        }
    }
    for (std::size_t i = 0; i < sets.size(); ++i) {
        if (titles[i].empty()) {
            titles[i] = sets[i]->title();
        }
    }
    return titles;
}

} // namespace tutti

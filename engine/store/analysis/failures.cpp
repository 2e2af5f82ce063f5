#include "store/analysis/failures.h"

#include "core/lists.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

/// How many results lie in any rectangle of two columns' bins.
class RectangleCounts {
public:
    RectangleCounts(const BinnedColumn& a, const BinnedColumn& b, std::span<const Rank> ranks)
        : width_(a.count() + 1), sums_(width_ * (b.count() + 1)) {
        for (const Rank rank : ranks) {
            ++sums_[(b.bins[rank] + 1) * width_ + a.bins[rank] + 1];
        }
        for (std::size_t at = width_; at < sums_.size(); ++at) {
            sums_[at] += at % width_ == 0 ? 0 : sums_[at - 1] + sums_[at - width_] - sums_[at - width_ - 1];
        }
    }

    double within(const Brush& a, const Brush& b) const {
        const auto below = [this](std::size_t x, std::size_t y) { return sums_[y * width_ + x]; };
        return below(a.last + 1, b.last + 1) - below(a.first, b.last + 1) - below(a.last + 1, b.first) +
               below(a.first, b.first);
    }

private:
    std::size_t width_;
    std::vector<std::uint32_t> sums_;
};

/// The whole column first; then one value, or all from a value up or down.
std::vector<Brush> stretchesOf(const Ranking& ranking, std::size_t column) {
    const std::size_t last = ranking.columns[column].count() - 1;
    const std::size_t step = 1 + last / 32;
    std::vector<Brush> all{{column, 0, last}};
    for (std::size_t bin = 0; bin <= last; bin += step) {
        all.push_back({column, bin, std::min(bin + step - 1, last)});
        if (bin > 0 && bin < last) {
            append(all, {{column, 0, bin}, {column, bin, last}});
        }
    }
    return all;
}

class RegionFinder {
public:
    RegionFinder(const Ranking& ranking, const Selection& sample)
        : ranking_(ranking), columns_(std::min<std::size_t>(ranking.parameters, 32)),
          failed_(std::ranges::lower_bound(sample, ranking.firstFailure), sample.end()),
          fewest_(failed_.size() == 1 ? 1 : std::max(2.0, 0.03 * static_cast<double>(failed_.size()))) {
        const std::span<const Rank> worked = std::span(sample).first(sample.size() - failed_.size());
        odds_ = static_cast<double>(failed_.size()) / std::max(1.0, static_cast<double>(worked.size()));
        for (std::size_t a = 0; a < columns_; ++a) {
            for (std::size_t b = a; b < columns_; ++b) {
                worked_.emplace_back(ranking.columns[a], ranking.columns[b], worked);
            }
        }
    }

    /// Regions that nearly always fail come first. Then any will do where failures are four times as likely, unless
    /// one of so many regions would be that bad by chance.
    std::vector<Brush> next() {
        std::vector<Brush> bounds = best(std::max(10.0, 4 * odds_), false);
        if (bounds.empty()) {
            bounds = best(4 * odds_, true);
        }
        std::erase_if(failed_, [&](Rank rank) { return holds(bounds, rank); });
        return bounds;
    }

    bool holds(const std::vector<Brush>& bounds, Rank rank) const {
        return std::ranges::all_of(bounds, [&](const Brush& brush) {
            const std::size_t bin = ranking_.columns[brush.column].bins[rank];
            return bin >= brush.first && bin <= brush.last;
        });
    }

private:
    /// The region with the most failures that are in none yet, less `penalty` for each result that worked.
    std::vector<Brush> best(double penalty, bool beyondChance) const {
        std::vector<Brush> found;
        double highest = fewest_ - 0.75;
        double tried = 0;
        double surprise = 0;
        auto worked = worked_.begin();
        for (std::size_t a = 0; a < columns_; ++a) {
            for (std::size_t b = a; b < columns_; ++b, ++worked) {
                const RectangleCounts failed(ranking_.columns[a], ranking_.columns[b], failed_);
                const std::vector<Brush> others = stretchesOf(ranking_, b);
                const std::vector<Brush> own = stretchesOf(ranking_, a);
                for (const Brush& one : std::span(own).subspan(1)) {
                    for (const Brush& other : a == b ? std::span(others).first(1) : std::span(others).subspan(1)) {
                        const double score =
                            failed.within(one, other) - penalty * worked->within(one, other) - (a == b ? 0 : 0.5);
                        ++tried;
                        if (score > highest) {
                            const double count = failed.within(one, other);
                            const double expected = (count + worked->within(one, other)) * odds_ / (1 + odds_);
                            surprise = count * std::log(count / expected) - count +
                                       expected; // Poisson's log-likelihood ratio.
                            highest = score;
                            found = a == b ? std::vector{one} : std::vector{one, other};
                        }
                    }
                }
            }
        }
        return beyondChance && surprise < std::log(tried) ? std::vector<Brush>() : found;
    }

    const Ranking& ranking_;
    std::size_t columns_;
    Selection failed_;
    double fewest_;
    double odds_;
    std::vector<RectangleCounts> worked_; ///< For each pair of columns.
};

} // namespace

Failures failuresOf(const Ranking& ranking, const Selection& selection) {
    constexpr std::size_t mostRegions = 6;
    constexpr std::size_t mostResults = 40'000;
    const auto statusOf = [&](Rank rank) {
        return rank < ranking.firstFailure ? Status::Ok : ranking.set->statuses[ranking.rows[rank]];
    };
    Failures failures;
    for (const Rank rank : selection) {
        failures.counts.add(statusOf(rank));
    }
    if (failures.counts.failed() == 0 || failures.counts[Status::Ok] == 0) {
        failures.elsewhere = failures.counts.failed();
        return failures;
    }
    RegionFinder finder(ranking, sampleOf(selection, mostResults));
    for (std::vector<Brush> bounds; failures.regions.size() < mostRegions && !(bounds = finder.next()).empty();) {
        failures.regions.push_back({bounds});
    }
    for (const Rank rank : selection) {
        bool placed = false;
        for (FailureRegion& region : failures.regions) {
            if (finder.holds(region.bounds, rank)) {
                region.counts.add(statusOf(rank));
                placed = true;
            }
        }
        failures.elsewhere += placed || rank < ranking.firstFailure ? 0 : 1;
    }
    return failures;
}

} // namespace tutti

#include "plots/timeline/rank_summary.h"

namespace tutti {

using namespace trace;

namespace {

constexpr std::size_t slicesInAFold = 16;
constexpr std::size_t foldsInAFold = 4;
/// A fold that is narrower than this is drawn as a whole.
constexpr double finestFoldPixels = 3;

Band bandOf(const Label& label, bool hasKernels) {
    if (label.isCollective || (!hasKernels && label.kind == Kind::Wait)) {
        return Band::Communication;
    }
    if (label.kind == Kind::Copy) {
        return Band::Copies;
    }
    return label.kind == (hasKernels ? Kind::Kernel : Kind::Work) ? Band::Computation : Band::None;
}

} // namespace

std::vector<Band> bandsOf(const Trace& trace, bool hasKernels) {
    std::vector<Band> bands(trace.labels.size());
    std::ranges::transform(trace.labels, bands.begin(), [=](const Label& label) { return bandOf(label, hasKernels); });
    return bands;
}

/// Spreads the time of one lane over the columns.
class RankSummary::Measurer {
public:
    Measurer(const Lane& lane, const Levels& levels, const std::vector<Band>& bands, Range view,
             std::span<Column> columns)
        : lane_(lane), levels_(levels), bands_(bands), view_(view), columns_(columns),
          scale_(static_cast<double>(columns.size()) / static_cast<double>(view.length())),
          lastX_(static_cast<double>(columns.size()) - 0.001),
          grain_(static_cast<Time>(std::min(finestFoldPixels / scale_, 1e18))) {}

    void addFolds(std::size_t level, std::size_t first) {
        const std::vector<Fold>& folds = levels_[level];
        for (std::size_t i = first; i < std::min(first + foldsInAFold, folds.size()); ++i) {
            const Fold& fold = folds[i];
            if (fold.end < view_.start || fold.start > view_.end) {
                continue;
            }
            if (fold.end - fold.start < grain_) {
                addWhole(fold);
            } else if (level > 0) {
                addFolds(level - 1, i * foldsInAFold);
            } else {
                addSlices(i * slicesInAFold);
            }
        }
    }

private:
    double xOf(Time time) const { return std::clamp(static_cast<double>(time - view_.start) * scale_, 0.0, lastX_); }

    /// Gives `add` each column that the range touches, with the share of it that lies in the range.
    template <typename Add>
    void spread(Range range, Add add) {
        double left = xOf(range.start);
        const double right = xOf(range.end);
        int x = static_cast<int>(left);
        for (const int last = static_cast<int>(right); x < last; left = ++x) {
            add(columns_[x], static_cast<float>(x + 1 - left));
        }
        add(columns_[x], static_cast<float>(right - left));
    }

    void addWhole(const Fold& fold) {
        const float perTime = 1 / std::max(1.0F, static_cast<float>(fold.end - fold.start));
        spread({fold.start, fold.end}, [&](Column& column, float share) {
            for (std::size_t band = 0; band < bandCount; ++band) {
                column[band] += share * perTime * fold.covered[band];
            }
        });
    }

    void addSlices(std::size_t first) {
        for (std::size_t i = first; i < std::min(first + slicesInAFold, lane_.slices.size()); ++i) {
            const Slice& slice = lane_.slices[i];
            if (const auto band = static_cast<std::size_t>(bands_[slice.label]); band < bandCount) {
                spread(slice.range(), [band](Column& column, float share) { column[band] += share; });
            }
        }
    }

    const Lane& lane_;
    const Levels& levels_;
    const std::vector<Band>& bands_;
    Range view_;
    std::span<Column> columns_;
    double scale_;
    double lastX_;
    Time grain_;
};

void RankSummary::add(LaneId lane) {
    const trace::Column<Slice>& slices = trace_->lanes[lane].slices;
    Levels levels(1);
    levels[0].resize((slices.size() + slicesInAFold - 1) / slicesInAFold);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        Fold& fold = levels[0][i / slicesInAFold];
        fold.start = slices[i - i % slicesInAFold].start;
        fold.end = slices[i].end;
        if (const auto band = static_cast<std::size_t>((*bands_)[slices[i].label]); band < bandCount) {
            fold.covered[band] += static_cast<float>(slices[i].length());
        }
    }
    while (levels.back().size() > foldsInAFold) {
        const std::vector<Fold>& parts = levels.back();
        std::vector<Fold> folds((parts.size() + foldsInAFold - 1) / foldsInAFold);
        for (std::size_t i = 0; i < parts.size(); ++i) {
            Fold& fold = folds[i / foldsInAFold];
            fold.start = parts[i - i % foldsInAFold].start;
            fold.end = parts[i].end;
            std::ranges::transform(fold.covered, parts[i].covered, fold.covered.begin(), std::plus());
        }
        levels.push_back(std::move(folds));
    }
    lanes_.push_back(lane);
    levels_.push_back(std::move(levels));
}

void RankSummary::measure(Range view, std::span<Column> columns) const {
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
        Measurer(trace_->lanes[lanes_[i]], levels_[i], *bands_, view, columns).addFolds(levels_[i].size() - 1, 0);
    }
}

} // namespace tutti

#include "trace/building/merge.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"
#include "trace/building/clock_shifts.h"
#include "trace/building/families.h"

#include <fmt/format.h>
#include <malloc.h>
#include <numeric>

namespace tutti::trace {
namespace {

class Merger {
public:
    explicit Merger(std::size_t links) {
        whole_.tracks.push_back({.name = "Whole trace"});
        whole_.links.reserve(links);
        whole_.span = whole_.extent = {INT64_MAX, INT64_MIN};
    }

    void add(Trace part, JobRank rank) {
        shift_ = rank.shift;
        firstTrack_ = rank.track = whole_.tracks.size();
        firstLane_ = whole_.lanes.size();
        addLabels(part);
        addTracks(part, rank.number);
        addLanes(part);
        for (Counter& counter : part.counters) {
            counter.track += firstTrack_;
            for (Sample& sample : counter.samples) {
                sample.time += shift_;
            }
            whole_.counters.push_back(std::move(counter));
        }
        for (const Link& link : part.links) {
            whole_.links.push_back({moved(link.from), moved(link.to), labels_[link.label]});
        }
        widen(whole_.span, part.span);
        widen(whole_.extent, part.extent);
        addOnce(formats_, part.format);
        whole_.pajeUnit = part.pajeUnit ? part.pajeUnit : whole_.pajeUnit;
        append(whole_.warnings, std::move(part.warnings));
        whole_.badEvents += part.badEvents;
        whole_.truncated = whole_.truncated || part.truncated;
        whole_.ranks.push_back(std::move(rank));
    }

    Trace finish() && {
        whole_.format = join(formats_, " and ");
        std::vector<Link>& links = whole_.links;
        std::ranges::sort(links, [](const Link& left, const Link& right) {
            return left.from.time != right.from.time ? left.from.time < right.from.time
                                                     : std::tie(left.to.track, left.to.time, left.from.track) <
                                                           std::tie(right.to.track, right.to.time, right.from.track);
        });
        whole_.orderLinksByEnd();
        forEachInParallel(whole_.lanes.size(), [this](std::size_t lane) { whole_.lanes[lane].summarise(); });
        findFamilies(whole_);
        return std::move(whole_);
    }

private:
    void widen(Range& range, Range own) const {
        range = {std::min(range.start, own.start + shift_), std::max(range.end, own.end + shift_)};
    }

    Link::End moved(Link::End end) const {
        end.slice.lane += end.slice ? firstLane_ : 0;
        return {end.time + shift_, end.track + firstTrack_, end.slice};
    }

    void addLabels(const Trace& part) {
        labels_ = listOf(part.labels, [this](const Label& label) {
            return known_.get(label.category, [] { return NameMap<LabelId>(); }).get(label.name, [&] {
                whole_.labels.push_back(label);
                return static_cast<LabelId>(whole_.labels.size() - 1);
            });
        });
    }

    void addTracks(Trace& part, int number) {
        const auto offset = [](std::vector<std::uint32_t>& ids, std::size_t first) {
            std::ranges::for_each(ids, [first](std::uint32_t& id) { id += first; });
        };
        whole_.tracks[Trace::root].children.push_back(firstTrack_);
        part.tracks[Trace::root].name = fmt::format("Rank {}", number);
        for (Track& track : part.tracks) {
            track.parent = track.parent == none ? Trace::root : track.parent + firstTrack_;
            track.rank = whole_.ranks.size();
            offset(track.children, firstTrack_);
            offset(track.lanes, firstLane_);
            offset(track.counters, whole_.counters.size());
            whole_.tracks.push_back(std::move(track));
        }
    }

    void addLanes(Trace& part) {
        DetailsStore::Copier copy(part.details, whole_.details);
        for (Lane& lane : part.lanes) {
            lane.track += firstTrack_;
            for (Slice& slice : lane.slices) {
                slice = {slice.start + shift_, slice.end + shift_, labels_[slice.label], copy(slice.details)};
            }
            whole_.lanes.push_back(std::move(lane));
        }
    }

    Trace whole_;
    NameMap<NameMap<LabelId>> known_; ///< By category and name.
    std::vector<std::string> formats_;

    // Of the part in hand.
    Time shift_ = 0;
    TrackId firstTrack_ = 0;
    LaneId firstLane_ = 0;
    std::vector<LabelId> labels_;
};

} // namespace

Trace mergeRanks(std::vector<Trace> parts, std::vector<JobRank> ranks, const std::stop_token& stop) {
    const std::vector<ClockShift> shifts = clockShiftsOf(parts);
    Merger merger(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(),
                                        [](const Trace& part) { return part.links.size(); }));
    constexpr std::size_t trims = 16;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        throwIfStopped(stop);
        ranks[i].shift = shifts[i].time;
        if (shifts[i].isGuess) {
            parts[i].warnings.push_back(
                {{ranks[i].file},
                 fmt::format(
                     "its times lie apart from those of rank {}, and no collective ties them together, so the two "
                     "are shown as starting at once",
                     ranks[0].number)});
        }
        merger.add(std::move(parts[i]), ranks[i]);
        if (i % (parts.size() / trims + 1) == 0) {
            malloc_trim(0); // A part's arrays are too small for malloc to give back by itself.
        }
    }
    return std::move(merger).finish();
}

} // namespace tutti::trace

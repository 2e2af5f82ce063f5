#include "trace/analysis/utilisation.h"

#include "core/lists.h"
#include "core/parallel.h"

namespace tutti::trace {

UtilisationIndex::UtilisationIndex(const Trace& trace, const Topology& topology, const std::stop_token& stop)
    : trace_(trace), topology_(topology) {
    findSubjects();
    for (std::uint32_t subject = 0; subject < subjects_.size(); ++subject) {
        cutIntoBlocks(subject);
    }
    forEachInParallel(blocks_.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        Block& block = blocks_[index];
        block.survey = survey(trace, topology, subjects_[block.subject], block.part);
    });
}

void UtilisationIndex::findSubjects() {
    std::vector<bool> owned(trace_.tracks.size());
    subjects_.reserve(topology_.devices().size());
    for (const Topology::Device& device : topology_.devices()) {
        SurveyedTracks& subject = subjects_.emplace_back(SurveyedTracks{device.tracks, device.tracks});
        if (const TrackId partner = topology_.partnerOf(device.track); partner != none) {
            subject.own.push_back(partner);
        }
        std::ranges::for_each(subject.own, [&](TrackId track) { owned[track] = true; });
    }
    std::map<std::uint32_t, SurveyedTracks> unowned;
    for (TrackId track = 0; track < owned.size(); ++track) {
        if (!owned[track] && topology_.trackHolds(track, Kind::Copy)) {
            unowned[trace_.tracks[track].rank].own.push_back(track);
        }
    }
    for (std::size_t device = 0; device < subjects_.size(); ++device) {
        if (const auto ofRank = unowned.find(trace_.tracks[topology_.devices()[device].track].rank);
            ofRank != unowned.end()) {
            subjects_[device].shared = ofRank->second.own;
            append(ofRank->second.working, subjects_[device].working);
        }
    }
    append(subjects_, listOf(unowned, [](const auto& entry) { return entry.second; }));
}

// A block starts with a slice of the fullest lane, so that no gap between kernels is cut in two.
void UtilisationIndex::cutIntoBlocks(std::uint32_t subject) {
    SurveyedTracks& tracks = subjects_[subject];
    std::span<const Slice> fullest;
    std::size_t lanes = 0;
    for (const TrackId track : tracks.working) {
        for (const LaneId lane : trace_.tracks[track].lanes) {
            ++lanes;
            if (topology_.holds(lane, topology_.computeKind()) && trace_.lanes[lane].slices.size() > fullest.size()) {
                fullest = trace_.lanes[lane].slices;
            }
        }
    }
    const std::size_t size = std::max<std::size_t>(1024, 16 * lanes); // Each block searches every lane.
    const std::size_t first = blocks_.size();
    Time start = trace_.span.start;
    for (std::size_t index = size; index < fullest.size(); index += size) {
        const Slice& slice = fullest[index];
        if (trace_.labels[slice.label].kind == topology_.computeKind() && slice.start > start && slice.length() > 0) {
            blocks_.push_back({subject, {{std::exchange(start, slice.start), slice.start}}});
        }
    }
    blocks_.push_back({subject, {.range = {start, trace_.span.end}, .isLast = true}});
    blocks_[first].part.isFirst = true;
    for (std::size_t block = blocks_.size(); block-- > first && tracks.lastBusy == INT64_MIN;) {
        if (const Ranges busy = busyTimeOf(trace_, topology_, tracks, blocks_[block].part.range); !busy.empty()) {
            tracks.lastBusy = busy.back().end;
        }
    }
}

Utilisation UtilisationIndex::within(Range range, const std::stop_token& stop) const {
    std::vector<const Block*> used;
    std::vector<Block> cut;
    cut.reserve(2 * subjects_.size()); // So that they stay where they are.
    for (const Block& block : blocks_) {
        const Range own = block.part.range;
        const SurveyedRange part{clipped(own, range), own.start <= range.start, own.end >= range.end};
        if (part.range.length() == 0 && own != range) {
            continue;
        }
        const bool isWhole =
            part.range == own && part.isFirst == block.part.isFirst && part.isLast == block.part.isLast;
        used.push_back(isWhole ? &block : &cut.emplace_back(Block{block.subject, part}));
    }
    forEachInParallel(cut.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        cut[index].survey = survey(trace_, topology_, subjects_[cut[index].subject], cut[index].part);
    });

    Utilisation found{listOf(topology_.devices(), [this](const Topology::Device& device) {
        const bool isStream = trace_.tracks[device.track].isStream;
        return DeviceUse{device.track, isStream ? trace_.pathOf(device.track) : trace_.nameOf(device.track),
                         device.rank};
    })};
    std::map<FamilyId, CopyUse> copies;
    for (const Block* block : used) {
        if (block->subject < found.devices.size()) {
            found.devices[block->subject].add(block->survey.use);
        }
        for (const auto& [family, copy] : block->survey.copies) {
            copies[family].add(copy);
        }
    }
    found.copies.reserve(copies.size());
    for (const auto& [family, copy] : copies) {
        found.copies.emplace_back(copy).name = trace_.families[family].name;
    }
    std::ranges::sort(found.copies, [](const CopyUse& left, const CopyUse& right) {
        return std::tie(right.total, left.name) < std::tie(left.total, right.name);
    });
    return found;
}

} // namespace tutti::trace

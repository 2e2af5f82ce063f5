#include "trace/analysis/lane_pieces.h"

#include "core/process.h"

namespace tutti::trace {

std::vector<LanePieces> sharesOf(const Trace& trace, std::span<const LaneId> lanes, Range range) {
    LanePieces whole;
    std::size_t count = 0;
    for (const LaneId lane : lanes) {
        std::span<const Slice> slices = trace.lanes[lane].touching(range);
        const auto onlyTouches = [range](const Slice& own) {
            return own.length() > 0 && lengthWithin(own, range) == 0;
        };
        if (!slices.empty() && onlyTouches(slices.front())) {
            slices = slices.subspan(1);
        }
        if (!slices.empty() && onlyTouches(slices.back())) {
            slices = slices.first(slices.size() - 1);
        }
        if (!slices.empty()) {
            whole.push_back({lane, slices});
            count += slices.size();
        }
    }
    // Each share has sums of its own for every name, so more of them would cost more than they save.
    constexpr std::size_t mostShares = 8;
    constexpr std::size_t smallestShare = 1 << 15;
    const std::size_t size = std::max(smallestShare, count / std::min<std::size_t>(usableCores(), mostShares) + 1);
    std::vector<LanePieces> shares(1);
    std::size_t room = size;
    for (LanePiece piece : whole) {
        while (piece.slices.size() > room) {
            if (room > 0) {
                shares.back().push_back({piece.lane, piece.slices.first(room)});
            }
            piece.slices = piece.slices.subspan(room);
            shares.emplace_back();
            room = size;
        }
        shares.back().push_back(piece);
        room -= piece.slices.size();
    }
    return shares;
}

} // namespace tutti::trace

#include "capture/probe/watching.h"

#include <atomic>
#include <mutex>
#include <sys/stat.h>

namespace tutti::probe {
namespace {

/// It gives the start and the size of each block, and then a zero.
using BlockFinder = const std::uint64_t* (*)();

std::atomic<BlockFinder> blockFinder = nullptr;
thread_local bool tritonIsTuning = false;
thread_local const char* latestClaim = nullptr;

struct MatchCounts {
    std::mutex mutex;
    std::map<const WantedLaunch*, std::size_t> counts;
};

/// Of several reasons, that of a swap with the launch's own geometry tells most.
void chooseSwap(const ProgramLaunch& launch, LoggedLaunch& entry) {
    const std::vector<Swap>& swaps = order()->swaps;
    for (std::size_t place = 0; place < swaps.size() && !entry.swap; ++place) {
        const std::string difference = swaps[place].pattern.differenceOf(launch);
        if (difference.empty()) {
            entry.swap = place;
        }
        if (entry.made.obstacle.empty() || swaps[place].pattern.launch == launch.launch) {
            entry.made.obstacle = difference;
        }
    }
}

} // namespace

bool matters(std::string_view symbol) {
    return order()->job != Order::Job::Record && symbol.find(order()->kernel) != std::string_view::npos;
}

LoggedLaunch judge(const ProgramLaunch& launch) {
    LoggedLaunch entry{.isTrial = tritonIsTuning};
    if (order()->job == Order::Job::Survey) {
        entry.made = launch;
        return entry;
    }
    entry.made = {.function = launch.function, .language = launch.language, .correlation = launch.correlation};
    if (!entry.isTrial) {
        chooseSwap(launch, entry);
    }
    return entry;
}

const WantedLaunch* claim(const LoggedLaunch& judged, const ProgramLaunch& launch) {
    auto& matches = lasting<MatchCounts>();
    const std::scoped_lock lock(matches.mutex);
    for (const WantedLaunch& wanted : order()->wanted) {
        if (!judged.isTrial && wanted.pattern.differenceOf(launch).empty() &&
            matches.counts[&wanted]++ == wanted.skipped && mkdir(wanted.folder.c_str(), 0700) == 0) {
            latestClaim = wanted.folder.c_str();
            return &wanted;
        }
    }
    return nullptr;
}

std::vector<Allocation> blocksInUse() {
    std::vector<Allocation> blocks;
    const BlockFinder find = blockFinder;
    for (const std::uint64_t* pair = find != nullptr ? find() : nullptr; pair != nullptr && *pair != 0; pair += 2) {
        blocks.push_back({pair[0], pair[1]});
    }
    std::ranges::sort(blocks, {}, &Allocation::start);
    return blocks;
}

Bytes ParameterRecipe::bytesFor(const std::vector<Parameter>& given) const {
    Bytes made = bytes;
    for (const Piece& piece : pieces) {
        const Parameter& source = given.at(piece.parameter);
        if (piece.from + piece.bytes > source.bytes.size() || piece.position + piece.bytes > made.size()) {
            throw std::length_error("the winner's arguments do not fit those of the program's kernel");
        }
        std::memcpy(&made[piece.position], &source.bytes[piece.from], piece.bytes);
        if (piece.shift != 0) {
            const Address shifted = source.wordAt(piece.from) + piece.shift;
            std::memcpy(&made[piece.position], &shifted, sizeof shifted);
        }
    }
    return made;
}

} // namespace tutti::probe

// The hooks in app/python/tutti/_hooks.py call these.
extern "C" {

void tuttiProbeSetTuning(int isTuning) {
    tutti::probe::tritonIsTuning = isTuning != 0;
}

/// The folder of the launch that this thread has saved since the last call, or null.
const char* tuttiProbeTakeSavedFolder() {
    return std::exchange(tutti::probe::latestClaim, nullptr);
}

void tuttiProbeSetBlockFinder(tutti::probe::BlockFinder finder) {
    tutti::probe::blockFinder = finder;
}
}

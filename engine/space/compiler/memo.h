// Remembers how many configurations lie inside a loop, by the loop's context.
#pragma once

#include "space/compiler/nest.h"
#include "space/count.h"

namespace tutti::lanai {

class Memo {
public:
    static constexpr std::uint64_t stepsOfALookUp = 12;

    /// It stops growing when `room`, which memos share, has run out. That is in bytes.
    Memo(const Loop& loop, std::size_t& room)
        : context_(loop.context), room_(room), resting_(loop.contextRepeats ? 0 : never) {}

    /// Whether to use it this time. It rests while its loop is about as quick to run as to look up.
    bool wanted() { return resting_ == 0 || --resting_ == 0; }
    const Count* find(const std::int64_t* registers);
    /// `steps` is what the count cost.
    void store(const std::int64_t* registers, Count count, std::uint64_t steps);
    /// For a count that is not worth storing.
    void skip(std::uint64_t steps);

private:
    static constexpr std::uint64_t never = UINT64_MAX;

    /// The bucket of the key that `keyAt` gives, or the empty one where it belongs.
    template <typename KeyAt>
    std::uint32_t& bucketOf(KeyAt keyAt);
    bool grow();

    const std::vector<Register>& context_;
    std::size_t& room_;
    std::vector<std::uint32_t> buckets_ = std::vector<std::uint32_t>(16); ///< Entry + 1. At most half are full.
    std::vector<std::int64_t> keys_;
    std::vector<Count> counts_;

    std::uint64_t resting_;
    std::uint64_t hits_ = 0;
    std::uint64_t misses_ = 0;
    std::uint64_t missSteps_ = 0;
};

} // namespace tutti::lanai

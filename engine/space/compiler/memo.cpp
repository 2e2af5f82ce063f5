#include "space/compiler/memo.h"

namespace tutti::lanai {

template <typename KeyAt>
std::uint32_t& Memo::bucketOf(KeyAt keyAt) {
    const std::size_t width = context_.size();
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < width; ++i) {
        hash = (hash + keyAt(i)) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    for (;; ++hash) {
        std::uint32_t& bucket = buckets_[hash & (buckets_.size() - 1)];
        std::size_t same = 0;
        while (bucket != 0 && same < width && keys_[(bucket - 1) * width + same] == keyAt(same)) {
            ++same;
        }
        if (bucket == 0 || same == width) {
            return bucket;
        }
    }
}

const Count* Memo::find(const std::int64_t* registers) {
    const std::uint32_t bucket = bucketOf([&](std::size_t i) { return registers[context_[i]]; });
    hits_ += bucket != 0 ? 1 : 0;
    return bucket != 0 ? &counts_[bucket - 1] : nullptr;
}

bool Memo::grow() {
    const std::size_t added = buckets_.size() / 2 * (context_.size() * sizeof(std::int64_t) + sizeof(Count) + 8);
    if (added > room_) {
        return false;
    }
    room_ -= added;
    buckets_.assign(2 * buckets_.size(), 0);
    for (std::uint32_t entry = 0; entry < counts_.size(); ++entry) {
        bucketOf([&](std::size_t i) { return keys_[entry * context_.size() + i]; }) = entry + 1;
    }
    return true;
}

void Memo::store(const std::int64_t* registers, Count count, std::uint64_t steps) {
    if (2 * counts_.size() < buckets_.size() || grow()) {
        bucketOf([&](std::size_t i) { return registers[context_[i]]; }) = counts_.size() + 1;
        counts_.push_back(count);
        for (const Register value : context_) {
            keys_.push_back(registers[value]);
        }
    }
    skip(steps);
}

void Memo::skip(std::uint64_t steps) {
    constexpr std::uint64_t trial = 1024;
    constexpr std::uint64_t costlyLoop = 400; // Beside such a loop, a look-up is worth trying whatever the odds.
    missSteps_ += steps;
    if (++misses_ == trial) {
        const std::uint64_t typical = missSteps_ / trial;
        if (typical < costlyLoop && hits_ * typical < (hits_ + 2 * misses_) * stepsOfALookUp) {
            resting_ = 100 * trial;
        }
        hits_ = misses_ = missSteps_ = 0;
    }
}

} // namespace tutti::lanai

#include "space/compiler/walker.h"

namespace tutti::lanai {

Walker::Walker(const Space& space, const Model& model, const Nest& nest, std::uint64_t effort, std::stop_token stop)
    : VirtualMachine(space, model, nest, effort, std::move(stop)) {
    memos_.reserve(nest.loops.size());
    for (const Loop& loop : nest.loops) {
        memos_.emplace_back(loop, room_);
    }
}

template <typename Inside>
Count Walker::sumOver(std::size_t depth, Inside inside) {
    const Loop& loop = nest().loops[depth];
    const Candidates candidates = open(depth);
    if (!loop.isolated) {
        Count total = 0;
        for (std::int64_t i = 0; i < candidates.count; ++i) {
            if (enter(depth, candidates, i)) {
                total += inside();
            }
        }
        return total;
    }
    // What is inside is the same for each value, so one stands for all.
    std::int64_t passing = candidates.count;
    std::int64_t last = 0;
    if (!loop.body.empty() || candidates.divisors != nullptr) {
        passing = 0;
        for (std::int64_t i = 0; i < candidates.count; ++i) {
            if (enter(depth, candidates, i)) {
                ++passing;
                last = i;
            }
        }
    }
    return passing > 0 && enter(depth, candidates, last) ? static_cast<Count>(passing) * inside() : 0;
}

Count Walker::count(std::size_t depth) {
    if (depth == memos_.size()) {
        finish();
        return 1;
    }
    const auto inside = [this, depth] { return count(depth + 1); };
    Memo& memo = memos_[depth];
    if (!memo.wanted()) {
        return sumOver(depth, inside);
    }
    charge(Memo::stepsOfALookUp);
    if (const Count* known = memo.find(registers())) {
        return *known;
    }
    const std::uint64_t before = steps();
    const Count total = sumOver(depth, inside);
    memo.store(registers(), total, steps() - before);
    return total;
}

template <typename Inside>
Count Walker::sumAt(std::size_t depth, std::size_t split, Inside inside) {
    return depth == split ? inside() : sumOver(depth, [&] { return sumAt(depth + 1, split, inside); });
}

std::size_t Walker::depthWith(std::uint64_t tasks) {
    struct Enough {};
    std::size_t depth = 1;
    try {
        for (; depth + 1 < memos_.size(); ++depth) {
            std::uint64_t reached = 0;
            sumAt(0, depth, [&] { return ++reached < tasks ? Count{1} : throw Enough(); });
        }
    } catch (const Enough&) {
        return depth;
    }
    return std::min(depth, memos_.size());
}

Count Walker::share(std::size_t split, std::atomic<std::uint64_t>& claims) {
    std::uint64_t task = 0;
    std::uint64_t claimed = claims++;
    return sumAt(0, split, [&] {
        if (task++ != claimed) {
            return Count{0};
        }
        const Count found = count(split);
        claimed = claims++;
        return found;
    });
}

std::uint64_t Walker::list(RowSink& sink, std::uint64_t most) {
    sink_ = &sink;
    most_ = most;
    const Configuration fixed = fixedValues();
    ParameterSet looped;
    for (const Loop& loop : nest().loops) {
        looped.set(loop.parameter);
    }
    for (std::size_t parameter = 0; parameter < fixed.size(); ++parameter) {
        if (!looped[parameter]) {
            sink.set(parameter, fixed[parameter]);
        }
    }
    listFrom(0);
    return listed_;
}

/// The memos hold only dead ends here, since everything else must be visited anyway.
void Walker::listFrom(std::size_t depth) {
    if (depth == memos_.size()) {
        finish();
        for (; told_ < depth; ++told_) {
            sink_->set(nest().loops[told_].parameter, valueAt(told_));
        }
        sink_->endRow();
        ++listed_;
        return;
    }
    Memo& memo = memos_[depth];
    const bool remembering = memo.wanted();
    if (remembering && memo.find(registers()) != nullptr) {
        return;
    }
    const std::uint64_t stepsBefore = steps();
    const std::uint64_t listedBefore = listed_;
    const Candidates candidates = open(depth);
    for (std::int64_t i = 0; i < candidates.count && listed_ < most_; ++i) {
        if (enter(depth, candidates, i)) {
            told_ = std::min(told_, depth);
            listFrom(depth + 1);
        }
    }
    if (remembering && listed_ == listedBefore) {
        memo.store(registers(), 0, steps() - stepsBefore);
    } else if (remembering) {
        memo.skip(steps() - stepsBefore);
    }
}

} // namespace tutti::lanai

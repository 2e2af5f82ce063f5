// Runs a nest's loops one value at a time, for one thread.
#pragma once

#include "space/compiler/nest.h"
#include "space/space.h"

#include <stop_token>
#include <unordered_map>

namespace tutti::lanai {

/// Thrown when a job has used the effort that it was given.
struct OutOfEffort {};

/// The values of a loop that are left after solving. Its body may still remove any of them.
struct Candidates {
    std::int64_t count = 0;
    std::int64_t first = 0; ///< The lowest.
    std::int64_t step = 1;
    const std::int64_t* divisors = nullptr; ///< Where to take values from instead; some may be off the progression.
    bool falling = false;                   ///< They were declared from the highest down.

    std::int64_t at(std::int64_t index) const { return divisors != nullptr ? divisors[index] : first + index * step; }
    void drop(std::int64_t lowest);
};

class VirtualMachine {
public:
    /// `effort` is in steps, of which trying a value is one, and two instructions another.
    VirtualMachine(const Space& space, const Model& model, const Nest& nest, std::uint64_t effort,
                   std::stop_token stop);

    const Nest& nest() const { return nest_; }
    const std::int64_t* registers() const { return integers_.data(); }
    std::uint64_t steps() const { return steps_; }

    /// Starts a loop, inside the values that the outer ones now have.
    Candidates open(std::size_t depth);

    /// Gives the loop one of its candidates, and tells whether its filters pass.
    bool enter(std::size_t depth, const Candidates& candidates, std::int64_t index) {
        const std::int64_t value = candidates.at(candidates.falling ? candidates.count - 1 - index : index);
        const bool off =
            candidates.divisors != nullptr && candidates.step != 1 && (value - candidates.first) % candidates.step != 0;
        return !off && choose(depth, value);
    }

    /// Likewise for a choice: a value of a progression, or a place in a list.
    bool choose(std::size_t depth, std::int64_t choice) {
        const Loop& loop = nest_.loops[depth];
        charge(1 + loop.body.size() / 2);
        choices_[depth] = integers_[loop.value] = choice;
        if (loop.list) {
            takeFromList(loop, choice);
        }
        return run(loop.body);
    }

    std::int64_t choice(std::size_t depth) const { return choices_[depth]; }
    Value valueAt(std::size_t depth) const;
    /// The parameters that have no loop, with the others left false.
    Configuration fixedValues() const;

    /// Inside all the loops: raises the error of any value that failed.
    void finish() {
        if (integers_[nest_.failure] != 0) {
            raiseFailure(nest_.loops.size());
        }
    }

    void charge(std::uint64_t steps) {
        steps_ += steps;
        if (steps_ >= nextCheck_) {
            checkEffort();
        }
    }

private:
    bool run(const Instructions& block);
    void runBoxed(const Instruction& instruction);
    void takeFromList(const Loop& loop, std::int64_t place);
    void solve(const Loop& loop, Candidates& candidates);
    void keepDivisors(std::int64_t number, Candidates& candidates);
    const std::vector<std::int64_t>* divisorsOf(std::int64_t number, std::int64_t scanCost);
    /// The first candidate at which the block's verdict is `passes`, given that it then stays so.
    std::int64_t bisect(const Loop& loop, const Instructions& block, const Candidates& candidates, bool passes);
    void raiseFailure(std::size_t depth) const;
    void checkEffort();

    const Space& space_;
    const Model& model_;
    const Nest& nest_;
    std::uint64_t effort_;
    std::stop_token stop_;
    std::uint64_t steps_ = 0;
    std::uint64_t nextCheck_ = 0;
    std::vector<std::int64_t> integers_;
    std::vector<Object> objects_;
    std::vector<std::int64_t> choices_;
    std::vector<Object> arguments_;
    Evaluator evaluator_;
    // Entries are never removed, since outer loops point into them.
    std::vector<std::vector<std::int64_t>> smallDivisors_;
    std::unordered_map<std::int64_t, std::vector<std::int64_t>> largeDivisors_;
};

} // namespace tutti::lanai

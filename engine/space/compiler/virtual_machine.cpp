#include "space/compiler/virtual_machine.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "space/interpretation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tutti::lanai {
namespace {

__extension__ using Wide = __int128;

/// With fewer values than this, trying them all costs less than solving.
constexpr std::int64_t fewValues = 4;

std::int64_t modulo(Wide number, std::int64_t modulus) {
    const auto rest = static_cast<std::int64_t>(number % modulus);
    return rest < 0 ? rest + modulus : rest;
}

/// Of a number that shares no factor with the modulus, by Euclid's algorithm.
std::int64_t inverse(std::int64_t number, std::int64_t modulus) {
    std::int64_t previous = 0;
    std::int64_t current = 1;
    for (std::int64_t above = modulus; number > 1;) {
        previous = std::exchange(current, previous - above / number * current);
        above = std::exchange(number, above % number);
    }
    return current;
}

/// Keeps the values for which slope * value + offset is a multiple of the modulus.
void keepCongruent(Candidates& candidates, std::int64_t slope, std::int64_t offset, std::int64_t modulus) {
    const std::int64_t gain = modulo(Wide{slope} * candidates.step, modulus);
    const std::int64_t lack = modulo(-(Wide{slope} * candidates.first + offset), modulus);
    const std::int64_t common = std::gcd(gain, modulus);
    const std::int64_t period = modulus / common;
    const std::int64_t start = modulo(Wide{lack / common} * inverse(gain / common, period), period);
    if (lack % common != 0 || start >= candidates.count) {
        candidates.count = 0;
        return;
    }
    candidates.first += start * candidates.step;
    candidates.count = (candidates.count - start - 1) / period + 1;
    candidates.step *= candidates.count > 1 ? period : 1;
}

void keepRoot(Candidates& candidates, std::int64_t slope, std::int64_t offset) {
    const std::int64_t root = -offset / slope;
    const bool found = root * slope == -offset && root >= candidates.first &&
                       root <= candidates.at(candidates.count - 1) &&
                       (candidates.step == 1 || (root - candidates.first) % candidates.step == 0);
    candidates = {found ? 1 : 0, root};
}

} // namespace

void Candidates::drop(std::int64_t lowest) {
    count -= lowest;
    if (divisors != nullptr) {
        divisors += lowest;
    } else {
        first += lowest * step;
    }
}

VirtualMachine::VirtualMachine(const Space& space, const Model& model, const Nest& nest, std::uint64_t effort,
                               std::stop_token stop)
    : space_(space), model_(model), nest_(nest), effort_(effort), stop_(std::move(stop)), integers_(nest.integers),
      objects_(nest.objects), choices_(nest.loops.size()), evaluator_(space.program()) {}

void VirtualMachine::checkEffort() {
    throwIfStopped(stop_);
    if (steps_ > effort_) {
        throw OutOfEffort();
    }
    nextCheck_ = steps_ + 4096;
}

bool VirtualMachine::run(const Instructions& block) {
    std::int64_t* const registers = integers_.data();
    for (const Instruction& instruction : block) {
        const std::int64_t left = registers[instruction.left];
        const std::int64_t right = registers[instruction.right];
        std::int64_t& result = registers[instruction.result];
        switch (instruction.code) {
        // Regrouped parts of a sum or product may wrap round. The whole is in range, and so comes out right.
        case Code::Add:
            __builtin_add_overflow(left, right, &result);
            break;
        case Code::Multiply:
            __builtin_mul_overflow(left, right, &result);
            break;
        case Code::Min:
            result = std::min(left, right);
            break;
        case Code::Max:
            result = std::max(left, right);
            break;
        case Code::Divide32:
            result = static_cast<std::uint32_t>(left) / static_cast<std::uint32_t>(right);
            break;
        case Code::Remainder32:
            result = static_cast<std::uint32_t>(left) % static_cast<std::uint32_t>(right);
            break;
        case Code::Divide:
            result = left / right - (left % right < 0 ? 1 : 0);
            break;
        case Code::Remainder:
            result = left % right + (left % right < 0 ? right : 0);
            break;
        case Code::ShiftLeft:
            result = left << right;
            break;
        case Code::ShiftRight:
            result = left >> right;
            break;
        case Code::BitAnd:
            result = left & right;
            break;
        case Code::BitOr:
            result = left | right;
            break;
        case Code::BitXor:
            result = left ^ right;
            break;
        case Code::Less:
            result = left < right ? 1 : 0;
            break;
        case Code::LessEqual:
            result = left <= right ? 1 : 0;
            break;
        case Code::Equal:
            result = left == right ? 1 : 0;
            break;
        case Code::NotEqual:
            result = left != right ? 1 : 0;
            break;
        case Code::Select:
            result = left != 0 ? right : registers[instruction.third];
            break;
        case Code::LeaveIfLess:
            if (left < right) {
                return false;
            }
            break;
        case Code::LeaveIfLessEqual:
            if (left <= right) {
                return false;
            }
            break;
        case Code::LeaveIfEqual:
            if (left == right) {
                return false;
            }
            break;
        case Code::LeaveIfNotEqual:
            if (left != right) {
                return false;
            }
            break;
        case Code::Boxed:
            runBoxed(instruction);
            break;
        }
    }
    return true;
}

void VirtualMachine::runBoxed(const Instruction& instruction) {
    const auto& [node, operands] = nest_.boxed[instruction.third];
    const Object& object = objects_[operands[0]];
    const std::int64_t integer = integers_[operands[0]];
    switch (node->op) {
    case Op::Truth:
        integers_[instruction.result] = object.truth() ? 1 : 0;
        return;
    case Op::IsFailed:
        integers_[instruction.result] = object.isUsable() ? 0 : 1;
        return;
    case Op::Unbox: // Beside a failure it could be anything, and other nodes rely on its range.
        integers_[instruction.result] =
            std::clamp(object.isIntegral() ? object.asInteger() : 0, node->range.low, node->range.high);
        return;
    case Op::BoxInteger:
    case Op::BoxBoolean:
        objects_[instruction.result] =
            node->op == Op::BoxInteger ? Object::integer(integer) : Object::boolean(integer != 0);
        return;
    case Op::Choose:
        objects_[instruction.result] = objects_[operands[integer != 0 ? 1 : 2]];
        return;
    default:
        arguments_.clear();
        for (const Register operand : operands) {
            arguments_.push_back(objects_[operand]);
        }
        const Object& result = objects_[instruction.result] = node->call(arguments_, evaluator_);
        constexpr std::uint64_t stepsOfAThrow = 400;
        charge(2 + result.weight() + (result.isUsable() ? 0 : stepsOfAThrow) +
               (node->op == Op::Interpret ? 4 * evaluator_.interpreter.steps() : 0));
    }
}

void VirtualMachine::takeFromList(const Loop& loop, std::int64_t place) {
    if (loop.boxed) {
        objects_[loop.value] = objects_[*loop.list].item(place);
    } else {
        integers_[loop.value] = objects_[*loop.list].item(place).asInteger();
    }
}

const std::vector<std::int64_t>* VirtualMachine::divisorsOf(std::int64_t number, std::int64_t scanCost) {
    constexpr std::int64_t small = 1 << 16;
    constexpr std::size_t mostLarge = 1 << 14;
    if (number < small && number >= std::ssize(smallDivisors_)) {
        smallDivisors_.resize(number + 1);
    }
    if (number >= small && !largeDivisors_.contains(number) &&
        (std::sqrt(number) > static_cast<double>(scanCost) || largeDivisors_.size() == mostLarge)) {
        return nullptr;
    }
    std::vector<std::int64_t>& divisors = number < small ? smallDivisors_[number] : largeDivisors_[number];
    if (divisors.empty()) {
        for (std::int64_t factor = 1; factor * factor <= number; ++factor) {
            if (number % factor == 0) {
                append(divisors, {factor, number / factor});
            }
        }
        std::ranges::sort(divisors);
        divisors.erase(std::unique(divisors.begin(), divisors.end()), divisors.end());
    }
    return &divisors;
}

void VirtualMachine::keepDivisors(std::int64_t number, Candidates& candidates) {
    const std::vector<std::int64_t>* divisors = number == 0 ? nullptr : divisorsOf(number, candidates.count);
    if (divisors == nullptr) {
        return;
    }
    const std::int64_t highest = candidates.at(candidates.count - 1);
    const auto begin =
        candidates.first == 1 ? divisors->begin() : std::ranges::lower_bound(*divisors, candidates.first);
    const auto end = highest >= number ? divisors->end() : std::upper_bound(begin, divisors->end(), highest);
    if (end - begin < candidates.count) {
        candidates.divisors = std::to_address(begin);
        candidates.count = end - begin;
    }
}

void VirtualMachine::solve(const Loop& loop, Candidates& candidates) {
    if (loop.root && integers_[loop.root->slope] != 0) {
        keepRoot(candidates, integers_[loop.root->slope], integers_[loop.root->offset]);
        return;
    }
    if (loop.congruence && candidates.count > 4 * fewValues) {
        const auto [slope, offset, modulus] = *loop.congruence;
        keepCongruent(candidates, integers_[slope], integers_[offset], integers_[modulus]);
    }
    if (!loop.multiples.empty() && candidates.count > fewValues) {
        std::uint64_t least = UINT64_MAX; // Less one, so that 0, which anything divides, comes last.
        for (const Register multiple : loop.multiples) {
            least = std::min(least, static_cast<std::uint64_t>(std::abs(integers_[multiple]) - 1));
        }
        keepDivisors(static_cast<std::int64_t>(least + 1), candidates);
    }
}

std::int64_t VirtualMachine::bisect(const Loop& loop, const Instructions& block, const Candidates& candidates,
                                    bool passes) {
    const auto reached = [&](std::int64_t index) {
        charge(1 + block.size() / 2);
        integers_[loop.value] = candidates.at(index);
        return run(block) == passes;
    };
    // Most often the block removes nothing.
    if (candidates.count == 0 || reached(passes ? 0 : candidates.count - 1) == passes) {
        return passes ? 0 : candidates.count;
    }
    std::int64_t low = passes ? 1 : 0;
    for (std::int64_t high = candidates.count - (passes ? 0 : 1); low < high;) {
        const std::int64_t middle = low + (high - low) / 2;
        if (reached(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

Candidates VirtualMachine::open(std::size_t depth) {
    const Loop& loop = nest_.loops[depth];
    charge(2);
    const bool failed = integers_[loop.failure] != 0;
    Candidates candidates{loop.list && !failed ? static_cast<std::int64_t>(objects_[*loop.list].length())
                                               : integers_[loop.length]};
    if (failed || candidates.count > static_cast<std::int64_t>(maxRangeParameterLength)) {
        raiseFailure(depth);
        return {};
    }
    if (loop.list || candidates.count == 0) {
        return candidates;
    }
    candidates.first = integers_[loop.first];
    candidates.step = integers_[loop.step];
    if (candidates.step < 0) {
        candidates = {candidates.count, candidates.at(candidates.count - 1), -candidates.step, nullptr, true};
    }
    solve(loop, candidates);
    if (!loop.tooHigh.empty()) {
        candidates.count = bisect(loop, loop.tooHigh, candidates, false);
    }
    if (!loop.tooLow.empty()) {
        candidates.drop(bisect(loop, loop.tooLow, candidates, true));
    }
    return candidates;
}

Value VirtualMachine::valueAt(std::size_t depth) const {
    const Loop& loop = nest_.loops[depth];
    return loop.list ? objects_[*loop.list].item(choices_[depth]).asValue() : choices_[depth];
}

Configuration VirtualMachine::fixedValues() const {
    Configuration configuration;
    for (const Model::Parameter& parameter : model_.parameters) {
        configuration.push_back(parameter.fixed ? parameter.fixed->asValue() : false);
    }
    return configuration;
}

/// The interpreter finds out whether a condition excuses it, and otherwise words the error.
void VirtualMachine::raiseFailure(std::size_t depth) const {
    if (nest_.lenient) {
        return;
    }
    std::map<std::size_t, Value> chosen;
    for (std::size_t outer = 0; outer < depth; ++outer) {
        chosen[nest_.loops[outer].parameter] = valueAt(outer);
    }
    interpret(space_, chosen, {}, stop_);
}

} // namespace tutti::lanai

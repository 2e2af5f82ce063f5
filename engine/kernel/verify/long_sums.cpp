#include "kernel/verify/long_sums.h"

#include "core/random.h"
#include "kernel/verify/buffer_contents.h"
#include "kernel/verify/right_answer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tutti {
namespace {

constexpr std::size_t termsKept = 2048;
constexpr std::size_t leastThinning = 16;

std::size_t longestInputOf(std::span<const ArgumentSpec> arguments) {
    std::size_t longest = 0;
    for (const ArgumentSpec& argument : arguments) {
        longest = std::max(longest, argument.isInput() ? argument.length : 0);
    }
    return longest;
}

/// It is 0 if an output is an integer, which may be an index that zeros would tie for.
std::size_t thinningFor(std::span<const ArgumentSpec> arguments) {
    std::size_t longestOutput = 0;
    for (const ArgumentSpec& output : arguments) {
        if (output.isVerified() && !isFloating(output.type)) {
            return 0;
        }
        longestOutput = std::max(longestOutput, output.isVerified() ? output.length : 0);
    }
    return longestOutput == 0 ? 0 : longestInputOf(arguments) / longestOutput / termsKept;
}

bool canBeThinned(const ArgumentSpec& input) {
    const Fill& fill = input.fill;
    return input.access == Access::Read && isFloating(input.type) && !input.constant && !input.varies &&
           fill.file.empty() && fill.low < fill.high && fill.low <= 0 && fill.high >= 0;
}

enum class Terms { None, OneHalf, OtherHalf };

/// Its contents, with zeros for the other terms. The halves are random, so that each partial sum gets both.
Bytes inputWith(Terms terms, const ArgumentSpec& input) {
    if (terms == Terms::None) {
        return Bytes(input.bytes());
    }
    Bytes bytes = contentsOf(input, input.fill);
    const std::size_t size = traitsOf(input.type).size;
    Random coin(0x4a1f); // Not a seed that a buffer is likely to have.
    for (std::size_t offset = 0; offset < bytes.size(); offset += size) {
        if ((coin.next() % 2 == 0) == (terms == Terms::OneHalf)) {
            std::memset(&bytes[offset], 0, size);
        }
    }
    return bytes;
}

BufferContents longestInputsWith(Terms terms, std::span<const ArgumentSpec> arguments) {
    const std::size_t longest = longestInputOf(arguments);
    BufferContents inputs;
    for (std::size_t place = 0; place < arguments.size(); ++place) {
        if (arguments[place].isInput() && arguments[place].length == longest) {
            inputs[place] = inputWith(terms, arguments[place]);
        }
    }
    return inputs;
}

std::vector<double> numbersOf(const ArgumentSpec& output, const Bytes& bytes) {
    std::vector<double> numbers(output.length);
    loadElements(output.type, bytes.data(), numbers);
    return numbers;
}

/// An output's numbers for each choice of terms.
struct Answers {
    std::vector<double> none;
    std::vector<double> oneHalf;
    std::vector<double> otherHalf;
    std::vector<double> whole;
};

/// The largest share by which the halves miss the whole, beyond `slack`. It is infinite if one is not finite.
double misfitOf(const Answers& answers, bool isRoot, double slack) {
    double largest = 0;
    for (std::size_t i = 0; i < answers.whole.size(); ++i) {
        const double one = answers.oneHalf[i];
        const double other = answers.otherHalf[i];
        const double joined = isRoot ? std::hypot(one, other) : one + other - answers.none[i];
        const double gap = std::abs(joined - answers.whole[i]);
        if (!std::isfinite(gap)) {
            return INFINITY;
        }
        if (gap > slack) {
            largest = std::max(largest, (gap - slack) / (std::abs(one) + std::abs(other)));
        }
    }
    return largest;
}

std::optional<LongSum> asLongSum(const ArgumentSpec& output, const Answers& answers, double terms) {
    std::vector<double> differences(output.length);
    std::ranges::transform(answers.oneHalf, answers.otherHalf, differences.begin(), std::minus());
    const double chance = typicalMagnitude(ElementType::Float64, std::as_bytes(std::span(differences)));

    const double roundoff = unitRoundoffOfSums(output.type);
    const double slack = roundoff * std::sqrt(terms) * chance;
    const double misfit = std::min(misfitOf(answers, false, slack), misfitOf(answers, true, slack));
    // Twice what adding squares of uniform numbers in order loses. Past a twentieth, the reference is simply wrong.
    const double plausible = std::min(std::pow(roundoff * terms, 1.5) / 16, 0.05);
    if (misfit > plausible + traitsOf(output.type).defaultTolerance.relative) {
        return std::nullopt;
    }
    // The halves lose a little too, so the misfit is a half to two thirds of what the whole loses.
    return LongSum{.loss = 3 * misfit, .chance = chance};
}

} // namespace

double termsOf(std::span<const ArgumentSpec> arguments, const ArgumentSpec& output) {
    return static_cast<double>(longestInputOf(arguments)) / static_cast<double>(output.length);
}

bool mayHaveLongSums(std::span<const ArgumentSpec> arguments) {
    const std::size_t longest = longestInputOf(arguments);
    return thinningFor(arguments) >= leastThinning && std::ranges::all_of(arguments, [&](const ArgumentSpec& input) {
               return input.length != longest || input.access == Access::Scratch || canBeThinned(input);
           });
}

std::map<std::size_t, LongSum> findLongSums(std::span<const ArgumentSpec> arguments, const SumProbe& probe) {
    const auto none = probe.answersFor(longestInputsWith(Terms::None, arguments));
    const auto isZeroOrUnchanged = [&](const auto& output) {
        return output.second == Bytes(output.second.size()) || output.second == probe.before.at(output.first);
    };
    if (!none || !std::ranges::all_of(*none, isZeroOrUnchanged)) {
        return {};
    }
    const auto oneHalf = probe.answersFor(longestInputsWith(Terms::OneHalf, arguments));
    const auto otherHalf = probe.answersFor(longestInputsWith(Terms::OtherHalf, arguments));
    if (!oneHalf || !otherHalf) {
        return {};
    }

    std::map<std::size_t, LongSum> sums;
    for (std::size_t place = 0; place < arguments.size(); ++place) {
        const ArgumentSpec& argument = arguments[place];
        if (argument.isVerified()) {
            const Answers answers{numbersOf(argument, none->at(place)), numbersOf(argument, oneHalf->at(place)),
                                  numbersOf(argument, otherHalf->at(place)),
                                  numbersOf(argument, probe.whole.at(place))};
            const std::optional<LongSum> sum = asLongSum(argument, answers, termsOf(arguments, argument));
            if (!sum) {
                return {};
            }
            sums[place] = *sum;
        } else if (argument.isInput() && argument.length == longestInputOf(arguments)) {
            sums[place].thinning = thinningFor(arguments);
        }
    }
    return sums;
}

} // namespace tutti

#include "kernel/verify/right_answer.h"

#include "core/random.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

/// How the right answer differs from what a useless kernel would leave.
struct Departure {
    std::size_t differing = 0; ///< Elements that differ at all.
    std::size_t noticed = 0;   ///< Those that differ by more than the tolerance.
    double total = 0;

    void add(double useless, double wanted, const Tolerance& tolerance) {
        const double gap = std::abs(useless - wanted);
        differing += gap != 0 ? 1 : 0;
        noticed += gap <= tolerance.absolute + tolerance.relative * std::abs(wanted) ? 0 : 1;
        total += gap;
    }

    /// Whether the tolerance hides it, in nine elements of ten or more.
    bool isHidden(const Tolerance& tolerance) const {
        return differing > 0 && (tolerance.summed ? total <= tolerance.absolute : 10 * noticed <= differing);
    }
};

std::string percentOf(std::size_t part, std::size_t whole) {
    const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
    return percent >= 1 ? fmt::format("{:.0f}%", percent) : fmt::format("{:.1g}%", percent);
}

} // namespace

/// All ones is a NaN in every floating type. For integers it would be -1, which is too often a right answer.
std::byte poisonOf(ElementType type) {
    return isFloating(type) ? std::byte{0xff} : std::byte{0xa5};
}

bool isPoison(ElementType type, std::span<const std::byte> bytes) {
    return std::ranges::all_of(bytes, [poison = poisonOf(type)](std::byte byte) { return byte == poison; });
}

double typicalMagnitude(ElementType type, std::span<const std::byte> bytes) {
    constexpr std::size_t enough = 4096;
    std::vector<double> magnitudes;
    Random random(0);
    std::size_t stride = 1;
    std::size_t skipping = 0;
    forEachNumber(type, bytes, [&](double number, std::size_t /*index*/) {
        if (number == 0 || !std::isfinite(number) || skipping-- > 0) {
            return;
        }
        magnitudes.push_back(std::abs(number));
        if (magnitudes.size() == 2 * enough) {
            std::erase_if(magnitudes, [&](double /*magnitude*/) { return random.below(2) == 0; });
            stride *= 2;
        }
        skipping = random.below(2 * stride - 1); // Even steps could follow one column of a matrix.
    });
    std::ranges::sort(magnitudes);
    magnitudes.erase(std::unique(magnitudes.begin(), magnitudes.end()), magnitudes.end());
    return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

Tolerance toleranceFor(const ArgumentSpec& output, double typical, double terms) {
    Tolerance tolerance = output.tolerance;
    if (!std::exchange(tolerance.scaled, false) || typical == 0) {
        return tolerance;
    }
    const ElementTraits& traits = traitsOf(output.type);
    const double share = std::max(traits.shareOfTypical, 4 * unitRoundoffOfSums(output.type) * std::sqrt(terms));
    // A project that asks for a finer relative tolerance gets it near zero too.
    const double strictness = std::min(tolerance.relative / traits.defaultTolerance.relative, 1.0);
    tolerance.absolute = strictness * std::max(share * typical, traits.smallest);
    return tolerance;
}

double unitRoundoffOfSums(ElementType type) {
    return type == ElementType::Float64 ? 0x1p-53 : 0x1p-24; // Halves add up in float32.
}

void SoundnessTest::add(const ArgumentSpec& output, const Tolerance& tolerance, std::span<const std::byte> initial,
                        std::span<const std::byte> expected) {
    const std::size_t size = traitsOf(output.type).size;
    const std::size_t length = expected.size() / size;
    std::size_t unwritten = 0;
    std::size_t notFinite = 0;
    Departure fromZeros;
    const bool floating = isFloating(output.type);
    forEachNumber(output.type, expected, [&](double wanted, std::size_t index) {
        const bool finite = std::isfinite(wanted);
        if (initial.empty() && !(floating && finite) && isPoison(output.type, expected.subspan(index * size, size))) {
            ++unwritten;
        } else if (!finite) {
            ++notFinite;
        } else {
            fromZeros.add(0, wanted, tolerance);
        }
    });
    Departure fromInitial;
    forEachNumber(output.type, initial, [&](double before, std::size_t index) {
        double wanted = 0;
        loadElements(output.type, &expected[index * size], {&wanted, 1});
        if (std::isfinite(wanted)) {
            fromInitial.add(before, wanted, tolerance);
        }
    });

    const std::string name = "'" + output.name + "'";
    const std::string declare = R"(If that is meant, give it "sparse": true.)";
    const bool untouched = initial.empty() ? unwritten == length : std::ranges::equal(initial, expected);
    const bool zeros = fromZeros.differing + notFinite == 0;
    const bool barelyChanged = !initial.empty() && !untouched && length >= 1024 && 20 * fromInitial.differing < length;
    std::string flaw;
    if (!output.sparse && 2 * unwritten > length) {
        flaw = fmt::format("the reference wrote {} of {}. Check the launch's size and the buffer's length. {}",
                           percentOf(length - unwritten, length), name, declare);
    } else if (!output.sparse && !untouched && 2 * notFinite > length - unwritten) {
        flaw = fmt::format(R"(the reference is NaN or infinite in {} of {}. Choose inputs that suit the kernel, such )"
                           R"(as "random": [1, 2] for a logarithm or a root. {})",
                           percentOf(notFinite, length), name, declare);
    } else if (!untouched && fromZeros.isHidden(tolerance)) {
        flaw = fmt::format(R"(zeros would pass for {}, since the reference's values lie within the tolerance, {}. )"
                           R"(Lower it, or leave "absolute" out so that it follows the values.)",
                           name, tolerance.describe());
    } else if (fromInitial.isHidden(tolerance)) {
        flaw = fmt::format("a kernel that leaves {} as it is would pass, since the reference changes it by less than "
                           "the tolerance, {}. Lower that, or choose inputs that change it more.",
                           name, tolerance.describe());
    } else if (!output.sparse && barelyChanged) {
        flaw = fmt::format("the reference changed {} of {}. Check the launch's size and the buffer's length. {}",
                           percentOf(fromInitial.differing, length), name, declare);
    } else if (untouched) {
        idleFlaw_ = fmt::format("the reference leaves {} as it was, so a kernel that does nothing would pass. Choose "
                                "inputs that it changes.",
                                name);
    } else if (zeros && !output.sparse) {
        idleFlaw_ = fmt::format("the reference gives only zeros in {}, so a kernel that writes zeros would pass. "
                                "Choose inputs that give other values. {}",
                                name, declare);
    } else {
        hasContent_ = true;
    }
    if (flaw_.empty()) {
        flaw_ = flaw;
    }
}

} // namespace tutti

#include "store/sketch.h"

#include "core/hash.h"
#include "core/random.h"
#include "store/records.h"

#include <cmath>

namespace tutti {

Json sketchOf(ElementType type, const Tolerance& tolerance, std::span<const std::byte> bytes) {
    // Each block has the sum of its numbers with random signs, in which rounding errors cancel and a swap does not.
    constexpr std::size_t mostBlocks = 256;
    const std::size_t length = bytes.size() / traitsOf(type).size;
    const std::size_t blockLength = (length + mostBlocks - 1) / mostBlocks;
    std::vector<double> sums;
    std::vector<double> squaredSlacks;
    std::uint64_t gaps = 0; // A hash of where the numbers are not finite.
    Random random(0);
    std::size_t blockEnd = 0;
    forEachNumber(type, bytes, [&](double number, std::size_t index) {
        if (index == blockEnd) {
            sums.push_back(0);
            squaredSlacks.push_back(0);
            blockEnd += blockLength;
        }
        const std::uint64_t bits = random.next();
        if (!std::isfinite(number)) {
            gaps ^= bits;
            return;
        }
        const double slack = tolerance.absolute + tolerance.relative * std::abs(number);
        sums.back() += number * (static_cast<double>(bits & 2) - 1);
        squaredSlacks.back() += slack * slack;
    });
    return {{"sums", sums}, {"squared_slacks", squaredSlacks}, {"gaps", gaps}};
}

bool sketchesDiffer(const Json& before, const Json& after) {
    const Json& sums = after.at("sums");
    if (before.at("gaps") != after.at("gaps") || before.at("sums").size() != sums.size()) {
        return true;
    }
    for (std::size_t block = 0; block < sums.size(); ++block) {
        const Json& earlier = before["sums"][block];
        const Json& slack = before.at("squared_slacks").at(block);
        // JSON has no infinity, so a block that overflowed is stored as null.
        if (earlier.is_number() && slack.is_number() && sums[block].is_number() &&
            std::pow(earlier.get<double>() - sums[block].get<double>(), 2) > slack.get<double>()) {
            return true;
        }
    }
    return false;
}

Json inputsIn(const Json& conditions) {
    Json arguments = conditions.value("arguments", Json::array());
    for (Json& argument : arguments) {
        argument.erase("tolerance");
    }
    return arguments;
}

Json exportedOutputsOf(const Experiment& experiment) {
    if (!experiment.check || experiment.verification().against != Against::Default) {
        return {};
    }
    return {{"inputs", contentHash(dumpJson(inputsIn(experiment.conditions)))},
            {"sketches", experiment.check->sketches}};
}

} // namespace tutti

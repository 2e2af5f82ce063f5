#include "kernel/verify/buffer_contents.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/random.h"
#include "kernel/verify/number_source.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <fstream>

namespace tutti {
namespace {

/// The places depend only on the length, so that the terms of a dot product survive. The ends, where loops go wrong,
/// are left whole.
void thinOut(Bytes& bytes, ElementType type, const Fill& fill) {
    constexpr std::size_t elementsOfAnEnd = 32;
    const std::size_t size = traitsOf(type).size;
    const std::size_t margin = std::min(elementsOfAnEnd * size, bytes.size());
    Random places(0);
    for (std::size_t offset = margin; offset + margin < bytes.size();) {
        const std::size_t gap =
            std::min<std::size_t>(places.below(2 * fill.thinning - 1) * size, bytes.size() - margin - offset);
        std::memset(&bytes[offset], 0, gap);
        offset += gap + size;
    }
    storeElement(type, fill.outermost, bytes.data());
    storeElement(type, fill.outermost, &bytes[bytes.size() - size]);
}

void drawNumbers(const ArgumentSpec& spec, const Fill& fill, Bytes& bytes) {
    const std::size_t size = traitsOf(spec.type).size;
    const std::size_t length = bytes.size() / size;
    const std::size_t share = NumberSource::areIndependent(fill) ? std::size_t{1} << 20 : length + 1;
    forEachInParallel((length + share - 1) / share, [&](std::size_t part) {
        NumberSource source(fill, spec, part * share);
        const std::size_t end = std::min((part + 1) * share, length);
        std::array<double, 1024> numbers{};
        for (std::size_t first = part * share; first < end; first += numbers.size()) {
            const auto some = std::span(numbers).first(std::min(numbers.size(), end - first));
            source.draw(some);
            storeElements(spec.type, some, &bytes[first * size]);
        }
    });
}

/// A number in the fill's range whose loss would show. Of two buffers in a row, so would the loss of their product,
/// their sum or their difference.
double outermostFor(const Fill& fill, std::size_t thinnedBefore) {
    const double largest = fill.high >= -fill.low ? fill.high : fill.low;
    if (thinnedBefore % 2 == 0) {
        return largest;
    }
    const double opposite = -largest / 2;
    return opposite >= fill.low && opposite <= fill.high ? opposite : largest / 3;
}

} // namespace

Bytes contentsOf(const ArgumentSpec& spec, const Fill& fill) {
    if (fill.factor != 1) {
        Fill plain = fill;
        plain.factor = 1;
        Bytes bytes = contentsOf(spec, plain);
        const std::size_t size = traitsOf(spec.type).size;
        // Among equal numbers, reading the wrong one does not show, so those of a file are each scaled differently.
        const bool allEqual = !fill.file.empty() && bytes.size() > size &&
                              std::memcmp(bytes.data(), &bytes[size], bytes.size() - size) == 0;
        Random random(0);
        std::array<double, 1024> numbers{};
        for (std::size_t first = 0; first < bytes.size() / size; first += numbers.size()) {
            const auto some = std::span(numbers).first(std::min(numbers.size(), bytes.size() / size - first));
            loadElements(spec.type, &bytes[first * size], some);
            for (double& number : some) {
                number *= fill.factor * (allEqual ? 0.5 + static_cast<double>(random.below(1024)) / 1024 : 1);
            }
            storeElements(spec.type, some, &bytes[first * size]);
        }
        return bytes;
    }
    Bytes bytes(spec.bytes());
    if (!fill.file.empty()) {
        if (!std::ifstream(fill.file).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
            throw Error::failure(fmt::format("cannot read the contents of '{}': {}", spec.name, systemMessage(errno)));
        }
        return bytes;
    }
    drawNumbers(spec, fill, bytes);
    if (fill.thinning > 1) {
        thinOut(bytes, spec.type, fill);
    }
    return bytes;
}

std::map<std::size_t, Fill> secondInputsOf(std::span<const ArgumentSpec> arguments) {
    constexpr std::uint64_t otherSeeds = 0x5ec0'0000'0000'0001;
    std::map<std::size_t, Fill> random;
    std::map<std::size_t, Fill> halved;
    std::size_t thinned = 0;
    for (std::size_t place = 0; place < arguments.size(); ++place) {
        const ArgumentSpec& argument = arguments[place];
        if (!argument.isInput() || argument.constant) {
            continue;
        }
        const Fill& fill = argument.fill;
        if (fill.file.empty() && fill.low < fill.high) {
            Fill& second = random[place] = fill;
            second.seed ^= otherSeeds;
            second.thinning = argument.longSum.thinning;
            if (second.thinning > 1) {
                second.outermost = outermostFor(fill, thinned++);
            }
        } else if (isFloating(argument.type) && (!fill.file.empty() || fill.low != 0)) {
            (halved[place] = fill).factor = 0.5;
        }
    }
    return random.empty() ? halved : random;
}

} // namespace tutti

#include "kernel/plan/argument_plan.h"

#include "core/hash.h"
#include "core/random.h"
#include "core/run_control.h"
#include "core/text.h"
#include "kernel/plan/data_file.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <future>

namespace tutti {
namespace {

std::string tabulated(const Space& space, const Formula& formula, const ArgumentSpec& spec, const std::stop_token& stop,
                      const std::vector<Value>& locals) {
    std::string bytes(spec.bytes(), '\0');
    const std::size_t size = traitsOf(spec.type).size;
    const auto store = [&](std::size_t index, const Value& value) {
        throwIfStopped(stop);
        storeElement(spec.type, numberFor(spec.type, value, formula),
                     reinterpret_cast<std::byte*>(&bytes[index * size]));
    };
    const std::size_t share = std::max<std::size_t>(spec.length / usableCores() + 1, 10'000);
    std::vector<std::future<void>> threads;
    for (std::size_t first = 0; first < spec.length; first += share) {
        threads.push_back(std::async(share < spec.length ? std::launch::async : std::launch::deferred, [&, first] {
            space.tabulate(formula, first, std::min(first + share, spec.length), store, locals);
        }));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
    return bytes;
}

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
        for (std::size_t offset = 0; offset < bytes.size(); offset += traitsOf(spec.type).size) {
            storeElement(spec.type, fill.factor * loadElement(spec.type, &bytes[offset]), &bytes[offset]);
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
    Random random(fill.seed);
    const std::size_t size = traitsOf(spec.type).size;
    const double width = fill.high - fill.low + (isFloating(spec.type) ? 0 : 1);
    for (std::size_t offset = 0; offset < bytes.size(); offset += size) {
        const double value = fill.low == fill.high ? fill.low : fill.low + random.unit() * width;
        if (spec.type == ElementType::Float32) { // By far the most common, and several times faster this way.
            const auto single = static_cast<float>(value);
            std::memcpy(&bytes[offset], &single, sizeof single);
        } else {
            storeElement(spec.type, isFloating(spec.type) ? value : std::min(std::floor(value), fill.high),
                         &bytes[offset]);
        }
    }
    if (fill.thinning > 1) {
        thinOut(bytes, spec.type, fill);
    }
    return bytes;
}

std::string contentsOf(const Space& space, const DataSource& source, const ArgumentSpec& spec,
                       const std::stop_token& stop, const std::vector<Value>& locals) {
    std::string bytes = source.element ? tabulated(space, *source.element, spec, stop, locals)
                                       : readDataFile(source.file, spec.type, source.order);
    if (bytes.size() != spec.bytes()) {
        throw Error::badInput(fmt::format("it holds {} of the type {}, but '{}' has {}",
                                          counted(bytes.size() / traitsOf(spec.type).size, "number"),
                                          traitsOf(spec.type).name, spec.name, withThousands(spec.length)),
                              {source.file});
    }
    return bytes;
}

bool ArgumentPlan::varies() const {
    return (localLength && localLength->varies) || std::ranges::any_of(parts, [](const ValuePart& part) {
               return std::ranges::any_of(part.numbers, &Formula::varies);
           });
}

PassedValue ArgumentPlan::value(const Space& space, const Configuration& configuration) const {
    if (localLength) {
        const std::size_t bytes = evaluateCount(space, *localLength, configuration) * valueBytes;
        return {.localBytes = bytes,
                .text = fmt::format("{} of local memory for {}", counted(bytes, "byte"), spec.name)};
    }
    PassedValue passed{Bytes(valueBytes)};
    std::vector<std::string> texts;
    for (const auto& [type, offset, numbers] : parts) {
        for (std::size_t lane = 0; lane < numbers.size(); ++lane) {
            const Value number = space.evaluate(numbers[lane], configuration);
            storeElement(type, numberFor(type, number, numbers[lane]),
                         &passed.bytes[offset + lane * traitsOf(type).size]);
            texts.push_back(toText(number));
        }
    }
    passed.text = spec.name + "=" + (spec.aggregate ? "{" + join(texts, ", ") + "}" : join(texts, ""));
    return passed;
}

LoadedArguments::LoadedArguments(const Space& space, const std::vector<ArgumentPlan>& plans,
                                 const std::stop_token& stop) {
    for (const ArgumentPlan& plan : plans) {
        ArgumentSpec& spec = specs_.emplace_back(plan.spec);
        if (plan.contents) {
            spec.fill = load(space, *plan.contents, spec, stop);
        }
        if (plan.expected) {
            spec.expected = load(space, *plan.expected, spec, stop);
        }
    }
}

Fill LoadedArguments::load(const Space& space, const DataSource& source, const ArgumentSpec& spec,
                           const std::stop_token& stop) {
    const std::string bytes = contentsOf(space, source, spec, stop);
    return {.file = files_.emplace_back(bytes).path(), .hash = contentHash(bytes)};
}

std::map<std::size_t, Fill> secondInputsOf(std::span<const ArgumentSpec> arguments) {
    constexpr std::uint64_t otherSeeds = 0x5ec0'0000'0000'0001;
    std::map<std::size_t, Fill> random;
    std::map<std::size_t, Fill> halved;
    std::size_t thinned = 0;
    for (std::size_t place = 0; place < arguments.size(); ++place) {
        const ArgumentSpec& argument = arguments[place];
        if (!argument.isBuffer() || argument.access == Access::Write || argument.constant) {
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

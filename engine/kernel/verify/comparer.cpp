#include "kernel/verify/comparer.h"

#include "core/files.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/built_in.h"
#include "kernel/verify/right_answer.h"

#include <cmath>
#include <cstring>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::string_view compareSource =
#include "compare.text"
    ;

/// A quick pass for the common case that all is well.
template <typename Real>
bool surelyClose(std::span<const std::byte> found, std::span<const std::byte> expected, Tolerance tolerance) {
    bool close = true;
    for (std::size_t offset = 0; offset < found.size(); offset += sizeof(Real)) {
        Real value;
        Real wanted;
        std::memcpy(&value, &found[offset], sizeof value);
        std::memcpy(&wanted, &expected[offset], sizeof wanted);
        close &=
            std::abs(static_cast<double>(value) - wanted) < tolerance.absolute + tolerance.relative * std::abs(wanted);
    }
    return close;
}

/// NaN matches only NaN, and an infinity only itself.
bool withinTolerance(long double found, long double expected, Tolerance tolerance) {
    if (!std::isfinite(found) || !std::isfinite(expected)) {
        return found == expected || (std::isnan(found) && std::isnan(expected));
    }
    return std::abs(found - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

std::string showElement(long double value, ElementType type) {
    if (std::isnan(value)) {
        return "nan"; // Its sign means nothing.
    }
    if (!isFloating(type)) {
        return fmt::format("{:.0f}", value);
    }
    return type == ElementType::Float64 ? fmt::format("{}", static_cast<double>(value))
                                        : fmt::format("{}", static_cast<float>(value));
}

} // namespace

void Mismatch::add(ElementType type, std::span<const std::byte> foundBytes, std::span<const std::byte> expectedBytes,
                   const Tolerance& tolerance, std::size_t first) {
    if (std::memcmp(foundBytes.data(), expectedBytes.data(), foundBytes.size()) == 0 ||
        (type == ElementType::Float32 && surelyClose<float>(foundBytes, expectedBytes, tolerance)) ||
        (type == ElementType::Float64 && surelyClose<double>(foundBytes, expectedBytes, tolerance))) {
        return;
    }
    const std::size_t size = traitsOf(type).size;
    for (std::size_t offset = 0; offset < foundBytes.size(); offset += size) {
        const long double value = loadElement(type, &foundBytes[offset]);
        const long double wanted = loadElement(type, &expectedBytes[offset]);
        const auto poisoned = [&](std::span<const std::byte> bytes) {
            return isPoison(type, bytes.subspan(offset, size));
        };
        if (withinTolerance(value, wanted, tolerance) &&
            (!std::isnan(value) || poisoned(foundBytes) == poisoned(expectedBytes))) {
            continue;
        }
        if (count++ == 0) {
            index = first + offset / size;
            found = value;
            expected = wanted;
            foundPoison = poisoned(foundBytes);
            expectedPoison = poisoned(expectedBytes);
        }
        const long double difference = std::abs(value - wanted);
        totalDifference += difference;
        largestDifference = std::isnan(difference) ? HUGE_VALL : std::max(largestDifference, difference);
    }
}

std::string Mismatch::describe(const ArgumentSpec& output, const Tolerance& tolerance) const {
    const bool poisoned = output.access == Access::Write;
    std::string text = fmt::format(
        "{}[{}] {}, but the reference {}. Wrong: {} of {} (tolerance {}).", output.name, index,
        poisoned && foundPoison ? "was never written" : "is " + showElement(found, output.type),
        poisoned && expectedPoison ? "left this element unwritten" : "gives " + showElement(expected, output.type),
        withThousands(count), counted(output.length, "element"), tolerance.describe());
    const long double allowed = tolerance.absolute + tolerance.relative * std::abs(expected);
    if (isFloating(output.type) && !tolerance.summed && traitsOf(output.type).size > 1 &&
        largestDifference < 30 * allowed) {
        text += fmt::format(" The largest difference is only {:.2g}, which may be rounding: a long sum depends on its "
                            "order. If so, make the reference add up in double precision, or widen the \"tolerance\".",
                            static_cast<double>(largestDifference));
    }
    return text;
}

std::optional<Binary> Comparer::compileFor(const DeviceInfo& info) {
    const KernelSpec spec =
        KernelSpec{.language = findBackend(info.backend).languages.front()}.addStep("tutti_compare");
    if (!usesGrid(spec.language) || info.compiler.empty()) {
        return std::nullopt;
    }
    return compileBuiltIn(*makeCompiler(info), spec, compareSource).binary;
}

Comparer::Comparer(Device& device, const DeviceInfo& info, std::optional<Binary> code)
    : queue_(device.queue()), code_(std::move(code)) {
    if (code_) {
        module_ = device.load(*code_);
        flag_ = device.allocate(sizeof(int));
        launch_.grid[0] = info.limits.computeUnits * 8;
        launch_.block[0] = std::min<std::int64_t>(256, info.limits.maxThreadsPerBlock);
    }
}

bool Comparer::deviceSuspects(const BufferRange& found, const BufferRange& expected, ElementType type,
                              Tolerance tolerance) {
    int suspect = 0;
    const std::size_t size = traitsOf(type).size;
    const BufferRange flag{flag_.get(), 0, sizeof suspect};
    queue_.fill(flag, std::byte{0});
    const KernelCall call{&module_->kernel(0),
                          launch_,
                          {found, expected, scalarArgument<std::uint64_t>(found.size / size),
                           scalarArgument(static_cast<int>(type)), scalarArgument(static_cast<int>(size)),
                           scalarArgument(tolerance.absolute), scalarArgument(tolerance.relative), flag}};
    queue_.launch({&call, 1}).wait();
    queue_.read(flag, reinterpret_cast<std::byte*>(&suspect)).wait();
    return suspect != 0;
}

std::optional<Mismatch> Comparer::compare(const BufferRange& found, const BufferRange& expected, ElementType type,
                                          Tolerance tolerance) {
    if (tolerance.summed) {
        const std::optional<Mismatch> any = compare(found, expected, type, {});
        return any && !(any->totalDifference <= tolerance.absolute) ? any : std::nullopt;
    }
    if (onDevice() && !deviceSuspects(found, expected, type, tolerance)) {
        return std::nullopt;
    }
    const std::size_t size = traitsOf(type).size;
    Mismatch mismatch;
    for (std::size_t start = 0; start < found.size; start += mebibyte) {
        foundChunk_.resize(std::min(mebibyte, found.size - start));
        expectedChunk_.resize(foundChunk_.size());
        queue_.read(found.part(start, foundChunk_.size()), foundChunk_.data()).wait();
        queue_.read(expected.part(start, foundChunk_.size()), expectedChunk_.data()).wait();
        mismatch.add(type, foundChunk_, expectedChunk_, tolerance, start / size);
    }
    return mismatch.count == 0 ? std::nullopt : std::optional(mismatch);
}

} // namespace tutti

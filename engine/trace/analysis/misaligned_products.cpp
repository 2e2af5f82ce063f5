// Tensor cores want each row of a matrix to start at a multiple of 16 bytes. Where a size rules that out, libraries
// fall back on much slower kernels, and CUTLASS's say so in their names: align1 reads one element at a time.
#include "core/lists.h"
#include "core/text.h"
#include "trace/analysis/findings.h"

#include <array>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tutti::trace {
namespace {

/// The elements in 16 bytes.
std::int64_t vectorLengthOf(std::string_view type) {
    if (type.starts_with("float8") || isAnyOf(type, {"signed char", "unsigned char"})) {
        return 16;
    }
    return type == "double" ? 2 : type == "float" ? 4 : 8;
}

/// "align1" or "align2", if the name has one and that is a fallback. Kernels without tensor cores always read single
/// elements, and two doubles make a whole vector.
std::string_view lowAlignmentIn(std::string_view kernel) {
    const auto holds = [kernel](std::string_view part) { return kernel.find(part) != kernel.npos; };
    if (std::ranges::any_of(std::array{"simt", "_d884", "_f64", "dgemm"}, holds)) {
        return {};
    }
    for (const std::string_view word : {"_align1", "_align2"}) {
        const std::string_view rest = holds(word) ? kernel.substr(kernel.find(word) + word.size()) : "0";
        if (rest.find_first_of("0123456789") != 0) {
            return word.substr(1);
        }
    }
    return {};
}

/// The largest size that is no multiple of a vector, or 0.
std::int64_t oddSizeOf(const LauncherTime& row) {
    std::int64_t odd = 0;
    if (row.product) {
        for (const std::int64_t size : {row.product->m, row.product->n, row.product->k}) {
            odd = size % vectorLengthOf(row.type) != 0 ? std::max(odd, size) : odd;
        }
    }
    return odd;
}

/// Smaller products are slow for other reasons.
bool isLarge(const LauncherTime& row) {
    constexpr std::int64_t smallestSize = 256;
    return row.product && std::min({row.product->m, row.product->n, row.product->k}) >= smallestSize;
}

class ProductExaminer {
public:
    ProductExaminer(const Analyser& analyser, const Analysis& analysis)
        : trace_(analyser.trace()), contexts_(analyser.launches().contexts()), analysis_(analysis) {}

    std::optional<Finding> examine() const {
        const std::vector<NameStatistics> named = thoseWhere(
            analysis_.kernels(), [](const NameStatistics& kernel) { return !lowAlignmentIn(kernel.name).empty(); });
        const std::vector<LauncherTime> slow =
            thoseWhere(analysis_.gpuTime.operators, [this](const LauncherTime& row) { return isSlowedBySize(row); });
        if (named.empty() && slow.empty()) {
            return std::nullopt;
        }
        Time time = 0;
        std::string subject;
        if (named.empty()) {
            std::ranges::for_each(slow, [&](const LauncherTime& row) { addTo(time, row.self); });
            subject = slow.size() == 1 ? "One matrix product with an odd size takes"
                                       : fmt::format("{} matrix products with an odd size take", slow.size());
        } else {
            std::ranges::for_each(named, [&](const NameStatistics& kernel) { addTo(time, kernel.total); });
            subject = fmt::format("{} ending in {} {}", counted(named.size(), "kernel"),
                                  lowAlignmentIn(named.front().name), named.size() == 1 ? "takes" : "take");
        }
        Time all = 0;
        std::ranges::for_each(analysis_.kernels(), [&](const NameStatistics& kernel) { addTo(all, kernel.total); });
        const std::string sentence =
            fmt::format("{} {} of all kernel time ({}). {}", subject, showShare(time, all), formatDuration(time),
                        slow.empty() ? adviceWithoutSize() : adviceOn(slow));
        return Finding{
            sentence, time / std::max<Time>(1, std::ssize(analysis_.use.devices)),
            Evidence::of(trace_, named.empty() ? slow.front().work.longestSlice : named.front().longestSlice)};
    }

private:
    /// Of the large products of that type whose sizes are whole vectors.
    std::optional<double> alignedRate(const std::string& type) const {
        const auto [known, isNew] = alignedRates_.try_emplace(type);
        double work = 0;
        double time = 0;
        for (const LauncherTime& row : isNew ? analysis_.gpuTime.operators : std::span<const LauncherTime>()) {
            if (row.self > 0 && row.type == type && isLarge(row) && oddSizeOf(row) == 0) {
                work += row.teraflops().value_or(0) * static_cast<double>(row.self);
                time += static_cast<double>(row.self);
                known->second = work / time;
            }
        }
        return known->second;
    }

    bool isSlowedBySize(const LauncherTime& row) const {
        if (row.self == 0 || oddSizeOf(row) == 0) {
            return false;
        }
        // Rows alone need no alignment, so an odd number of them tells nothing.
        const std::int64_t vector = vectorLengthOf(row.type);
        const bool hasOddRows = row.product && (row.product->n % vector != 0 || row.product->k % vector != 0);
        return launchesLowAlignment(row) ||
               (hasOddRows && isLarge(row) && row.teraflops() < alignedRate(row.type).value_or(0) / 2);
    }

    bool launchesLowAlignment(const LauncherTime& row) const {
        return std::ranges::any_of(row.leaves, [this](ContextId leaf) {
            return !lowAlignmentIn(trace_.families[contexts_[leaf].family].name).empty();
        });
    }

    std::string adviceWithoutSize() const {
        for (const LauncherTime& row : analysis_.gpuTime.operators) {
            if (row.product && launchesLowAlignment(row)) {
                return fmt::format(
                    "The sizes of {} {} are aligned, so one of its tensors must be a view whose start or stride is no "
                    "multiple of 16 bytes. Make that one contiguous.",
                    trace_.families[row.family].name, row.shapes);
            }
        }
        return "A library falls back on such kernels when a size of a matrix, often a vocabulary's, is no multiple of "
               "8. "
               "Pad that size to a multiple of 64. To see which size it is, record the operators' shapes.";
    }

    std::string adviceOn(const std::vector<LauncherTime>& slow) const {
        // The size that costs most, over all the products that have it.
        std::map<std::int64_t, Time> costs;
        for (const LauncherTime& row : slow) {
            const MatrixProduct product = row.product.value_or(MatrixProduct());
            const std::int64_t vector = vectorLengthOf(row.type);
            const bool onlyM = product.n % vector == 0 && product.k % vector == 0;
            for (const std::int64_t size : std::set{product.n, product.k, onlyM ? product.m : product.k}) {
                costs[size] += size % vector != 0 ? row.self : 0;
            }
        }
        const std::int64_t size =
            std::ranges::max_element(costs, {}, [](const auto& cost) { return cost.second; })->first;
        const std::vector<LauncherTime> rows = thoseWhere(slow, [size](const LauncherTime& row) {
            return row.product && (row.product->m == size || row.product->n == size || row.product->k == size);
        });
        const LauncherTime& largest = rows.front();
        const std::int64_t vector = vectorLengthOf(largest.type);
        const std::int64_t multiple = size >= 1024 ? 64 : vector;
        const auto whole = static_cast<std::size_t>(size);
        return fmt::format("The {}cause is the size {} in {} {}, which is no multiple of {}. Pad it to {}.{}",
                           rows.size() < slow.size() ? "largest " : "", withThousands(whole),
                           trace_.families[largest.family].name, largest.shapes, vector,
                           withThousands((whole + multiple - 1) / multiple * multiple), describeGain(rows));
    }

    std::string describeGain(const std::vector<LauncherTime>& rows) const {
        Time time = 0;
        double work = 0;
        for (const LauncherTime& row : rows) {
            addTo(time, row.self);
            work += row.teraflops().value_or(0) * static_cast<double>(row.self);
        }
        const double rate = work / static_cast<double>(time);
        const std::optional<double> aligned = alignedRate(rows.front().type);
        if (!aligned || *aligned <= rate || !isLarge(rows.front())) {
            return fmt::format(" These products reach {:.3g} TFLOP/s.", rate);
        }
        return fmt::format(
            " These products reach {:.3g} TFLOP/s. At the {:.4g} of the aligned ones, they would take {} less.", rate,
            std::round(*aligned * 10) / 10,
            formatDuration(static_cast<Time>(static_cast<double>(time) * (1 - rate / *aligned))));
    }

    const Trace& trace_;
    const std::vector<Context>& contexts_;
    const Analysis& analysis_;
    mutable std::map<std::string, std::optional<double>> alignedRates_;
};

} // namespace

std::optional<Finding> findMisalignedProducts(const Analyser& analyser, const Analysis& analysis) {
    return ProductExaminer(analyser, analysis).examine();
}

} // namespace tutti::trace

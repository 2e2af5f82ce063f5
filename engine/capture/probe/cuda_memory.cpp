#include "capture/probe/cuda_memory.h"

#include <fstream>

namespace tutti::probe {
namespace {

struct PointerFacts {
    unsigned memoryType = 0;
    std::uint64_t isManaged = 0; ///< The driver writes a boolean at its start.
    Address start = 0;
    std::size_t bytes = 0;
    Handle pool = nullptr;

    explicit PointerFacts(Address word) {
        using enum cupti::PointerAttribute;
        constexpr std::array asked{MemoryType, IsManaged, RangeStart, RangeSize, Pool};
        std::array<void*, asked.size()> answers{&memoryType, &isManaged, &start, &bytes, static_cast<void*>(&pool)};
        if (lasting<CudaDriver>().pointerAttributes(asked.size(), asked.data(), answers.data(), word) != 0) {
            memoryType = 0;
        }
    }
};

std::optional<Allocation> mappedPieceAt(Address word) {
    Address start = 0;
    std::size_t bytes = 0;
    if (lasting<CudaDriver>().mappedRange(&start, &bytes, word) != 0) {
        return std::nullopt;
    }
    return Allocation{start, bytes};
}

/// In the order of their addresses.
std::optional<Allocation> rangeWith(const std::vector<Allocation>& ranges, Address word) {
    const auto after = std::ranges::upper_bound(ranges, word, {}, &Allocation::start);
    return after != ranges.begin() && word < after[-1].end() ? std::optional(after[-1]) : std::nullopt;
}

/// The driver reserves all its addresses in the process, so these rule out most words without a call.
std::vector<Allocation> rangesOfProcess() {
    std::vector<Allocation> ranges;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        std::size_t dash = 0;
        const Address start = std::stoull(line, &dash, 16);
        ranges.push_back({start, std::stoull(line.substr(dash + 1), nullptr, 16) - start});
    }
    return ranges;
}

class CudaMemory : public ProgramMemory {
public:
    CudaMemory(Handle stream, bool waitsForAll, std::vector<Allocation> blocks)
        : launchStream_(stream), waitsForAll_(waitsForAll), blocks_(std::move(blocks)) {
        driver_.check(driver_.createStream(&ownStream_, gpu::Driver::independentStream), "make a stream");
    }
    CudaMemory(const CudaMemory&) = delete;
    CudaMemory& operator=(const CudaMemory&) = delete;
    ~CudaMemory() override { driver_.destroyStream(ownStream_); }

    void settle() override {
        driver_.check(waitsForAll_ ? driver_.waitForContext() : driver_.waitForStream(launchStream_),
                      "wait for the program's kernels");
    }

    void read(Address from, std::span<std::byte> to) override {
        const char* action = "read the program's memory";
        driver_.check(driver_.startCopy(reinterpret_cast<Address>(to.data()), from, to.size(), ownStream_), action);
        driver_.check(driver_.waitForStream(ownStream_), action);
    }

    std::optional<Allocation> allocationAt(Address word) override {
        if (word < reserved_.front().start || word >= reserved_.back().end() || !rangeWith(reserved_, word)) {
            return std::nullopt;
        }
        if (const std::optional<Allocation> block = rangeWith(blocks_, word)) {
            return block;
        }
        const std::optional<Allocation> piece = cudaAllocationAt(word);
        return piece && piece->kind == MemoryKind::Device ? withNeighbours(*piece) : piece;
    }

    std::size_t alignment() const override { return 256; }

private:
    /// Pieces that are mapped side by side in one reservation are one array to a kernel. A pool's are not.
    static Allocation withNeighbours(Allocation whole) {
        const PointerFacts facts(whole.start);
        for (std::optional<Allocation> next = whole; facts.pool == nullptr && next;) {
            whole = {std::min(whole.start, next->start),
                     std::max(whole.end(), next->end()) - std::min(whole.start, next->start)};
            next = whole.start > facts.start ? mappedPieceAt(whole.start - 1) : std::nullopt;
            if (!next && whole.end() < facts.start + facts.bytes) {
                next = mappedPieceAt(whole.end());
            }
        }
        return whole;
    }

    const CudaDriver& driver_ = lasting<CudaDriver>();
    Handle launchStream_;
    bool waitsForAll_;
    std::vector<Allocation> blocks_;
    std::vector<Allocation> reserved_ = rangesOfProcess();
    Handle ownStream_ = nullptr;
};

} // namespace

std::optional<Allocation> cudaAllocationAt(Address word) {
    if (word == 0) {
        return std::nullopt;
    }
    const PointerFacts facts(word);
    if (facts.memoryType == 0) {
        return std::nullopt;
    }
    if (facts.isManaged != 0 || facts.memoryType == cupti::hostMemory) {
        return Allocation{facts.start, facts.bytes, facts.isManaged != 0 ? MemoryKind::Managed : MemoryKind::Host};
    }
    return mappedPieceAt(word);
}

std::unique_ptr<ProgramMemory> openCudaMemory(Handle stream, bool waitsForAll, std::vector<Allocation> blocks) {
    return std::make_unique<CudaMemory>(stream, waitsForAll, std::move(blocks));
}

} // namespace tutti::probe

// One buffer that a kernel is given: the guard bytes round it, and the copies that restore and judge it.
#pragma once

#include "kernel/measure/journal.h"
#include "kernel/verify/comparer.h"
#include "kernel/verify/guards.h"
#include <iosfwd>

namespace tutti {

/// A kernel that keeps its first answer is right for one set of inputs, so there are two wherever that can be.
enum class Inputs { First, Second };

/// What a GuardedBuffer holds, apart from the bytes of its copies.
struct SavedBuffer {
    std::array<std::string, 4> hashes; ///< Of each copy. It is empty for one that is absent.
    std::array<Tolerance, 2> tolerances;

    TUTTI_FIELDS(hashes, tolerances)
};

class GuardedBuffer {
public:
    /// It starts with the contents that the spec gives it. `number` makes its guards differ from the other buffers'.
    GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal);
    /// As it was when it was saved. It reads its copies from the stream.
    GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal,
                  const SavedBuffer& saved, std::istream& copies);
    SavedBuffer save(std::ostream& copies);

    const ArgumentSpec& spec() const { return spec_; }
    const BufferRange& data() const { return data_; }

    /// Gives it the buffers of its spec's `pointsInto`. Its stored pointers are addresses on the device from then on,
    /// and whatever is read from it has them in their stored form again.
    void link(std::span<const BufferRange> targets);

    /// Without contents of their own, the second inputs have the first's.
    void setInitial(Inputs inputs, std::span<const std::byte> bytes);
    void setExpected(Inputs inputs, std::span<const std::byte> bytes);
    void dropSecondInputs();

    bool hasExpected(Inputs inputs) const { return set(inputs).expected.buffer != nullptr; }
    /// It is empty for a write-only buffer.
    Bytes initial(Inputs inputs) const;
    Bytes expected(Inputs inputs) const;
    Bytes contents(std::size_t bytes = SIZE_MAX) const;
    Tolerance& tolerance(Inputs inputs) { return set(inputs).tolerance; }
    const Tolerance& tolerance(Inputs inputs) const { return set(inputs).tolerance; }

    /// Puts its first contents back, or poisons it if it has none.
    void restore(Inputs inputs);
    bool leaveCaches();

    /// A write outside the buffer. The guards are mended.
    std::optional<Overrun> findOverrun() { return guards_.findOverrun(queue_, data_); }
    /// A wrong output, or a change to a read-only buffer.
    std::optional<std::string> findWrongValues(Comparer& comparer, Inputs inputs);
    /// Whether stray writes have spared the copies.
    bool copiesAreIntact() const;

private:
    /// A whole buffer that kernels are not given, and the hash that it must keep.
    struct Copy {
        std::unique_ptr<Buffer> buffer;
        BufferRange range;
        std::string hash;
    };
    struct Set {
        Copy initial;
        Copy expected;
        Tolerance tolerance;
    };

    struct Unfilled {};

    GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal,
                  Unfilled /*unfilled*/);
    std::array<Copy*, 4> allCopies() {
        return {&first_.initial, &first_.expected, &second_.initial, &second_.expected};
    }
    Set& set(Inputs inputs) { return inputs == Inputs::First ? first_ : second_; }
    const Set& set(Inputs inputs) const { return inputs == Inputs::First ? first_ : second_; }
    const Copy& initialCopy(Inputs inputs) const {
        return set(inputs).initial.buffer ? set(inputs).initial : first_.initial;
    }
    std::unique_ptr<Buffer> allocate(std::size_t bytes);
    Copy upload(std::span<const std::byte> bytes);
    Bytes withAddresses(std::span<const std::byte> stored) const;
    Bytes readAsStored(const BufferRange& range) const;

    const ArgumentSpec& spec_;
    Device& device_;
    Queue& queue_;
    Journal& journal_;
    Guards guards_;
    std::unique_ptr<Buffer> guarded_; ///< Guard bytes, the data, and guard bytes again.
    BufferRange data_;
    Set first_;
    Set second_;
    std::vector<std::pair<std::uintptr_t, std::size_t>> targets_; ///< Their addresses and sizes.
};

} // namespace tutti

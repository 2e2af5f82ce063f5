#include "kernel/verify/guarded_buffer.h"

#include "core/error.h"
#include "core/hash.h"
#include "kernel/verify/buffer_contents.h"
#include "kernel/verify/right_answer.h"
#include "kernel/verify/stored_pointers.h"

#include <algorithm>
#include <fmt/format.h>
#include <istream>

namespace tutti {
namespace {

constexpr std::size_t savedPieceBytes = std::size_t{4} << 20;

std::string hashOf(std::span<const std::byte> bytes) {
    return contentHash(asText(bytes));
}

} // namespace

GuardedBuffer::GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal,
                             Unfilled /*unfilled*/)
    : spec_(spec), device_(device), queue_(device.queue()), journal_(journal), guards_(spec, number),
      guarded_(allocate(spec.bytes() + 2 * guards_.bytes())), data_{guarded_.get(), guards_.bytes(), spec.bytes()} {
    guards_.write(queue_, data_);
}

GuardedBuffer::GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal)
    : GuardedBuffer(spec, number, device, journal, Unfilled()) {
    if (!spec.isPoisoned() && spec.length > 0) {
        setInitial(Inputs::First, contentsOf(spec, spec.fill));
    }
    restore(Inputs::First);
}

GuardedBuffer::GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal,
                             const SavedBuffer& saved, std::istream& copies)
    : GuardedBuffer(spec, number, device, journal, Unfilled()) {
    first_.tolerance = saved.tolerances[0];
    second_.tolerance = saved.tolerances[1];
    Bytes piece;
    for (std::size_t i = 0; i < saved.hashes.size(); ++i) {
        if (saved.hashes[i].empty()) {
            continue;
        }
        Copy& copy = *allCopies()[i] = {.buffer = allocate(data_.size), .hash = saved.hashes[i]};
        copy.range = {copy.buffer.get(), 0, data_.size};
        for (std::size_t done = 0; done < data_.size; done += piece.size()) {
            piece.resize(std::min(savedPieceBytes, data_.size - done));
            copies.read(reinterpret_cast<char*>(piece.data()), std::ssize(piece));
            queue_.write(copy.range.part(done, piece.size()), piece.data()).wait();
        }
    }
    restore(Inputs::First);
}

SavedBuffer GuardedBuffer::save(std::ostream& copies) {
    SavedBuffer saved{.tolerances = {first_.tolerance, second_.tolerance}};
    Bytes piece;
    for (std::size_t i = 0; i < saved.hashes.size(); ++i) {
        const Copy& copy = *allCopies()[i];
        saved.hashes[i] = copy.hash;
        for (std::size_t done = 0; done < copy.range.size; done += piece.size()) {
            piece.resize(std::min(savedPieceBytes, copy.range.size - done));
            queue_.read(copy.range.part(done, piece.size()), piece.data()).wait();
            copies.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
        }
    }
    return saved;
}

std::unique_ptr<Buffer> GuardedBuffer::allocate(std::size_t bytes) {
    const std::int64_t start = profiling::now();
    try {
        std::unique_ptr<Buffer> buffer = device_.allocate(bytes);
        journal_.note(profiling::Operation::Allocate, "allocate", start, bytes);
        return buffer;
    } catch (const Error& error) {
        throw Error::failure(fmt::format("there is no room for '{}': {}", spec_.name, error.cause()));
    }
}

void GuardedBuffer::link(std::span<const BufferRange> targets) {
    const Bytes stored = initial(Inputs::First);
    for (const BufferRange& target : targets) {
        targets_.emplace_back(device_.addressOf(target), target.size);
    }
    setInitial(Inputs::First, stored);
    restore(Inputs::First);
}

Bytes GuardedBuffer::withAddresses(std::span<const std::byte> stored) const {
    Bytes bytes(stored.begin(), stored.end());
    changeWords(bytes, [this](std::uint64_t word) -> std::uint64_t {
        if (!StoredPointer::isOne(word)) {
            return word;
        }
        const auto [target, offset] = StoredPointer::in(word);
        if (target >= targets_.size() || offset > targets_[target].second) {
            throw Error::badInput(fmt::format(
                R"('{}' holds the pointer {:#x}, which leads into none of its "points_into")", spec_.name, word));
        }
        return targets_[target].first + offset;
    });
    return bytes;
}

Bytes GuardedBuffer::readAsStored(const BufferRange& range) const {
    Bytes bytes = download(queue_, range);
    for (std::size_t target = 0; target < targets_.size(); ++target) {
        changeWords(bytes, [&](std::uint64_t word) {
            const std::uint64_t offset = word - targets_[target].first;
            return offset <= targets_[target].second ? StoredPointer{target, offset}.word() : word;
        });
    }
    return bytes;
}

GuardedBuffer::Copy GuardedBuffer::upload(std::span<const std::byte> bytes) {
    Bytes linked;
    if (!targets_.empty()) {
        bytes = linked = withAddresses(bytes);
    }
    Copy copy{.buffer = allocate(bytes.size()), .hash = hashOf(bytes)};
    const std::int64_t start = profiling::now();
    copy.range = {copy.buffer.get(), 0, bytes.size()};
    queue_.write(copy.range, bytes.data()).wait();
    journal_.note(profiling::Operation::Copy, "upload", start, bytes.size());
    return copy;
}

void GuardedBuffer::setInitial(Inputs inputs, std::span<const std::byte> bytes) {
    set(inputs).initial = upload(bytes);
}

void GuardedBuffer::setExpected(Inputs inputs, std::span<const std::byte> bytes) {
    set(inputs).expected = upload(bytes);
}

void GuardedBuffer::dropSecondInputs() {
    second_ = {};
}

Bytes GuardedBuffer::initial(Inputs inputs) const {
    return readAsStored(initialCopy(inputs).range);
}

Bytes GuardedBuffer::expected(Inputs inputs) const {
    return readAsStored(set(inputs).expected.range);
}

Bytes GuardedBuffer::contents(std::size_t bytes) const {
    return readAsStored(data_.part(0, std::min(bytes, data_.size)));
}

void GuardedBuffer::restore(Inputs inputs) {
    if (data_.size == 0) {
        return;
    }
    if (spec_.isPoisoned()) {
        queue_.fill(data_, poisonOf(spec_.type));
    } else {
        queue_.copy(data_, initialCopy(inputs).range);
    }
}

bool GuardedBuffer::leaveCaches() {
    return data_.size == 0 || queue_.leaveCaches(data_);
}

std::optional<std::string> GuardedBuffer::findWrongValues(Comparer& comparer, Inputs inputs) {
    if (spec_.access == Access::Read) {
        const auto changed = comparer.compare(data_, initialCopy(inputs).range, spec_.type, {});
        return changed ? std::optional(fmt::format("It changed {}[{}], which the project declares read-only.",
                                                   spec_.name, changed->index))
                       : std::nullopt;
    }
    const Set& own = set(inputs);
    const auto wrong =
        own.expected.buffer ? comparer.compare(data_, own.expected.range, spec_.type, own.tolerance) : std::nullopt;
    return wrong ? std::optional(wrong->describe(spec_, own.tolerance)) : std::nullopt;
}

bool GuardedBuffer::copiesAreIntact() const {
    return std::ranges::all_of(
        std::array{&first_.initial, &first_.expected, &second_.initial, &second_.expected},
        [this](const Copy* copy) { return !copy->buffer || hashOf(download(queue_, copy->range)) == copy->hash; });
}

} // namespace tutti

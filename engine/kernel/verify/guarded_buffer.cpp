#include "kernel/verify/guarded_buffer.h"

#include "core/hash.h"
#include "core/text.h"
#include "kernel/verify/right_answer.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t guardBytes = 4 * BufferRange::alignment;

/// Ordinary numbers, different for each buffer, so that copying one guard onto another or adding to it shows.
Bytes guardPattern(ElementType type, std::size_t number) {
    Bytes bytes(guardBytes);
    for (std::size_t offset = 0; offset < guardBytes; offset += traitsOf(type).size) {
        storeElement(type, 37 + number % 80 + (isFloating(type) ? 1 / 3.0L : 0), &bytes[offset]);
    }
    return bytes;
}

Bytes download(const BufferRange& range) {
    Bytes bytes(range.size);
    if (range.buffer != nullptr) {
        range.buffer->read(range.offset, bytes);
    }
    return bytes;
}

std::string hashOf(std::span<const std::byte> bytes) {
    return contentHash({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

} // namespace

GuardedBuffer::GuardedBuffer(const ArgumentSpec& spec, std::size_t number, Device& device, Journal& journal)
    : spec_(spec), device_(device), journal_(journal), guarded_(allocate(spec.bytes() + 2 * guardBytes)),
      data_{guarded_.get(), guardBytes, spec.bytes()}, guard_(guardPattern(spec.type, number)) {
    writeGuards();
}

std::unique_ptr<Buffer> GuardedBuffer::allocate(std::size_t bytes) {
    const std::int64_t start = profiling::now();
    std::unique_ptr<Buffer> buffer = device_.allocate(bytes);
    journal_.note(profiling::Operation::Allocate, "allocate", start, bytes);
    return buffer;
}

GuardedBuffer::Copy GuardedBuffer::upload(std::span<const std::byte> bytes) {
    Copy copy{.buffer = allocate(bytes.size()), .hash = hashOf(bytes)};
    const std::int64_t start = profiling::now();
    copy.buffer->write(0, bytes);
    journal_.note(profiling::Operation::Copy, "upload", start, bytes.size());
    copy.range = {copy.buffer.get(), 0, bytes.size()};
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
    return download(initialCopy(inputs).range);
}

Bytes GuardedBuffer::expected(Inputs inputs) const {
    return download(set(inputs).expected.range);
}

Bytes GuardedBuffer::contents(std::size_t bytes) const {
    return download({data_.buffer, data_.offset, std::min(bytes, data_.size)});
}

void GuardedBuffer::restore(Inputs inputs) {
    if (spec_.access == Access::Write) {
        guarded_->fill(guardBytes, data_.size, poisonOf(spec_.type));
    } else {
        guarded_->copy(guardBytes, *initialCopy(inputs).buffer, 0, data_.size);
    }
}

bool GuardedBuffer::leaveCaches() {
    return guarded_->leaveCaches(guardBytes + data_.size);
}

void GuardedBuffer::writeGuards() {
    guarded_->write(0, guard_);
    guarded_->write(guardBytes + data_.size, guard_);
}

std::optional<GuardedBuffer::Overrun> GuardedBuffer::findOverrun() {
    std::optional<Overrun> overrun;
    for (const bool after : {false, true}) {
        const Bytes found = download({guarded_.get(), after ? guardBytes + data_.size : 0, guardBytes});
        if (std::memcmp(found.data(), guard_.data(), guardBytes) == 0) {
            continue;
        }
        const auto first = std::ranges::mismatch(found, guard_).in1 - found.begin();
        const auto last = std::mismatch(found.rbegin(), found.rend(), guard_.rbegin()).first.base() - found.begin() - 1;
        const auto size = static_cast<std::ptrdiff_t>(traitsOf(spec_.type).size);
        const std::ptrdiff_t index = after ? static_cast<std::ptrdiff_t>(spec_.length) + first / size
                                           : last / size - static_cast<std::ptrdiff_t>(guardBytes) / size;
        // Writes that reach the outer half of a guard may have gone on past it.
        constexpr std::ptrdiff_t half = guardBytes / 2;
        overrun = {fmt::format("It wrote to {}[{}], outside the buffer's {}.", spec_.name, index,
                               counted(spec_.length, "element")),
                   (!overrun || overrun->contained) && (after ? last < half : first >= half)};
    }
    if (overrun) {
        writeGuards();
    }
    return overrun;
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
        [](const Copy* copy) { return !copy->buffer || hashOf(download(copy->range)) == copy->hash; });
}

} // namespace tutti

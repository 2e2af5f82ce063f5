#include "kernel/verify/guards.h"

#include "core/text.h"

#include <fmt/format.h>

#include <cstring>

namespace tutti {

/// Ordinary numbers, different for each buffer, so that copying one guard onto another or adding to it shows.
Bytes Guards::pattern() const {
    Bytes bytes(bytes_);
    storeElement(spec_.type, 37 + number_ % 80 + (isFloating(spec_.type) ? 1 / 3.0L : 0), bytes.data());
    for (std::size_t done = traitsOf(spec_.type).size; done < bytes_; done *= 2) {
        std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes_ - done));
    }
    return bytes;
}

void Guards::write(Queue& queue, const BufferRange& data) const {
    const Bytes bytes = pattern();
    queue.write(before(data), bytes.data()).wait();
    queue.write(after(data), bytes.data()).wait();
}

void Guards::write(std::byte* data) const {
    const Bytes bytes = pattern();
    std::ranges::copy(bytes, data - bytes_);
    std::ranges::copy(bytes, data + spec_.bytes());
}

std::optional<Overrun> Guards::findOverrun(Queue& queue, const BufferRange& data) const {
    std::optional<Overrun> overrun = judge(download(queue, before(data)), download(queue, after(data)));
    if (overrun) {
        write(queue, data);
    }
    return overrun;
}

std::optional<Overrun> Guards::findOverrun(std::byte* data) const {
    std::optional<Overrun> overrun = judge({data - bytes_, bytes_}, {data + spec_.bytes(), bytes_});
    if (overrun) {
        write(data);
    }
    return overrun;
}

std::optional<Overrun> Guards::judge(std::span<const std::byte> front, std::span<const std::byte> back) const {
    const Bytes intact = pattern();
    const auto size = static_cast<std::ptrdiff_t>(traitsOf(spec_.type).size);
    const std::ptrdiff_t half = std::ssize(intact) / 2; // Writes that reach the outer half may have gone on past it.
    std::optional<Overrun> overrun;
    for (const bool behind : {false, true}) {
        const std::span<const std::byte> found = behind ? back : front;
        if (std::memcmp(found.data(), intact.data(), bytes_) == 0) {
            continue;
        }
        const auto first = std::ranges::mismatch(found, intact).in1 - found.begin();
        const auto last = std::mismatch(found.rbegin(), found.rend(), intact.rbegin()).first.base() - found.begin() - 1;
        const std::ptrdiff_t index =
            behind ? static_cast<std::ptrdiff_t>(spec_.length) + first / size : last / size - std::ssize(intact) / size;
        overrun = {fmt::format("wrote to {}[{}], outside the buffer's {}", spec_.name, index,
                               counted(spec_.length, "element")),
                   (!overrun || overrun->contained) && (behind ? last < half : first >= half)};
    }
    return overrun;
}

} // namespace tutti

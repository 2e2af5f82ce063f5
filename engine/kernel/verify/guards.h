// The bytes before and after a buffer's data, which show a kernel's writes outside it.
#pragma once

#include "device/queue.h"

namespace tutti {

struct Overrun {
    std::string text;      ///< Such as "wrote to y[100], outside the buffer's 100 elements".
    bool contained = true; ///< Otherwise it may have gone on past the guard.
};

class Guards {
public:
    static constexpr std::size_t usualBytes = 4 * BufferRange::alignment;

    /// `number` makes these differ from the other buffers' guards. The spec must outlive this.
    Guards(const ArgumentSpec& spec, std::size_t number, std::size_t bytes = usualBytes)
        : spec_(spec), number_(number), bytes_(bytes) {}

    /// On each side.
    std::size_t bytes() const { return bytes_; }
    ElementType type() const { return spec_.type; }

    /// These take the data, which lies on a device or on the host and has room for the guards on both sides.
    void write(Queue& queue, const BufferRange& data) const;
    void write(std::byte* data) const;
    /// These mend the guards if they find damage.
    std::optional<Overrun> findOverrun(Queue& queue, const BufferRange& data) const;
    std::optional<Overrun> findOverrun(std::byte* data) const;

private:
    Bytes pattern() const;
    BufferRange before(const BufferRange& data) const { return {data.buffer, data.offset - bytes_, bytes_}; }
    BufferRange after(const BufferRange& data) const { return data.part(data.size, bytes_); }
    std::optional<Overrun> judge(std::span<const std::byte> front, std::span<const std::byte> back) const;

    const ArgumentSpec& spec_;
    std::size_t number_;
    std::size_t bytes_;
};

} // namespace tutti

#include "trace/formats/perfetto_packets.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "core/text.h"
#include "trace/formats/perfetto_fields.h"
#include "trace/formats/protobuf.h"

#include <array>
#include <zlib.h>

namespace tutti::trace {
namespace {

/// A packet is field 1 of the trace, with a length.
constexpr char packetMark = perfetto::packetOfTrace << 3 | 2;

struct PacketFrame {
    enum class State { Whole, Unfinished, Broken };

    State state;
    std::string_view packet; ///< As much of it as there is.
    std::uint64_t length = 0;
};

/// Of the packet that `bytes` start with. If it is whole, they are moved past it.
PacketFrame takeFrame(std::string_view& bytes) {
    if (!bytes.starts_with(packetMark)) {
        return {bytes.empty() ? PacketFrame::State::Unfinished : PacketFrame::State::Broken};
    }
    const char* at = bytes.data() + 1;
    std::uint64_t length = 0;
    try {
        length = protozero::decode_varint(&at, bytes.data() + bytes.size());
    } catch (const protozero::end_of_buffer_exception&) {
        return {PacketFrame::State::Unfinished};
    } catch (const protozero::exception&) {
        return {PacketFrame::State::Broken};
    }
    const std::string_view rest = bytes.substr(at - bytes.data());
    if (length > rest.size()) {
        return {PacketFrame::State::Unfinished, rest, length};
    }
    bytes = rest.substr(length);
    return {PacketFrame::State::Whole, rest.substr(0, length), length};
}

/// Whether it has a time, a sequence or one of the commonest kinds of data, in the right type. XProf's profiles open
/// with a message of the same number, which has none of these.
bool looksLikePacket(const PacketFrame& frame) {
    namespace packet = perfetto::packet;
    constexpr std::uint32_t messages[] = {packet::TrackEvent, packet::Compressed, packet::TrackDescriptor,
                                          packet::GpuRenderStage};
    bool known = false;
    try {
        forEachField(frame.packet, [&](const ProtoField& field) {
            known = known || (field.hasBytes ? contains(messages, field.number)
                                             : field.number == packet::Timestamp || field.number == packet::Sequence);
        });
    } catch (const protozero::end_of_buffer_exception&) {
        // Compressed packets can go on past the part of the file that is looked at.
        return frame.state == PacketFrame::State::Unfinished && (known || frame.packet.starts_with("\x92\x03"));
    } catch (const protozero::exception&) {
        return false;
    }
    return known;
}

} // namespace

std::optional<std::string_view> PerfettoPackets::next() {
    const PacketFrame inner = takeFrame(unread_);
    inUnpacked_ = inner.state == PacketFrame::State::Whole;
    if (inUnpacked_) {
        return inner.packet;
    }
    for (;;) {
        std::string_view rest = std::string_view(bytes_).substr(at_);
        const PacketFrame frame = takeFrame(rest);
        if (frame.state == PacketFrame::State::Whole) {
            at_ = bytes_.size() - rest.size();
            return frame.packet;
        }
        if (frame.state == PacketFrame::State::Broken) {
            cut_ = fmt::format("no packet begins at byte {}", withThousands(dropped_ + at_));
            return std::nullopt;
        }
        input_.limitEvent(rest.size(), 0);
        dropped_ += at_;
        bytes_.erase(0, std::exchange(at_, 0));
        if (!input_.readInto(bytes_, mebibyte)) {
            if (!bytes_.empty() || input_.damaged()) {
                cut_ = fmt::format("it ends in the packet at byte {}", withThousands(dropped_));
            }
            return std::nullopt;
        }
    }
}

const char* PerfettoPackets::unpack(std::string_view deflated) {
    if (inUnpacked_) {
        return "it is compressed twice";
    }
    throwIfStopped(input_.options().stop);
    z_stream stream{};
    constexpr int withEitherHeader = MAX_WBITS + 32;
    if (inflateInit2(&stream, withEitherHeader) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(deflated.data()));
    stream.avail_in = deflated.size();
    unpacked_.clear();
    std::array<char, 1 << 14> block{};
    int code = Z_OK;
    while (code == Z_OK) {
        input_.limitEvent(unpacked_.size(), 0);
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = block.size();
        code = inflate(&stream, Z_NO_FLUSH);
        unpacked_.append(block.data(), block.size() - stream.avail_out);
    }
    allUnpacked_ += unpacked_.size();
    input_.limitFile(allUnpacked_);
    std::string_view rest = unread_ = unpacked_;
    while (takeFrame(rest).state == PacketFrame::State::Whole) {
    }
    return code == Z_STREAM_END && rest.empty() ? nullptr : "its compressed packets are damaged";
}

bool isPerfetto(const FileStart& start) {
    std::string_view rest = start.text;
    // Text can open with an empty line, which is the same byte.
    const auto isPrintable = [](unsigned char byte) {
        return (byte >= ' ' && byte <= '~') || (byte >= 9 && byte <= 13);
    };
    if (!rest.starts_with(packetMark) || std::ranges::all_of(rest.substr(0, 4096), isPrintable)) {
        return false;
    }
    if (start.ending == ".pftrace" || start.ending == ".perfetto-trace") {
        return true;
    }
    bool known = false;
    for (int packets = 0; packets < 8; ++packets) {
        const PacketFrame frame = takeFrame(rest);
        known = known || looksLikePacket(frame);
        if (frame.state != PacketFrame::State::Whole) {
            return known && frame.state == PacketFrame::State::Unfinished;
        }
    }
    return known;
}

} // namespace tutti::trace

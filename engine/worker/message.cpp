#include "worker/message.h"

#include <unistd.h>

#include <array>
#include <cstring>

namespace tutti {
namespace {

using Length = std::uint32_t;

struct SentError {
    Error::Kind kind = Error::Kind::Failure;
    Location where;
    std::string cause;

    TUTTI_FIELDS(kind, where, cause)
};

} // namespace

Message errorMessage(const Error& error) {
    return {.kind = Message::Kind::Error, .body = encode(SentError{error.kind(), error.where(), error.cause()})};
}

void throwIfError(const Message& message) {
    if (message.kind == Message::Kind::Error) {
        const auto sent = decode<SentError>(message.body);
        throw Error(sent.kind, sent.where, sent.cause);
    }
}

std::string framed(const Message& message) {
    const std::string bytes = encode(message);
    if (bytes.size() >= UINT32_MAX) {
        throw Error::failure("a message between Tutti's processes may have at most 4 GiB");
    }
    const Length length = bytes.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + bytes + '\n';
}

bool MessageBuffer::readFrom(int descriptor) {
    std::array<char, 1 << 16> block{};
    const ssize_t size = read(descriptor, block.data(), block.size());
    if (size > 0) {
        bytes_.append(block.data(), size);
    }
    return size > 0 || (size < 0 && errno == EINTR);
}

std::optional<Message> MessageBuffer::next() {
    Length length = 0;
    std::memcpy(&length, bytes_.data(), std::min(sizeof length, bytes_.size()));
    if (bytes_.size() <= sizeof length + length) {
        return std::nullopt;
    }
    auto message = decode<Message>(bytes_.substr(sizeof length, length));
    bytes_.erase(0, sizeof length + length + 1);
    return message;
}

} // namespace tutti

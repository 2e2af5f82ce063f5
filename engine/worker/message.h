// What passes between Tutti and its workers and agents.
//
// A request is a struct with TUTTI_FIELDS, and with a member type Reply if it has an answer. Its type is its name, so
// there is no list of verbs. On a pipe, each message follows its length. A newline comes after it, for launchers such
// as srun that pass output on by lines.
#pragma once

#include "core/encoding.h"

#include <optional>
#include <typeinfo>

namespace tutti {

struct Message {
    enum class Kind : std::uint8_t {
        Request,
        Reply,
        Error,
        TimeLimit, ///< From a worker: how long it may take from now on, in place of the request's limit.
        Cancel,    ///< To an agent: drops the channel's requests that have not begun.
        Ping,
        End ///< Dismisses an MPI rank, which answers with the same.
    };

    Kind kind = Kind::Request;
    std::string type; ///< Of a request.
    std::string body;
    int channel = 0;      ///< At an agent.
    std::uint64_t id = 0; ///< An agent's answer repeats it. With 0, there is no answer.

    TUTTI_FIELDS(kind, type, body, channel, id)
};

struct NoReply {};

template <typename Request>
struct ReplyOf {
    using Type = NoReply;
};

template <typename Request>
    requires requires { typename Request::Reply; }
struct ReplyOf<Request> {
    using Type = typename Request::Reply;
};

template <typename Request>
using ReplyTo = typename ReplyOf<Request>::Type;

/// It keeps the error's kind, place and cause.
Message errorMessage(const Error& error);
/// Throws the error that the message holds, if it holds one.
void throwIfError(const Message& message);

template <typename Request>
Message requestMessage(const Request& request) {
    return {Message::Kind::Request, typeid(Request).name(), encode(request)};
}

/// Throws the error that came in place of the reply.
template <typename Request>
ReplyTo<Request> replyIn(Message message) {
    throwIfError(message);
    return decode<ReplyTo<Request>>(std::move(message.body));
}

std::string framed(const Message& message);

/// Collects bytes as they arrive, and gives them back as messages.
class MessageBuffer {
public:
    /// Reads what the descriptor has, waiting if it has nothing. False at its end.
    bool readFrom(int descriptor);
    /// Throws an Error if the bytes are garbled.
    std::optional<Message> next();

private:
    std::string bytes_;
};

} // namespace tutti

// What passes between Tutti and its workers: CBOR, each message preceded by its length. A newline
// follows it, for launchers such as srun that pass output on by lines.
#pragma once

#include "core/error.h"
#include "device/compiler.h"

namespace tutti {

std::string encodeMessage(const Json& message);

/// Collects bytes as they arrive, and gives them back as messages.
class MessageBuffer {
public:
    /// Reads what the descriptor has, waiting if it has nothing. False at its end.
    bool readFrom(int descriptor);
    void add(std::string_view bytes) { bytes_ += bytes; }
    std::optional<Json> next();

private:
    std::string bytes_;
};

/// What `work` returns, or its error as a message.
Json answerOrError(const std::function<Json()>& work);
Json errorMessage(const Error& error);
/// Throws the error that the message is, if it is one.
void throwIfError(const Json& message);

/// Staged folders hold these too. So a key is never renamed, and a new one must be optional.
Json toJson(const Binary& binary);
Binary binaryFromJson(const Json& json);
Json toJson(const CompileResult& result);
CompileResult compileResultFromJson(const Json& json);

} // namespace tutti

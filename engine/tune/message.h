// What passes between Tutti and its workers: CBOR, each message preceded by its length.
#pragma once

#include "device/compiler.h"

namespace tutti {

std::string encodeMessage(const Json& message);

/// Collects bytes as they arrive, and gives them back as messages.
class MessageBuffer {
public:
    /// Reads what the descriptor has, waiting if it has nothing. False at its end.
    bool readFrom(int descriptor);
    std::optional<Json> next();

private:
    std::string bytes_;
};

Json toJson(const Binary& binary);
Binary binaryFromJson(const Json& json);
Json toJson(const CompileResult& result);
CompileResult compileResultFromJson(const Json& json);

} // namespace tutti

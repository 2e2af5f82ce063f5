#include "core/error.h"

#include <cstring>

namespace tutti {

std::string located(const Location& where, const std::string& text) {
    std::string place = where.file;
    if (where.line > 0) {
        place += ":" + std::to_string(where.line);
        if (where.column > 0) {
            place += ":" + std::to_string(where.column);
        }
    }
    return place.empty() ? text : place + ": " + text;
}

Error::Error(Kind kind, Location where, std::string cause)
    : std::runtime_error(located(where, cause)), kind_(kind), where_(std::move(where)), cause_(std::move(cause)) {}

Error Error::failure(std::string cause, Location where) {
    return {Kind::Failure, std::move(where), std::move(cause)};
}

Error Error::badInput(std::string cause, Location where) {
    return {Kind::BadInput, std::move(where), std::move(cause)};
}

std::string systemMessage(int code) {
    // Never translated, whatever the locale: it stands in English sentences, and is looked for in compilers' logs.
    const char* description = strerrordesc_np(code);
    return description != nullptr ? description : "error " + std::to_string(code);
}

} // namespace tutti

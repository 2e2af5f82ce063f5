#include "core/error.h"

#include <system_error>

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
    return std::generic_category().message(code);
}

} // namespace tutti

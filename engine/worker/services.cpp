#include "worker/services.h"

#include "core/run_control.h"
#include "device/symbol_names.h"

namespace tutti {
namespace {

/// A type's name from typeid lacks the prefix of a symbol's.
std::string readableName(const std::string& type) {
    return demangled("_Z" + type);
}

/// The exception that is being handled.
Message caughtError() try { throw; } catch (const Error& error) {
    return errorMessage(error);
} catch (const std::exception& problem) {
    return errorMessage(Error::failure(problem.what()));
} catch (const Stopped&) {
    return errorMessage(Error::failure("it was stopped"));
} catch (...) {
    return errorMessage(Error::failure("it threw something that is not an exception"));
}

} // namespace

void Services::refuseUnopened(const char* type) {
    throw Error::failure("the request " + readableName(type) + " came before the one that opens its service");
}

std::function<Message()> Services::accept(Message request) const try {
    const auto starter = starters_.find(request.type);
    if (starter == starters_.end()) {
        throw Error::failure("the request " + readableName(request.type) +
                             " is unknown to this program, which may be another version of Tutti");
    }
    return [work = starter->second(std::move(request.body))]() -> Message {
        try {
            return {.kind = Message::Kind::Reply, .body = work()};
        } catch (...) {
            return caughtError();
        }
    };
} catch (...) {
    return [error = caughtError()] { return error; };
}

} // namespace tutti

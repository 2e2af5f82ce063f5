#include "worker/services.h"

#include "core/run_control.h"

#include <cxxabi.h>

namespace tutti {
namespace {

std::string readableName(const char* type) {
    const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(type, nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : type;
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
        throw Error::failure("the request " + readableName(request.type.c_str()) +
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

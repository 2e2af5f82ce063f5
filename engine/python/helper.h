// A Python process that runs the package tutti_helper, and answers one request at a time.
//
// Users' Python runs only in such a process. A request and its answer are each a line of JSON, which
// tutti_helper/__main__.py describes.
#pragma once

#include "core/duration.h"
#include "core/error.h"
#include "core/files.h"
#include "core/json.h"

namespace tutti::python {

/// The process crashed, exited or ran out of time.
class HelperLost : public Error {
public:
    explicit HelperLost(std::string cause) : Error(Kind::Failure, {}, std::move(cause)) {}
};

class Helper {
public:
    /// For a helper that no worker holds to a time limit.
    struct Watch {
        std::stop_token stop;
        Nanoseconds limit{};
    };

    explicit Helper(std::optional<Watch> watch = std::nullopt);

    /// An exception in the user's code is thrown as an Error at its line, with the traceback. After HelperLost, this
    /// helper is of no more use.
    Json ask(const Json& request);
    /// What it has printed since the last call.
    std::string takeOutput();

private:
    std::string receiveLine();
    [[noreturn]] void lose(const std::string& cause);

    std::optional<Watch> watch_;
    TemporaryFolder folder_;
    MemoryFile printed_;
    FileDescriptor channel_;
    std::optional<Process> process_;
};

/// The start of a request about a function: where it is, and the folders of -I in `options`, from which it imports.
Json requestAbout(const char* task, const Path& file, const std::string& function,
                  const std::vector<std::string>& options);

} // namespace tutti::python

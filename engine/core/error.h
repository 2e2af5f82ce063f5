// The one error type: a cause, and the place in the user's input where it lies.
#pragma once

#include "core/fields.h"
#include <stdexcept>
#include <string>

namespace tutti {

/// A place in a file. Lines and columns count from 1; 0 means unknown.
struct Location {
    std::string file;
    int line = 0;
    int column = 0;

    TUTTI_FIELDS(file, line, column)
};

/// "file:line:column: text", as compilers print it, without the parts that are unknown.
std::string located(const Location& where, const std::string& text);

/// Something that the user should know but that does not stop the job.
struct Warning {
    Location where;
    std::string text;
};

class Error : public std::runtime_error {
public:
    enum class Kind { Failure, BadInput };

    Error(Kind kind, Location where, std::string cause);

    /// The job could not be done, through no fault of its input.
    static Error failure(std::string cause, Location where = {});
    /// The user must change a file or an option.
    static Error badInput(std::string cause, Location where = {});

    Kind kind() const { return kind_; }
    const Location& where() const { return where_; }
    const std::string& cause() const { return cause_; }

    /// "file:line:column: error: cause", for a terminal.
    std::string diagnostic() const { return located(where_, "error: " + cause_); }
    /// What a program that ends on this error exits with.
    int exitStatus() const { return kind_ == Kind::BadInput ? 2 : 1; }

private:
    Kind kind_;
    Location where_;
    std::string cause_;
};

/// The system's description of an errno value.
std::string systemMessage(int code);

} // namespace tutti

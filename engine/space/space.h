// A tuning space, read from LANAI text, and formulas over its names.
#pragma once

#include "core/error.h"
#include "core/files.h"
#include "core/value.h"

#include <functional>
#include <map>
#include <memory>

namespace tutti {

namespace lanai {
class Program;
struct Fault;
} // namespace lanai

/// NAME=VALUE from the user: replaces a constant or pins a parameter.
struct Setting {
    std::string name;
    std::string value; ///< A LANAI expression without names, or else a string without its quotes.

    static Setting parse(const std::string& text);
};

/// Refuses a setting whose name is not among `known`.
void checkSettings(const std::vector<Setting>& settings, const std::vector<std::string>& known, const Location& where);

struct SpaceOptions {
    /// Those with names that the space lacks are ignored, since they may be meant for another.
    std::vector<Setting> settings;
    /// Constants from outside, such as a device's limits. Each is asked for only if the file uses it.
    std::map<std::string, std::function<Value()>> surroundings;
};

/// An expression such as a launch size, which may use everything that its space defines.
struct Formula {
    std::size_t slot = 0;
    bool varies = false; ///< Whether it depends on parameters.
    std::string text;
    Location where;
};

class Space {
public:
    static Space load(const Path& file, const SpaceOptions& options = {});
    /// `file` names the text in messages.
    Space(std::string_view text, std::string file, const SpaceOptions& options = {});

    const std::string& file() const { return file_; }
    /// In declaration order.
    const std::vector<std::string>& parameters() const { return parameters_; }
    /// Its own constants, parameters and derived values, and the surroundings that it has used.
    std::vector<std::string> settableNames() const;

    Formula addFormula(const std::string& text, const Location& where);
    /// The configuration may be left out for a formula that does not vary. Safe from several threads.
    Value evaluate(const Formula& formula, const Configuration& configuration = {}) const;

    const lanai::Program& program() const { return *program_; }
    Error errorFrom(const lanai::Fault& fault) const;

private:
    std::string file_;
    std::shared_ptr<lanai::Program> program_;
    std::vector<std::string> parameters_;
};

} // namespace tutti

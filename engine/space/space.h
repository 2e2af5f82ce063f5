// A tuning space, read from LANAI text, and formulas over its names.
#pragma once

#include "core/error.h"
#include "core/fields.h"
#include "core/files.h"
#include "core/value.h"

#include <functional>
#include <map>
#include <memory>
#include <set>

namespace tutti {

namespace lanai {
class Program;
struct Fault;
struct Module;
} // namespace lanai

/// NAME=VALUE from the user: replaces a constant or pins a parameter.
struct Setting {
    std::string name;
    std::string value; ///< A LANAI expression without names, or else a string without its quotes.

    static Setting parse(const std::string& text);
    /// Reads several settings. Each ends where the next NAME= begins, so that values may hold spaces.
    static std::vector<Setting> parseAll(const std::string& text);
    /// Reads several settings, each of which must have one value.
    static NamedValues valuesOf(const std::string& text);
    /// Writes the text that valuesOf() reads back.
    static std::string textOf(const NamedValues& values);
    /// Computes the value, and refuses a list.
    Value single() const;

    TUTTI_FIELDS(name, value)
};

/// The values as a list in LANAI.
std::string lanaiList(const std::vector<Value>& values);

/// Refuses a setting whose name is not among `known`.
void checkSettings(const std::vector<Setting>& settings, const std::vector<std::string>& known, const Location& where);

struct SpaceOptions {
    /// Settings with names that the space lacks are ignored, since they may be meant for another.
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

/// A space given as expressions in another format's file.
struct SpaceOutline {
    struct Entry {
        std::string name;
        std::string text;
        Location where;
    };

    std::vector<Entry> constants;
    std::vector<Entry> parameters;   ///< Each text gives the values.
    std::vector<Entry> requirements; ///< Unlike conditions, these keep a configuration when they are true.
};

class Space {
public:
    static constexpr std::size_t maxFileBytes = mebibyte;

    struct Declaration {
        std::string name;
        int line = 0;
        /// How many values it has, unless they depend on other parameters.
        std::optional<std::size_t> length;
        std::vector<Value> values; ///< The first thousand.
        std::vector<std::string> dependsOn;
    };

    struct Condition {
        std::string name;
        int line = 0;
    };

    /// `file` names the text in messages.
    Space(std::string_view text, std::string file, const SpaceOptions& options = {});
    Space(const SpaceOutline& outline, std::string file, const SpaceOptions& options = {});

    bool isLanai() const { return isLanai_; }
    /// The parameters and the conditions are listed in declaration order.
    std::vector<Declaration> declarations() const;
    std::vector<Condition> conditions() const;

    const std::string& file() const { return file_; }
    /// The parameters' names, in declaration order.
    const std::vector<std::string>& parameters() const { return parameters_; }
    /// Its own constants, parameters and derived values, and the surroundings that it has used.
    std::vector<std::string> settableNames() const;

    /// `locals` are names of the formula's own.
    Formula addFormula(const std::string& text, const Location& where, const std::vector<std::string>& locals = {});
    /// The configuration may be left out for a formula that does not vary. Safe from several threads.
    Value evaluate(const Formula& formula, const Configuration& configuration = {},
                   const std::vector<Value>& locals = {}) const;

    /// These compute a formula that depends only on constants and its locals, and name the locals in an error. A list
    /// of more than `most` items gives nothing.
    Value evaluateWith(const Formula& formula, const std::vector<Value>& locals) const;
    std::optional<std::vector<Value>> listWith(const Formula& formula, const std::vector<Value>& locals,
                                               std::size_t most) const;
    /// Visits the formula's value as its first local goes from `first` up to `end`. `others` are its other locals.
    void tabulate(const Formula& formula, std::size_t first, std::size_t end,
                  const std::function<void(std::size_t, const Value&)>& visit, const std::vector<Value>& others = {},
                  const Configuration& configuration = {}) const;
    /// The places of the parameters that a formula depends on, directly or through derived values.
    std::set<std::size_t> parametersOf(const Formula& formula) const;
    /// A hash that changes whenever an edit could change what the formula gives for some configuration.
    std::string fingerprintOf(const Formula& formula) const;

    const lanai::Program& program() const { return *program_; }
    Error errorFrom(const lanai::Fault& fault) const;

private:
    void build(const std::function<lanai::Module()>& parse, const SpaceOptions& options);

    std::string file_;
    bool isLanai_ = true;
    std::shared_ptr<lanai::Program> program_;
    std::vector<std::string> parameters_;
};

} // namespace tutti

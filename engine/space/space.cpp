#include "space/space.h"

#include "core/json.h"
#include "core/lists.h"
#include "core/text.h"
#include "space/lanai/fingerprint.h"
#include "space/lanai/parser.h"
#include "space/lanai/program.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

using lanai::Fault;
using lanai::Object;

Object settingValue(const Setting& setting) {
    if (setting.value == "true" || setting.value == "false") {
        return Object::boolean(setting.value == "true");
    }
    try {
        const lanai::Module empty;
        auto definition = lanai::Definition::assignment({}, {}, lanai::parseExpression(setting.value));
        lanai::resolve(definition, empty, {});
        const std::vector<Object> noGlobals;
        return lanai::Interpreter(empty, noGlobals).run(definition);
    } catch (const Fault& fault) {
        const bool word = setting.value.find_first_of("0123456789.[('\"") != 0 && !setting.value.empty();
        if (!word) {
            throw Error::badInput(fmt::format("cannot set {} to '{}': {}", setting.name, setting.value, fault.cause));
        }
        return Object::string(setting.value);
    }
}

Error formulaError(const std::string& text, const Location& where, const std::string& cause) {
    return Error::badInput(fmt::format("in \"{}\": {}", text, cause), where);
}

/// The interpreter's globals, with the parameters and the derived values if the formula needs them.
std::vector<Object> globalsFor(const lanai::Program& program, const Formula& formula,
                               const Configuration& configuration) {
    std::vector<Object> globals = program.constants();
    if (!formula.varies) {
        return globals;
    }
    if (configuration.empty()) {
        throw formulaError(formula.text, formula.where, "this value cannot depend on tuning parameters");
    }
    for (std::size_t i = 0; i < configuration.size(); ++i) {
        globals[program.parameters().at(i)] = Object::fromValue(configuration[i]);
    }
    lanai::Interpreter interpreter(program.module(), globals);
    for (const lanai::Step& step : program.steps()) {
        if (step.role == lanai::Role::Derived) {
            globals[step.slot] = interpreter.attempt(program.definition(step.slot));
        }
    }
    return globals;
}

Object runFormula(const lanai::Program& program, const Formula& formula, const std::vector<Object>& globals,
                  const std::vector<Value>& locals) {
    const lanai::Definition& definition = program.definition(formula.slot);
    std::vector<Object> frame(definition.frameSize);
    std::ranges::transform(locals, frame.begin(), Object::fromValue);
    return lanai::Interpreter(program.module(), globals).run(definition.body[0].expressions[0], std::move(frame));
}

template <typename Take>
auto withLocals(const lanai::Program& program, const Formula& formula, const std::vector<Value>& locals, Take take) {
    try {
        return take(runFormula(program, formula, program.constants(), locals));
    } catch (const Fault& fault) {
        const lanai::Definition& definition = program.definition(formula.slot);
        std::string when;
        for (std::size_t i = 0; i < locals.size(); ++i) {
            when += fmt::format("{}{}={}", i == 0 ? ", when " : " ", definition.arguments[i].name, toText(locals[i]));
        }
        throw formulaError(formula.text, formula.where, fault.cause + when);
    }
}

void moveTo(lanai::Expression& expression, lanai::Position at) {
    expression.at = at;
    for (lanai::Expression& operand : expression.operands) {
        moveTo(operand, at);
    }
}

lanai::Module moduleOf(const SpaceOutline& outline) {
    using Kind = lanai::Definition::Kind;
    lanai::Module module;
    const auto add = [&](const std::vector<SpaceOutline::Entry>& entries, Kind kind) {
        for (const auto& [name, text, where] : entries) {
            if (module.definitions.size() == lanai::maxDefinitions) {
                throw Error::badInput("a file may hold at most " + counted(lanai::maxDefinitions, "definition"), where);
            }
            lanai::Expression value;
            try {
                value = lanai::parseExpression(text);
            } catch (const Fault& fault) {
                throw formulaError(abridged(text, 200), where, fault.cause);
            }
            if (kind == Kind::Condition) {
                value = {.kind = lanai::Expression::Kind::Not, .operands = {value}, .depth = value.depth + 1};
            }
            const lanai::Position at{where.line, where.column};
            moveTo(value, at);
            module.definitions.push_back(lanai::Definition::assignment(name, at, std::move(value)));
            module.definitions.back().kind = kind;
        }
    };
    add(outline.constants, Kind::Assignment);
    add(outline.parameters, Kind::Iterator);
    add(outline.requirements, Kind::Condition);
    return module;
}

} // namespace

std::vector<Setting> Setting::parseAll(const std::string& text) {
    constexpr std::string_view separators = " \t\n,;";
    const auto inName = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; };
    std::vector<std::size_t> starts{text.find_first_not_of(separators)};
    char quote = 0;
    for (std::size_t i = starts.front(); i < text.size(); ++i) {
        if (quote != 0 || text[i] == '"' || text[i] == '\'') {
            if (quote == 0) {
                quote = text[i];
            } else if (text[i] == quote) {
                quote = 0;
            }
            i += text[i] == '\\' ? 1 : 0;
        } else if (i > starts.front() && separators.find(text[i - 1]) != separators.npos && inName(text[i])) {
            const std::size_t end = std::find_if_not(text.begin() + i, text.end(), inName) - text.begin();
            if (const std::size_t sign = text.find_first_not_of(' ', end); sign != text.npos && text[sign] == '=') {
                starts.push_back(i);
            }
        }
    }
    starts.push_back(text.size());
    std::vector<Setting> settings;
    for (std::size_t i = 0; i + 1 < starts.size() && starts[i] != text.npos; ++i) {
        const std::string one = text.substr(starts[i], starts[i + 1] - starts[i]);
        settings.push_back(parse(one.substr(0, one.find_last_not_of(separators) + 1)));
    }
    return settings;
}

NamedValues Setting::valuesOf(const std::string& text) {
    NamedValues values;
    for (const Setting& setting : parseAll(text)) {
        values.push_back({setting.name, setting.single()});
    }
    return values;
}

std::string Setting::textOf(const NamedValues& values) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : values) {
        parts.push_back(name + "=" + dumpJson(toJson(value)));
    }
    return join(parts, " ");
}

Value Setting::single() const {
    const Object object = settingValue(*this);
    if (!object.isScalar()) {
        throw Error::badInput(fmt::format("{} needs one value here, not '{}'", name, value));
    }
    return object.asValue();
}

Setting Setting::parse(const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == 0 || sign == std::string::npos) {
        throw Error::badInput(fmt::format("'{}' is not a setting: write NAME=VALUE", text));
    }
    return {trimmed(text.substr(0, sign)), trimmed(text.substr(sign + 1))};
}

std::string lanaiList(const std::vector<Value>& values) {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const Value& value : values) {
        texts.push_back(value == Value(true) ? "True" : value == Value(false) ? "False" : dumpJson(toJson(value)));
    }
    return "[" + join(texts, ", ") + "]";
}

void checkSettings(const std::vector<Setting>& settings, const std::vector<std::string>& known, const Location& where) {
    for (const Setting& setting : settings) {
        if (!contains(known, setting.name)) {
            throw Error::badInput(fmt::format("cannot set '{}': no constant or parameter has that name{}", setting.name,
                                              suggestion(setting.name, known)),
                                  where);
        }
    }
}

Space::Space(std::string_view text, std::string file, const SpaceOptions& options) : file_(std::move(file)) {
    build([&] { return lanai::parseModule(text); }, options);
}

Space::Space(const SpaceOutline& outline, std::string file, const SpaceOptions& options)
    : file_(std::move(file)), isLanai_(false) {
    build([&] { return moduleOf(outline); }, options);
}

void Space::build(const std::function<lanai::Module()>& parse, const SpaceOptions& options) {
    lanai::Program::Settings settings;
    for (const Setting& setting : options.settings) {
        settings[setting.name] = settingValue(setting);
    }
    try {
        program_ = std::make_shared<lanai::Program>(parse(), options.surroundings, settings);
    } catch (const Fault& fault) {
        throw errorFrom(fault);
    }
    for (const std::size_t slot : program_->parameters()) {
        parameters_.push_back(program_->definition(slot).name);
    }
}

std::vector<Space::Declaration> Space::declarations() const {
    constexpr std::size_t mostValues = 1000;
    std::vector<Declaration> all;
    for (const std::size_t slot : program_->parameters()) {
        const lanai::Step& step = *std::ranges::find(program_->steps(), slot, &lanai::Step::slot);
        Declaration declaration{program_->definition(slot).name, program_->definition(slot).at.line};
        if (step.fixedValues.isUsable()) {
            declaration.length = step.fixedValues.length();
        }
        for (std::size_t i = 0; i < std::min(declaration.length.value_or(0), mostValues); ++i) {
            declaration.values.push_back(step.fixedValues.item(i).asValue());
        }
        for (const std::size_t input : step.inputs) {
            declaration.dependsOn.push_back(program_->definition(input).name);
        }
        all.push_back(std::move(declaration));
    }
    return all;
}

std::vector<Space::Condition> Space::conditions() const {
    std::vector<Condition> all;
    for (const lanai::Definition& definition : program_->module().definitions) {
        if (definition.kind == lanai::Definition::Kind::Condition) {
            all.push_back({definition.name, definition.at.line});
        }
    }
    return all;
}

std::vector<std::string> Space::settableNames() const {
    return program_->settableNames();
}

Error Space::errorFrom(const Fault& fault) const {
    return Error::badInput(fault.cause, {file_, fault.at.line, fault.at.column});
}

Formula Space::addFormula(const std::string& text, const Location& where, const std::vector<std::string>& locals) {
    try {
        const std::vector<lanai::Argument> arguments =
            listOf(locals, [](const auto& name) { return lanai::Argument{name}; });
        const std::size_t slot = program_->addFormula(lanai::parseExpression(text), arguments);
        return {slot, !program_->inputsOfFormula(slot).empty(), text, where};
    } catch (const Fault& fault) {
        throw formulaError(text, where, fault.cause);
    }
}

Value Space::evaluate(const Formula& formula, const Configuration& configuration,
                      const std::vector<Value>& locals) const {
    try {
        return runFormula(*program_, formula, globalsFor(*program_, formula, configuration), locals).asValue();
    } catch (const Fault& fault) {
        const std::string when = formula.varies ? ", when " + toText(withNames(parameters_, configuration)) : "";
        throw formulaError(formula.text, formula.where, fault.cause + when);
    }
}

Value Space::evaluateWith(const Formula& formula, const std::vector<Value>& locals) const {
    return withLocals(*program_, formula, locals, [](const Object& result) { return result.asValue(); });
}

std::optional<std::vector<Value>> Space::listWith(const Formula& formula, const std::vector<Value>& locals,
                                                  std::size_t most) const {
    return withLocals(*program_, formula, locals, [most](const Object& result) -> std::optional<std::vector<Value>> {
        if (result.length() > most) {
            return std::nullopt;
        }
        std::vector<Value> items;
        for (std::size_t i = 0; i < result.length(); ++i) {
            items.push_back(result.item(i).asValue());
        }
        return items;
    });
}

void Space::tabulate(const Formula& formula, std::size_t first, std::size_t end,
                     const std::function<void(std::size_t, const Value&)>& visit, const std::vector<Value>& others,
                     const Configuration& configuration) const {
    const lanai::Definition& definition = program_->definition(formula.slot);
    std::size_t index = first;
    try {
        const std::vector<Object> globals = globalsFor(*program_, formula, configuration);
        lanai::Interpreter interpreter(program_->module(), globals);
        for (; index < end; ++index) {
            std::vector<Object> frame(definition.frameSize);
            frame[0] = Object::integer(static_cast<std::int64_t>(index));
            std::ranges::transform(others, frame.begin() + 1, Object::fromValue);
            visit(index, interpreter.run(definition.body[0].expressions[0], std::move(frame)).asValue());
        }
    } catch (const Fault& fault) {
        throw formulaError(formula.text, formula.where,
                           fmt::format("{}, when {}={}", fault.cause, definition.arguments[0].name, index));
    }
}

std::string Space::fingerprintOf(const Formula& formula) const {
    return lanai::fingerprintOf(*program_, formula.slot);
}

std::set<std::size_t> Space::parametersOf(const Formula& formula) const {
    std::set<std::size_t> inputs = program_->inputsOfFormula(formula.slot);
    const std::vector<lanai::Step>& steps = program_->steps();
    // NOLINTNEXTLINE(modernize-loop-convert): clang 16 cannot compile the reverse_view of libstdc++ 12.
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) { // A step comes after its inputs.
        if (step->role == lanai::Role::Derived && inputs.contains(step->slot)) {
            inputs.insert(step->inputs.begin(), step->inputs.end());
        }
    }
    std::set<std::size_t> places;
    for (std::size_t place = 0; place < parameters_.size(); ++place) {
        if (inputs.contains(program_->parameters()[place])) {
            places.insert(place);
        }
    }
    return places;
}

} // namespace tutti

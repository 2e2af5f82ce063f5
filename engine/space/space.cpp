#include "space/space.h"

#include "core/text.h"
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

} // namespace

Setting Setting::parse(const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == 0 || sign == std::string::npos) {
        throw Error::badInput(fmt::format("'{}' is not a setting: write NAME=VALUE", text));
    }
    return {trimmed(text.substr(0, sign)), trimmed(text.substr(sign + 1))};
}

void checkSettings(const std::vector<Setting>& settings, const std::vector<std::string>& known, const Location& where) {
    for (const Setting& setting : settings) {
        if (std::ranges::find(known, setting.name) == known.end()) {
            throw Error::badInput(fmt::format("cannot set '{}': no constant or parameter has that name{}", setting.name,
                                              suggestion(setting.name, known)),
                                  where);
        }
    }
}

Space Space::load(const Path& file, const SpaceOptions& options) {
    return {readFile(file, mebibyte), file, options};
}

Space::Space(std::string_view text, std::string file, const SpaceOptions& options) : file_(std::move(file)) {
    lanai::Program::Settings settings;
    for (const Setting& setting : options.settings) {
        settings[setting.name] = settingValue(setting);
    }
    try {
        program_ = std::make_shared<lanai::Program>(lanai::parseModule(text), options.surroundings, settings);
    } catch (const Fault& fault) {
        throw errorFrom(fault);
    }
    for (const std::size_t slot : program_->parameters()) {
        parameters_.push_back(program_->definition(slot).name);
    }
}

std::vector<std::string> Space::settableNames() const {
    return program_->settableNames();
}

Error Space::errorFrom(const Fault& fault) const {
    return Error::badInput(fault.cause, {file_, fault.at.line, fault.at.column});
}

Formula Space::addFormula(const std::string& text, const Location& where) {
    try {
        const lanai::Step step = program_->addFormula(lanai::parseExpression(text));
        return {step.slot, !step.inputs.empty(), text, where};
    } catch (const Fault& fault) {
        throw formulaError(text, where, fault.cause);
    }
}

Value Space::evaluate(const Formula& formula, const Configuration& configuration) const {
    if (formula.varies && configuration.empty()) {
        throw formulaError(formula.text, formula.where, "this value cannot depend on tuning parameters");
    }
    std::vector<Object> globals = program_->constants();
    lanai::Interpreter interpreter(program_->module(), globals);
    try {
        if (formula.varies) {
            for (std::size_t i = 0; i < configuration.size(); ++i) {
                globals[program_->parameters().at(i)] = Object::fromValue(configuration[i]);
            }
            for (const lanai::Step& step : program_->steps()) {
                if (step.role == lanai::Role::Derived) {
                    globals[step.slot] = interpreter.attempt(program_->definition(step.slot));
                }
            }
        }
        return interpreter.run(program_->definition(formula.slot)).asValue();
    } catch (const Fault& fault) {
        const std::string when = formula.varies ? ", when " + toText(withNames(parameters_, configuration)) : "";
        throw formulaError(formula.text, formula.where, fault.cause + when);
    }
}

} // namespace tutti

#include "online/setup.h"

#include "core/lists.h"
#include "core/text.h"
#include "store/goal.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti::online {
namespace {

std::optional<double> secondsIn(const std::string& unit) {
    const std::map<std::string, double> units{{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};
    if (unit.empty()) {
        return std::nullopt;
    }
    if (!units.contains(lowerCase(unit))) {
        throw Error::badInput(fmt::format("the option unit must be s, ms, us or ns, not '{}'", unit));
    }
    return units.at(lowerCase(unit));
}

/// Reads an option's text into its member.
struct OptionReader {
    const std::string& name;
    const std::string& text;

    void operator()(std::string& member) const { member = text; }
    void operator()(bool& member) const { member = number(0, 1, true, "true or false") != 0; }
    void operator()(double& member) const { member = number(0, 1000, false, "a fraction such as 0.2"); }
    void operator()(std::size_t& member, std::size_t least, std::size_t most) const {
        member =
            static_cast<std::size_t>(number(static_cast<double>(least), static_cast<double>(most), true,
                                            fmt::format("a whole number from {} to {}", least, withThousands(most))));
    }

    double number(double least, double most, bool whole, const std::string& wanted) const {
        const double value = toNumber(valueFromText(trimmed(text))).value_or(-1);
        if (value >= least && value <= most && (!whole || value == std::floor(value))) {
            return value;
        }
        throw Error::badInput(fmt::format("the option {} must be {}, not '{}'", name, wanted, text));
    }
};

void checkName(const std::string& name) {
    const auto fits = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; };
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, fits)) {
        throw Error::badInput(
            fmt::format("'{}' is not a name: use letters, digits and underscores, with no digit first", name));
    }
}

void refuseMixing(bool mixed) {
    if (mixed) {
        throw Misuse(TUTTI_OUT_OF_ORDER, "a space is either declared or loaded from one file, and this one is both");
    }
}

} // namespace

int codeOf(const std::exception& problem) {
    if (const auto* misuse = dynamic_cast<const Misuse*>(&problem)) {
        return misuse->code;
    }
    const auto* error = dynamic_cast<const Error*>(&problem);
    return error != nullptr && error->kind() == Error::Kind::BadInput ? TUTTI_BAD_INPUT : TUTTI_FAILURE;
}

void Options::set(const std::string& name, const std::string& value) {
    const OptionReader read{name, value};
    const std::pair<const char*, std::function<void()>> readers[] = {
        {"database", [&] { read(database); }},
        {"strategy", [&] { read(strategy); }},
        {"plugin", [&] { read(plugin); }},
        {"budget", [&] { read(budget, 1, 1'000'000); }},
        {"seed", [&] { read(seed, 0, UINT32_MAX); }},
        {"samples", [&] { read(samples, 1, 100'000); }},
        {"warmup", [&] { read(warmup, 0, 100'000); }},
        {"default", [&] { read(defaults); }},
        {"unit", [&] { unitSeconds = secondsIn(value); }},
        {"drift", [&] { read(drift); }},
        {"drift_window", [&] { read(driftWindow, 1, 1'000'000); }},
        {"device", [&] { read(device); }},
        {"jobs", [&] { read(jobs, 1, 256); }},
        {"fresh", [&] { read(fresh); }},
        {"quiet", [&] { read(quiet); }}};
    std::vector<std::string> names;
    for (const auto& [known, reader] : readers) {
        if (lowerCase(name) == known) {
            reader();
            return;
        }
        names.emplace_back(known);
    }
    throw Misuse(TUTTI_UNKNOWN_NAME, fmt::format("there is no option '{}'; choose from {}", name, join(names, ", ")));
}

Setup::Setup(std::string title) : name(std::move(title)) {
    std::error_code removed;
    folder = std::filesystem::current_path(removed);
    options.database = replaced(name, "/", "_") + ".sqlite";
}

void Setup::addParameter(const std::string& parameter, const std::string& values) {
    refuseMixing(spaceFile.has_value());
    checkName(parameter);
    if (contains(outline.parameters, parameter, &SpaceOutline::Entry::name)) {
        throw Error::badInput(fmt::format("the parameter '{}' is declared twice", parameter));
    }
    outline.parameters.push_back({parameter, values, {"the values of " + parameter}});
}

void Setup::require(const std::string& condition) {
    refuseMixing(spaceFile.has_value());
    outline.requirements.push_back({"'" + condition + "'", condition, {"a requirement"}});
}

void Setup::loadSpace(const Path& file) {
    refuseMixing(spaceFile || !outline.parameters.empty() || !outline.requirements.empty());
    spaceFile = folder / file;
}

void Setup::setConstant(const std::string& constant, const std::string& value) {
    checkName(constant);
    const Setting setting{constant, trimmed(value)};
    setting.single();
    std::erase_if(constants, [&](const Setting& other) { return other.name == constant; });
    constants.push_back(setting);
}

void Setup::addCode(Code code) {
    if (contains(codes, code.name, &Code::name)) {
        throw Error::badInput(fmt::format("'{}' is added twice", code.name));
    }
    codes.push_back(std::move(code));
}

void Setup::readEnvironment() {
    constexpr const char* variable = "TUTTI_ONLINE";
    try {
        for (const std::string& word : wordsOf(environmentVariable(variable).value_or(""))) {
            const Setting setting = Setting::parse(word);
            options.set(setting.name, setting.value);
        }
    } catch (const Error& error) {
        throw Error::badInput(error.cause(), {variable});
    }
}

} // namespace tutti::online

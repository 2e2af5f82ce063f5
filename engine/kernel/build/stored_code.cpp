#include "kernel/build/stored_code.h"
#include "core/checked_file.h"
#include "kernel/kinds/kinds.h"

namespace tutti {
namespace {

constexpr std::pair<const char*, std::optional<std::int64_t> KernelResources::*> resourceNames[] = {
    {"registers", &KernelResources::registers},
    {"scalar_registers", &KernelResources::scalarRegisters},
    {"spill_bytes", &KernelResources::spillBytes},
    {"shared_bytes", &KernelResources::sharedBytes},
    {"lanes", &KernelResources::lanes}};

Json signatureOf(const KernelSpec& spec, const KernelStep& step) {
    Json signature = Json::array();
    for (const std::size_t place : step.arguments) {
        const ArgumentSpec& argument = spec.arguments[place];
        signature.push_back({argument.isBuffer() || argument.pointer ? "buffer" : traitsOf(argument.type).name,
                             argument.symbol ? argument.name : "", argument.aggregate, argument.cType,
                             spec.launcher && argument.symbol ? argument.bytes() : argument.value.bytes.size()});
    }
    return signature;
}

Json storedBinary(const Binary& binary) {
    Json json{{"entry", binary.entries.empty() ? "" : binary.entries.front()},
              {"code", binaryJson(binary.code)},
              {"symbols", binary.symbols},
              {"is_program", binary.isProgram},
              {"build", binary.buildCommand},
              {"load_options", binary.loadOptions}};
    if (binary.entries.size() > 1) {
        json["entries"] = binary.entries;
    }
    if (!binary.launches.empty()) {
        json["launches"] = binary.launches;
    }
    if (binary.sourceOptions) {
        json["source_options"] = *binary.sourceOptions;
    }
    return json;
}

Binary binaryIn(const Json& json) {
    Binary binary{.code = bytesIn(json.at("code")),
                  .entries = json.value("entries", std::vector{json.at("entry").get<std::string>()}),
                  .symbols = json.at("symbols"),
                  .isProgram = json.at("is_program"),
                  .buildCommand = json.at("build"),
                  .loadOptions = json.value("load_options", ""),
                  .launches = json.value("launches", "")};
    if (json.contains("source_options")) {
        binary.sourceOptions = json["source_options"].get<std::string>();
    }
    return binary;
}

void addResources(Json& json, const KernelResources& resources) {
    for (const auto& [name, member] : resourceNames) {
        if (const auto& amount = resources.*member) {
            json[name] = *amount;
        }
    }
}

KernelResources resourcesIn(const Json& json) {
    KernelResources resources;
    for (const auto& [name, member] : resourceNames) {
        if (json.contains(name)) {
            resources.*member = json[name].get<std::int64_t>();
        }
    }
    return resources;
}

} // namespace

Json compilerInputs(const KernelSpec& spec) {
    Json inputs{nameOf(spec.language),    spec.file,
                spec.sourceHash,          spec.name(),
                spec.compilerArguments(), signatureOf(spec, spec.steps.front())};
    for (const KernelStep& step : std::span(spec.steps).subspan(1)) {
        inputs.push_back(step.function);
        inputs.push_back(signatureOf(spec, step));
    }
    if (spec.launcher) {
        inputs.push_back(spec.takesStream ? "launcher with a stream" : "launcher");
    }
    if (const Json further = kindOf(spec).furtherCompilerInputs(spec); !further.is_null()) {
        inputs.push_back(further);
    }
    return inputs;
}

std::optional<Compiled> readCompiled(const Path& file) {
    const std::optional<std::string> content = readCheckedFile(file);
    if (!content) {
        return std::nullopt;
    }
    const Json json = Json::from_cbor(*content);
    const Json& binary = json.at("binary");
    Compiled compiled{CompileResult{binary.is_null() ? std::nullopt : std::optional(binaryIn(binary)),
                                    json.at("log"),
                                    {resourcesIn(json)},
                                    json.value("headers", FileHashes())},
                      json.value("timed_out", false), json.value("took", Nanoseconds())};
    for (const Json& step : json.value("later_steps", Json::array())) {
        compiled.resources.push_back(resourcesIn(step));
    }
    return compiled;
}

void writeCompiled(const Path& file, const Compiled& compiled) {
    Json json{{"log", compiled.log},
              {"binary", compiled.binary ? storedBinary(*compiled.binary) : Json()},
              {"headers", compiled.headers},
              {"timed_out", compiled.timedOut},
              {"took", compiled.took}};
    for (std::size_t step = 0; step < compiled.resources.size(); ++step) {
        addResources(step == 0 ? json : json["later_steps"].emplace_back(Json::object()), compiled.resources[step]);
    }
    std::string content;
    Json::to_cbor(json, content);
    writeCheckedFile(file, content);
}

} // namespace tutti

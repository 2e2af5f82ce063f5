// The other side is app/python/tutti/_captured_launch.py.
#include "capture/triton_reading.h"

#include "core/lists.h"
#include "device/source_text.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

DeclaredArgument argumentFor(const Json& described, const probe::Parameter& parameter) {
    DeclaredArgument argument{.name = described["name"], .isUsed = described["kind"] != "internal"};
    const std::optional<ElementType> type = findElementType(described.value("type", ""));
    if (described["kind"] == "pointer") {
        const DeclaredMemory memory{.type = type,
                                    .mayBeWritten = described["written"],
                                    .mayHoldPointers = type == ElementType::Int64 || type == ElementType::UInt64};
        argument.parts.push_back({.name = argument.name, .number = {ElementType::Int64}, .memory = memory});
    } else if (described["kind"] == "number" && type && traitsOf(*type).size == parameter.bytes.size()) {
        argument.parts.push_back({.name = argument.name, .number = {*type}, .steers = !isFloating(*type)});
    } else if (described["kind"] == "descriptor") {
        argument.arrayType = type;
        for (const Json& side : described["box"]) {
            argument.box.emplace_back(side, 0);
        }
    }
    return argument;
}

} // namespace

std::optional<LaunchReading> readTritonLaunch(const probe::ProgramLaunch& launch, const Path& saved,
                                              std::vector<std::string>& notes) {
    const Path folder = saved / "triton";
    if (std::error_code absent; saved.empty() || !exists(folder / "launch.json", absent)) {
        return std::nullopt;
    }
    const Json told = Json::parse(readRawFile(folder / "launch.json", maxSourceBytes));
    if (told.contains("obstacle") || told["parameters"].size() > launch.parameters.size()) {
        notes.push_back(fmt::format("It is a Triton kernel, but a project cannot hold its source: {}.",
                                    told.value("obstacle", "Tutti does not understand this Triton's parameters")));
        return std::nullopt;
    }
    LaunchReading reading{.implementation = told["implementation"],
                          .size = namedValuesFromJson(told["size"]),
                          .extraArguments = told["other_arguments"]};
    for (const probe::Parameter& parameter : launch.parameters) {
        const std::size_t place = reading.arguments.size();
        const Json internal{{"name", fmt::format("internal_{}", place + 1)}, {"kind", "internal"}};
        reading.arguments.push_back(
            argumentFor(place < told["parameters"].size() ? told["parameters"][place] : internal, parameter));
    }
    for (const char* key : {"source", "space"}) {
        const std::string name = reading.implementation[key];
        reading.files[name] = readRawFile(folder / name, maxSourceBytes);
    }
    reading.notes.push_back(fmt::format("The kernel is copied from {}. It is compiled by the Python that TUTTI_PYTHON "
                                        "names, or python3; the program's is {}.",
                                        told["place"].get<std::string>(), told["python"].get<std::string>()));
    return reading;
}

} // namespace tutti::capture

#include "capture/capture_record.h"

#include "core/lists.h"
#include "core/stored_formats.h"
#include "core/text.h"
#include "project/json/json_document.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

using probe::LaunchPattern;

Json storedValue(const LaunchPattern::Value& value) {
    return {{"name", value.name}, {"parameter", value.parameter}, {"position", value.position}, {"bytes", value.bytes}};
}

LaunchPattern::Value valueIn(const Json& json) {
    return {json.at("name"), json.at("parameter"), json.at("position"), json.at("bytes").get<Bytes>()};
}

Json storedShape(const CapturedShape& shape) {
    const LaunchPattern& pattern = shape.pattern;
    const Launch& launch = pattern.launch;
    return {{"size", toJson(shape.size)},
            {"number", shape.number},
            {"launches", shape.launches},
            {"time_ns", shape.time},
            {"function", pattern.function},
            {"code", pattern.code},
            {"device_name", pattern.deviceName},
            {"dimensions", launch.dimensions},
            {"grid", launch.grid},
            {"block", launch.block},
            {"shared_bytes", launch.sharedBytes},
            {"offset", launch.offset},
            {"any_block", launch.anyBlock},
            {"cluster", launch.cluster},
            {"cooperative", launch.cooperative},
            {"local_bytes", pattern.localBytes},
            {"fixed", listOf(pattern.values, storedValue)},
            {"free", listOf(shape.free, storedValue)},
            {"pointers", listOf(pattern.pointers,
                                [](const LaunchPattern::Pointer& one) {
                                    return Json{{"parameter", one.parameter},
                                                {"position", one.position},
                                                {"buffer", one.buffer},
                                                {"offset", one.offset}};
                                })},
            {"buffers", listOf(pattern.buffers, [](const LaunchPattern::Buffer& one) {
                 return Json{{"name", one.name}, {"bytes", one.bytes}, {"written", one.written}};
             })}};
}

CapturedShape shapeIn(const Json& json) {
    CapturedShape shape{.size = namedValuesFromJson(json.at("size")),
                        .free = listOf(json.at("free"), valueIn),
                        .number = json.at("number"),
                        .launches = json.at("launches"),
                        .time = json.at("time_ns")};
    LaunchPattern& pattern = shape.pattern = {json.at("function"), json.at("code"), json.at("device_name")};
    pattern.launch = {json.at("grid"),   json.at("block"),     json.at("dimensions"), json.at("shared_bytes"),
                      json.at("offset"), json.at("any_block"), json.at("cluster"),    json.at("cooperative")};
    json.at("local_bytes").get_to(pattern.localBytes);
    pattern.values = listOf(json.at("fixed"), valueIn);
    for (const Json& one : json.at("buffers")) {
        pattern.buffers.push_back({one.at("name"), one.at("bytes"), one.at("written")});
    }
    for (const Json& one : json.at("pointers")) {
        pattern.pointers.push_back({one.at("parameter"), one.at("position"), one.at("buffer"), one.at("offset")});
        if (pattern.pointers.back().buffer >= pattern.buffers.size()) {
            throw std::out_of_range("a pointer names a buffer that is not there");
        }
    }
    if (pattern.launch.dimensions > 3) {
        throw std::out_of_range("a launch has at most three dimensions");
    }
    return shape;
}

} // namespace

void readStoredJson(const Path& file, const char* key, int newest, const std::function<void(const Json&)>& read) {
    const Json json = parseShallowJson(readFile(file, Project::maxFileBytes), file);
    try {
        refuseNewerFormat(file.stem(), json.at(key), newest, {file});
        read(json);
    } catch (const Error&) {
        throw;
    } catch (const std::exception& problem) {
        throw Error::badInput(std::string("it is damaged: ") + problem.what(), {file});
    }
}

std::vector<std::string> CaptureRecord::story() const {
    std::vector<std::string> lines = listOf(shapes, [this](const CapturedShape& shape) {
        return fmt::format("Captured launch {} of {} ({}). {} ran that shape {}, for {} in all.", shape.number, kernel,
                           shape.pattern.launch.describe(), program.name(),
                           shape.launches == 1 ? "once" : counted(shape.launches, "time"), formatDuration(shape.time));
    });
    append(lines, notes);
    return lines;
}

bool CaptureRecord::existsFor(const Project& project) {
    std::error_code absent;
    return exists(fileIn(project.folder()), absent);
}

CaptureRecord CaptureRecord::of(const Project& project) {
    if (!existsFor(project)) {
        throw Error::badInput(
            "it has no capture.json beside it, so nothing tells which of a program's launches it stands "
            "for; make the project with `tutti capture`",
            {project.file});
    }
    CaptureRecord record;
    readStoredJson(fileIn(project.folder()), "tutti_capture", formatVersion, [&](const Json& json) {
        record.kernel = json.at("kernel");
        json.at("command").get_to(record.program.arguments);
        record.program.folder = json.at("folder").get<std::string>();
        record.programTime = json.at("program_ns");
        record.device = json.at("device");
        record.options = json.at("options");
        for (const Json& one : json.at("costs")) {
            record.costs.push_back({one.at("symbol"), one.at("launches"), one.at("time_ns")});
        }
        for (const Json& one : json.at("parameters")) {
            record.parameters.push_back({one.at("name"), one.at("bytes")});
        }
        record.shapes = listOf(json.at("shapes"), shapeIn);
        json.at("notes").get_to(record.notes);
        if (record.shapes.empty() || record.program.arguments.empty()) {
            throw std::out_of_range("it has no shape, or no command");
        }
    });
    return record;
}

void CaptureRecord::save(const Path& folder) const {
    const Json json{
        {"tutti_capture", formatVersion},
        {"kernel", kernel},
        {"command", program.arguments},
        {"folder", program.folder.string()},
        {"program_ns", programTime},
        {"device", device},
        {"options", options},
        {"costs", listOf(costs,
                         [](const KernelCost& one) {
                             return Json{{"symbol", one.symbol}, {"launches", one.launches}, {"time_ns", one.time}};
                         })},
        {"parameters", listOf(parameters,
                              [](const Parameter& one) {
                                  return Json{{"name", one.name}, {"bytes", one.bytes}};
                              })},
        {"shapes", listOf(shapes, storedShape)},
        {"notes", notes}};
    AtomicFile file(fileIn(folder), AtomicFile::Readers::OnlyOwner);
    file.write(formatJsonFile(json));
    file.commit();
}

} // namespace tutti::capture

#include "kernel/measure/measure_request.h"

namespace tutti {
namespace {

Json pieceJson(const VariantSource& piece) {
    return {{"spec", toJson(piece.spec)}, {"staged", piece.staged ? toJson(*piece.staged) : Json()}};
}

VariantSource pieceFromJson(const Json& json) {
    const Json& staged = json.at("staged");
    return {kernelSpecFromJson(json.at("spec")),
            staged.is_null() ? std::nullopt : std::optional(compiledFromJson(staged))};
}

} // namespace

Json toJson(const MeasureSetup& assignment) {
    return {{"arguments", toJson(assignment.arguments)},
            {"reference", assignment.reference ? pieceJson(*assignment.reference) : Json()},
            {"host_takes", assignment.hostTakes ? Json(*assignment.hostTakes) : Json()},
            {"reference_is_default", assignment.referenceIsDefault},
            {"samples", assignment.samples},
            {"flush_cache", assignment.flushCache},
            {"record_error", assignment.recordError},
            {"run_limit", assignment.runLimit},
            {"compile_limit", assignment.compileLimit},
            {"counters", assignment.counters},
            {"features", assignment.features}};
}

MeasureSetup measureSetupFromJson(const Json& json) {
    MeasureSetup assignment{.arguments = argumentsFromJson(json.at("arguments")),
                            .referenceIsDefault = json.at("reference_is_default"),
                            .samples = json.at("samples"),
                            .flushCache = json.at("flush_cache"),
                            .recordError = json.at("record_error"),
                            .runLimit = json.at("run_limit"),
                            .compileLimit = json.at("compile_limit"),
                            .counters = json.at("counters"),
                            .features = json.at("features")};
    if (!json.at("reference").is_null()) {
        assignment.reference = pieceFromJson(json["reference"]);
    }
    if (!json.at("host_takes").is_null()) {
        assignment.hostTakes = json["host_takes"].get<std::vector<std::size_t>>();
    }
    return assignment;
}

Json toJson(const MeasureRequest& order) {
    Json json = pieceJson(order);
    json.update({{"name", order.name},
                 {"count", order.count},
                 {"final", order.final},
                 {"other_caches", order.otherCaches},
                 {"probe", order.probe}});
    return json;
}

MeasureRequest measureRequestFromJson(const Json& json) {
    return {pieceFromJson(json), 0, json.at("name"),         json.at("count"),
            json.at("final"),    0, json.at("other_caches"), json.at("probe")};
}

} // namespace tutti

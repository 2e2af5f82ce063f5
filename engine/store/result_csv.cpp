#include "store/result_csv.h"

#include "core/csv.h"

#include <algorithm>

namespace tutti {

void exportCsv(const ResultReader& reader, const Path& file) {
    const std::vector<Experiment> experiments = reader.experiments();
    std::vector<Value> header;
    for (const Experiment& experiment : experiments) {
        for (const std::string& name : experiment.parameters) {
            if (std::ranges::find(header, Value(name)) == header.end()) {
                header.emplace_back(name);
            }
        }
    }
    const std::vector<Value> parameters = header;
    header.insert(header.end(), {"time_ms", "status", "verified", "samples", "kernel", "device", "device_name", "size",
                                 "registers", "spill_bytes", "shared_bytes", "occupancy", "throttled"});

    const auto cell = [](const auto& number) { return number ? Value(*number) : ""; };
    AtomicFile output(file);
    output.write(csvRow(header));
    for (const Experiment& experiment : experiments) {
        for (const Result& result : reader.results(experiment)) {
            const NamedValues values = withNames(experiment.parameters, result.configuration);
            std::vector<Value> cells;
            for (const Value& name : parameters) {
                const Value* value = findValue(values, std::get<std::string>(name));
                cells.push_back(value != nullptr ? *value : "");
            }
            cells.insert(cells.end(),
                         {result.ok() ? Value(toMilliseconds(result.timing.median)) : "", nameOf(result.status),
                          experiment.verified(), static_cast<std::int64_t>(result.timing.samples), experiment.kernel,
                          experiment.device.id, experiment.device.name, toText(experiment.size),
                          cell(result.resources.registers), cell(result.resources.spillBytes),
                          cell(result.resources.sharedBytes), cell(result.occupancy), result.throttled});
            output.write(csvRow(cells));
        }
    }
    output.commit();
}

} // namespace tutti

// KTT's own JSON.
#include "store/formats/json_import.h"

namespace tutti {

ImportedResults readKttResults(std::string& text, const Path& file, const ImportOptions& options) {
    JsonImport import(text, file, options, "Results");
    const Json metadata = import.header().value("Metadata", Json());
    const double perSecond = perSecondOf(textUnder(metadata, "TimeUnit"), 1e3);
    import.subject.deviceName = textUnder(metadata, "Device");
    return import.read([&](simdjson::dom::object entry) {
        if (!entry["Configuration"].is_array()) {
            throw Error::badInput(R"(this result has no "Configuration" list)");
        }
        JsonImport::Settings settings;
        forEachIn(entry["Configuration"], [&](simdjson::dom::element pair) {
            simdjson::dom::element value;
            if (pair["Value"].get(value) != simdjson::SUCCESS) {
                throw Error::badInput(R"(a parameter of this result has no "Value")");
            }
            settings.emplace_back(textIn(pair["Name"]), valueOf(value));
        });
        if (const std::string_view kernel = textIn(entry["KernelName"]); !kernel.empty()) {
            import.subject.kernel = kernel;
        }
        ResultSet::Builder& set = import.configure(settings);
        const double time = numberIn(entry["TotalDuration"]);
        set.measure(0, inMilliseconds(time, perSecond));
        JsonImport::noteTuning(set, inMilliseconds(time + numberIn(entry["TotalOverhead"]), perSecond));
        JsonField launch = entry["ComputationResults"].at(0);
        set.measure(set.metric("registers"), numberIn(launch["CompilationData"]["RegistersCount"]));
        set.measure(set.metric("shared_bytes"), numberIn(launch["CompilationData"]["LocalMemorySize"]));
        forEachIn(launch["ProfilingData"]["Counters"], [&](simdjson::dom::element counter) {
            set.measure(set.metric(textIn(counter["Name"])), numberIn(counter["Value"]));
        });
        import.endRow(set, statusCalled(textIn(entry["Status"])).value_or(Status::RuntimeError));
    });
}

} // namespace tutti

// The JSON of CLBlast's tuners. They leave failures out, and write milliseconds.
#include "core/text.h"
#include "store/formats/json_import.h"

#include <fmt/format.h>

namespace tutti {

ImportedResults readClblastResults(std::string& text, const Path& file, const ImportOptions& options) {
    JsonImport import(text, file, options, "results");
    constexpr std::string_view argument = "arg_";
    std::vector<std::string> size;
    for (const auto& [key, value] : import.header().items()) {
        if (key.starts_with(argument) && key != "arg_alpha" && key != "arg_beta") {
            size.push_back(fmt::format("{}={}", key.substr(argument.size()), textUnder(import.header(), key.c_str())));
        }
    }
    import.subject = {.deviceName = textUnder(import.header(), "device"), .size = join(size, " ")};
    return import.read([&](simdjson::dom::object entry) {
        import.subject.kernel = textIn(entry["kernel"]);
        ResultSet::Builder& set = import.configure(settingsUnder(entry, "parameters"));
        set.measure(0, numberIn(entry["time"]));
        import.endRow(set, Status::Ok);
    });
}

} // namespace tutti

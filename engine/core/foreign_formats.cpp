#include "core/foreign_formats.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
    const char* name;
    const char* conversion;
    bool (*recognises)(const FileStart&);
};

bool headerHas(const FileStart& start, std::initializer_list<std::string_view> names) {
    const std::string_view header = std::string_view(start.text).substr(0, start.text.find('\n'));
    return std::ranges::all_of(names, [header](std::string_view name) { return header.find(name) != header.npos; });
}

bool hasTableLike(const FileStart& start, std::string_view prefix) {
    return std::ranges::any_of(start.tables, [prefix](const std::string& table) { return table.starts_with(prefix); });
}

/// A protocol buffer whose first field is a message with the number 1, as XProf's plane is.
bool opensWithMessage(const FileStart& start) {
    const auto isControl = [](unsigned char byte) { return byte < '\t'; };
    return start.text.starts_with('\n') && std::ranges::any_of(std::string_view(start.text).substr(0, 256), isControl);
}

constexpr const char* byNsys = "Export the report with `nsys export --type sqlite REPORT.nsys-rep`";
constexpr const char* byUnpacking = "Unpack it first; Tutti unpacks only gzip";
constexpr const char* asTable = "Save its table as CSV, with a column for each parameter and one for the time";

constexpr ForeignFormat foreignFormats[] = {
    {"an unfinished recording of Nsight Systems", "Make a report of it with `QdstrmImporter -i`",
     [](const FileStart& start) { return start.text.find("[END]NVIDIA Nsight Systems") < 16; }},
    {"the JSON export of Nsight Systems", byNsys,
     [](const FileStart& start) { return start.text.starts_with(R"({"data":[")") && start.holds("NVTX"); }},
    {"a table from `nsys stats`", byNsys,
     [](const FileStart& start) {
         return headerHas(start, {"Start (ns)", "Duration (ns)", "Corr"});
     }},
    {"a report of Nsight Compute", "Convert it with `ncu --import IN --csv --page raw > OUT.csv`",
     [](const FileStart& start) { return start.text.starts_with("NVR\0"sv); }},
    {"a profile of nvprof", "Record with `nsys profile --export sqlite` instead",
     [](const FileStart& start) { return start.tables.contains("StringTable") && hasTableLike(start, "CUPTI_"); }},
    {"a database of ROCm's RPD tracer", "Convert it with `rpd2tracing.py IN OUT.json`",
     [](const FileStart& start) { return start.tables.contains("rocpd_op"); }},
    {"a table from rocprofv3 with no times of kernels, copies or calls",
     "Open the kernel_trace.csv beside it, or their folder",
     [](const FileStart& start) {
         return headerHas(start, {"Kind", "Start_Timestamp", "End_Timestamp"}) ||
                headerHas(start, {"Logical_Node_Id", "Agent_Type"});
     }},
    {"an XProf profile (.xplane.pb), as JAX and TensorFlow write it",
     "Open the .trace.json.gz beside it, or have JAX write one with create_perfetto_trace=True",
     [](const FileStart& start) {
         return opensWithMessage(start) && std::min(start.text.find("/host:"), start.text.find("/device:")) < 32;
     }},
    {"an FxT recording, as StarPU writes it", "Convert it with `starpu_fxt_tool -i IN`, which writes paje.trace",
     [](const FileStart& start) { return !start.isText() && start.name.starts_with("prof_file_"); }},
    {"an OTF2 archive", "Convert it to Paje with Akypuera's `otf22paje`",
     [](const FileStart& start) { return !start.isText() && start.ending == ".otf2"; }},
    {"a recording of Linux perf", "It holds samples; Tutti's traces need the start and the end of each piece of work",
     [](const FileStart& start) { return start.text.starts_with("PERFILE2"); }},
    {"a study of Optuna's", "Write its trials with `study.trials_dataframe().to_csv(OUT)`",
     [](const FileStart& start) { return start.tables.contains("studies") && start.tables.contains("trial_params"); }},
    {"Google Benchmark's JSON", "Write a CSV with a column for each parameter and one for the time",
     [](const FileStart& start) { return start.hasKey("context") && start.hasKey("benchmarks"); }},
    {"KTT's XML output", "Have KTT save its results with OutputFormat::JSON",
     [](const FileStart& start) { return start.text.starts_with("<?xml") && start.holds("KttVersion"); }},
    {"a spreadsheet", "Save it as CSV",
     [](const FileStart& start) {
         return start.text.starts_with("\xD0\xCF\x11\xE0") ||
                (start.text.starts_with("PK\3\4") && (start.holds("xl/") || start.holds("opendocument.spreadsheet")));
     }},
    {"a Parquet file", asTable, [](const FileStart& start) { return start.text.starts_with("PAR1\x15"); }},
    {"an HDF5 file", asTable, [](const FileStart& start) { return start.text.starts_with("\x89HDF"); }},
    {"a zip archive", byUnpacking, [](const FileStart& start) { return start.text.starts_with("PK\3\4"); }},
    {"a tar archive", byUnpacking,
     [](const FileStart& start) { return !start.isText() && start.text.find("ustar") == 257; }},
    {"compressed with zstd", byUnpacking,
     [](const FileStart& start) { return start.text.starts_with("\x28\xB5\x2F\xFD"); }},
    {"compressed with xz", byUnpacking, [](const FileStart& start) { return start.text.starts_with("\3757zXZ"); }},
    {"compressed with bzip2", byUnpacking,
     [](const FileStart& start) { return start.text.starts_with("BZh") && start.text.find("1AY&SY") == 4; }},
    {"in UTF-16", "Save it as UTF-8",
     [](const FileStart& start) { return start.text.starts_with("\xFF\xFE") || start.text.starts_with("\xFE\xFF"); }},
};

} // namespace

std::optional<std::string> describeForeignFormat(const FileStart& start) {
    for (const ForeignFormat& format : foreignFormats) {
        if (format.recognises(start)) {
            return fmt::format("it is {}, which Tutti does not read. {}", format.name, format.conversion);
        }
    }
    return std::nullopt;
}

} // namespace tutti

#include "core/foreign_formats.h"
#include "core/lists.h"
#include "core/text.h"
#include "core/text_start.h"
#include "trace/formats/streams.h"

#include <map>

namespace tutti::trace {
namespace {

struct Reader {
    const char* name;
    bool (*recognises)(const FileStart&);
    Trace (*read)(Input&);
};
/// Of the formats in which one run can be written, the fullest comes first.
constexpr Reader readers[] = {{"an export of Nsight Systems", isNsight, readNsight},
                              {"a report of Nsight Systems", isNsightReport, readNsightReport},
                              {"a rocpd database from rocprofv3", isRocpd, readRocpd},
                              {"a trace in rocprofv3's JSON", isRocprofJson, readRocprofJson},
                              {"a trace in Chrome's JSON", isChrome, readChrome},
                              {"a CSV trace from rocprofv3", isRocprofCsv, readRocprofCsv},
                              {"a trace in Perfetto's binary format", isPerfetto, readPerfetto},
                              {"a Paje trace", isPaje, readPaje}};

const Reader* readerFor(const FileStart& start) {
    const auto* reader = std::ranges::find_if(readers, [&](const Reader& one) { return one.recognises(start); });
    return reader == std::end(readers) ? nullptr : reader;
}

struct Writer {
    std::string_view ending;
    void (*write)(const Trace&, Output&);
};
constexpr Writer writers[] = {{".json", writeChrome},
                              {".paje", writePaje},
                              {".trace", writePaje},
                              {".pftrace", writePerfetto},
                              {".perfetto-trace", writePerfetto}};

const Writer& writerFor(const Path& path) {
    const auto* writer = std::ranges::find(writers, lowerCase(path.extension()), &Writer::ending);
    if (writer == std::end(writers)) {
        throw Error::badInput(
            "a trace's name must end in .json, for Chrome's format, in .pftrace, for Perfetto's, or in .paje or .trace",
            {path});
    }
    return *writer;
}

std::string whyNotATrace(const Input& input) {
    const std::string_view start = input.start();
    if (start.empty()) {
        return input.damaged() ? "its gzip data is damaged or cut short" : "it is empty";
    }
    if (start.starts_with("SQLite format 3")) {
        return "it is an SQLite database, but neither an export of Nsight Systems nor one of rocprofv3";
    }
    return "Tutti reads Paje and Chrome JSON in UTF-8, Perfetto's binary format, and what Nsight Systems and rocprofv3 "
           "write";
}

/// Errors name the file, unless they name another of the recording's.
template <typename Read>
Trace readNaming(const std::vector<Path>& files, Read read) {
    try {
        return read();
    } catch (const Error& error) {
        const bool isNamed = contains(files, Path(error.where().file));
        throw Error(error.kind(),
                    {isNamed ? error.where().file : files.front().string(), error.where().line, error.where().column},
                    error.cause());
    } catch (const std::bad_alloc&) {
        throw Error::failure("there is not enough memory for it", {files.front()});
    }
}

/// `nsys profile --force-overwrite` replaces a report, and leaves the export of the one before.
void warnIfStale(Trace& trace, const Path& exported, const Path& report) {
    std::error_code unknown;
    const auto exportedAt = last_write_time(exported, unknown);
    if (!unknown && last_write_time(report, unknown) > exportedAt + std::chrono::minutes(1)) {
        trace.warnings.push_back(
            {{exported},
             fmt::format("it is older than {}, and may be the export of an earlier run", report.filename().string())});
    }
}

} // namespace

std::optional<std::string> traceFormatOf(const FileStart& start) {
    const Reader* reader = readerFor(start);
    return reader != nullptr ? std::optional<std::string>(reader->name) : std::nullopt;
}

Trace readTrace(const Path& path, const ReadOptions& options) {
    return readNaming({path}, [&] {
        Input input(path, options);
        const FileStart start = input.start().starts_with("SQLite format 3") ? FileStart::ofDatabase(path)
                                                                             : FileStart::of(path, input.start());
        if (const Reader* reader = readerFor(start)) {
            return reader->read(input);
        }
        if (const auto foreign = describeForeignFormat(start)) {
            throw Error::badInput(*foreign);
        }
        if (opensWith(start.text, "{")) { // Its events may come later. If not, the reader says what is wrong.
            return readChrome(input);
        }
        throw Error::badInput("it is not a trace: " + whyNotATrace(input));
    });
}

Trace readRecording(const std::vector<Path>& files, const ReadOptions& options) {
    if (files.size() == 1) {
        return readTrace(files.front(), options);
    }
    std::multimap<const Reader*, Path> traces;
    std::vector<Path> others;
    for (const Path& file : files) {
        if (const Reader* reader = readerFor(FileStart::of(file))) {
            traces.emplace(reader, file);
        } else {
            others.push_back(file);
        }
    }
    if (traces.empty()) {
        return readTrace(files.at(0), options); // It says what is wrong.
    }
    const auto& [reader, fullest] = *traces.begin();
    if (reader->read == readRocprofCsv) {
        std::vector<Path> tables;
        for (auto [table, end] = traces.equal_range(reader); table != end; ++table) {
            tables.push_back(table->second);
        }
        append(tables, others);
        return readNaming(tables, [&] { return readRocprofCsvs(tables, options); });
    }
    Trace trace = readTrace(fullest, options);
    if (const auto& [lastReader, last] = *traces.rbegin();
        lastReader != reader && lastReader->read == readNsightReport) {
        warnIfStale(trace, fullest, last);
    }
    return trace;
}

void checkTraceName(const Path& path) {
    writerFor(path);
}

void saveTrace(const Trace& trace, const Path& path, const std::stop_token& stop) {
    const Writer& writer = writerFor(path);
    Output output(path, stop);
    writer.write(trace, output);
    output.commit();
}

} // namespace tutti::trace

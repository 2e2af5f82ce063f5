#include "core/foreign_formats.h"
#include "core/text.h"
#include "core/text_start.h"
#include "trace/formats/streams.h"

namespace tutti::trace {
namespace {

struct Reader {
    const char* name;
    bool (*recognises)(const FileStart&);
    Trace (*read)(Input&);
};
constexpr Reader readers[] = {{"an export of Nsight Systems", isNsight, readNsight},
                              {"a trace in Chrome's JSON", isChrome, readChrome},
                              {"a Paje trace", isPaje, readPaje}};

const Reader* readerFor(const FileStart& start) {
    const auto* reader = std::ranges::find_if(readers, [&](const Reader& one) { return one.recognises(start); });
    return reader == std::end(readers) ? nullptr : reader;
}

struct Writer {
    std::string_view ending;
    void (*write)(const Trace&, Output&);
};
constexpr Writer writers[] = {{".json", writeChrome}, {".paje", writePaje}, {".trace", writePaje}};

const Writer& writerFor(const Path& path) {
    const auto* writer = std::ranges::find(writers, lowerCase(path.extension()), &Writer::ending);
    if (writer == std::end(writers)) {
        throw Error::badInput("a trace's name must end in .json, for Chrome's format, or in .paje or .trace", {path});
    }
    return *writer;
}

std::string whyNotATrace(const Input& input) {
    const std::string_view start = input.start();
    if (start.empty()) {
        return input.damaged() ? "its gzip data is damaged or cut short" : "it is empty";
    }
    if (start.starts_with("SQLite format 3")) {
        return "it is an SQLite database, but no export of Nsight Systems";
    }
    return "Tutti reads Paje and Chrome JSON in UTF-8, and the SQLite export of Nsight Systems";
}

} // namespace

std::optional<std::string> traceFormatOf(const FileStart& start) {
    const Reader* reader = readerFor(start);
    return reader != nullptr ? std::optional<std::string>(reader->name) : std::nullopt;
}

Trace readTrace(const Path& path, const ReadOptions& options) {
    try {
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
    } catch (const Error& error) {
        throw Error(error.kind(), {path, error.where().line, error.where().column}, error.cause());
    } catch (const std::bad_alloc&) {
        throw Error::failure("there is not enough memory for it", {path});
    }
}

Trace readRecording(const std::vector<Path>& files, const ReadOptions& options) {
    const auto trace = std::ranges::find_if(files, [](const Path& file) { return readerFor(FileStart::of(file)); });
    return readTrace(trace != files.end() ? *trace : files.at(0), options);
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

#include "core/text.h"
#include "trace/formats/streams.h"

namespace tutti::trace {
namespace {

struct Reader {
    bool (*recognises)(const Input&);
    Trace (*read)(Input&);
};
constexpr Reader readers[] = {{isNsight, readNsight}, {isChrome, readChrome}, {isPaje, readPaje}};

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
    if (start.starts_with("NVIDIA Tegra Profiler Report")) {
        return "it is a report of Nsight Systems. Convert it with `nsys export --type sqlite`";
    }
    if (start.starts_with("SQLite format 3")) {
        return "it is an SQLite database, but no export of Nsight Systems";
    }
    return "Tutti reads Paje and Chrome JSON in UTF-8, and the SQLite export of Nsight Systems";
}

} // namespace

bool looksLikeTrace(const Path& path) {
    try {
        const ReadOptions options{.largestFile = UINT64_MAX};
        const Input input(path, options);
        // The reader of JSON takes any of it, so as to say what is wrong. Projects are JSON too.
        const std::string_view start = input.start();
        return isChrome(input)
                   ? start[start.find_first_of("[{")] == '[' || start.find("\"traceEvents\"") != start.npos ||
                         start.find("\"ph\"") < start.find('}')
                   : isNsight(input) || isPaje(input);
    } catch (const Error&) {
        return false;
    }
}

Trace readTrace(const Path& path, const ReadOptions& options) {
    try {
        Input input(path, options);
        for (const Reader& reader : readers) {
            if (reader.recognises(input)) {
                return reader.read(input);
            }
        }
        throw Error::badInput("it is not a trace: " + whyNotATrace(input));
    } catch (const Error& error) {
        throw Error(error.kind(), {path, error.where().line, error.where().column}, error.cause());
    } catch (const std::bad_alloc&) {
        throw Error::failure("there is not enough memory for it", {path});
    }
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

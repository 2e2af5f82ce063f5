// Trace files as streams of bytes, which are never in memory whole.
#pragma once

#include "trace/formats/formats.h"

#include <fmt/format.h>
#include <memory>

struct gzFile_s;

namespace tutti::trace {

class Input {
public:
    Input(const Path& path, const ReadOptions& options);

    const Path& path() const { return path_; }
    const ReadOptions& options() const { return options_; }

    /// The first mebibyte, without a byte order mark. Reading starts with it too.
    std::string_view start() const { return start_; }
    /// Appends about `size` bytes. False at the end.
    bool readInto(std::string& text, std::size_t size);
    /// Whether the gzip data stopped short or was damaged.
    bool damaged() const { return damaged_; }
    /// Refuses the file if this many bytes have passed with no event.
    void limitEvent(std::size_t size, int line) const;
    /// Refuses the file if it holds this many bytes when unpacked.
    void limitFile(std::uint64_t size) const;

private:
    bool unpackInto(std::string& text, std::size_t size);

    Path path_;
    const ReadOptions& options_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::uint64_t fileSize_ = 0;
    std::uint64_t unpacked_ = 0;
    std::string start_;
    bool started_ = false;
    bool damaged_ = false;
};

class Output {
public:
    Output(const Path& path, std::stop_token stop) : file_(path), stop_(std::move(stop)) {}

    template <typename... Arguments>
    void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(fmt::appender(buffer_), format, std::forward<Arguments>(arguments)...);
        if (buffer_.size() > mebibyte) {
            flush();
        }
    }
    void write(std::string_view bytes) { print("{}", bytes); }
    void commit();

private:
    void flush();

    AtomicFile file_;
    std::stop_token stop_;
    fmt::memory_buffer buffer_;
};

bool isPaje(const FileStart& start);
Trace readPaje(Input& input);
void writePaje(const Trace& trace, Output& output);

bool isChrome(const FileStart& start);
Trace readChrome(Input& input);
void writeChrome(const Trace& trace, Output& output);

bool isNsight(const FileStart& start);
Trace readNsight(Input& input);

bool isNsightReport(const FileStart& start);
/// Has `nsys` export it.
Trace readNsightReport(Input& input);

bool isRocpd(const FileStart& start);
Trace readRocpd(Input& input);

bool isRocprofJson(const FileStart& start);
Trace readRocprofJson(Input& input);

bool isRocprofCsv(const FileStart& start);
Trace readRocprofCsv(Input& input);
/// The files of one run as one trace. Those that hold neither events nor agents are passed over.
Trace readRocprofCsvs(const std::vector<Path>& files, const ReadOptions& options);

bool isPerfetto(const FileStart& start);
Trace readPerfetto(Input& input);
void writePerfetto(const Trace& trace, Output& output);

/// A time at which a reader will find the slice that the arrow leaves, which is the arrow's own time if it can be.
Time findableStart(const Trace& trace, const Link& link, AtBorder border);

} // namespace tutti::trace

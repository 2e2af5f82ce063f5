#include "trace/formats/streams.h"

#include "core/run_control.h"
#include "core/text_start.h"

#include <zlib.h>

namespace tutti::trace {

Input::Input(const Path& path, const ReadOptions& options)
    : path_(path), options_(options), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) {
        throw Error::badInput("cannot read it: " + systemMessage(errno), {path});
    }
    std::error_code unknown;
    fileSize_ = std::filesystem::file_size(path, unknown);
    if (unknown) {
        fileSize_ = 0;
    }
    limitFile(fileSize_);
    unpackInto(start_, mebibyte);
    start_.erase(0, sizeOfByteOrderMark(start_));
}

bool Input::readInto(std::string& text, std::size_t size) {
    if (!std::exchange(started_, true)) {
        text += start_;
        return !start_.empty();
    }
    return unpackInto(text, size);
}

bool Input::unpackInto(std::string& text, std::size_t size) {
    throwIfStopped(options_.stop);
    // In small steps, because zlib withholds all of a step in which it meets damage.
    constexpr std::size_t step = 1 << 16;
    const std::size_t before = text.size();
    for (int got = 1; got > 0 && text.size() < before + size;) {
        const std::size_t filled = text.size();
        text.resize(filled + step);
        got = gzread(file_.get(), text.data() + filled, step);
        text.resize(filled + std::max(got, 0));
    }
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_ERRNO) {
        throw Error::badInput("cannot read it: " + systemMessage(errno), {path_});
    }
    damaged_ = damaged_ || code != Z_OK;
    unpacked_ += text.size() - before;
    limitFile(unpacked_);
    if (options_.progress && fileSize_ > 0) {
        options_.progress(std::clamp(static_cast<double>(gzoffset(file_.get())) / fileSize_, 0.0, 1.0));
    }
    return text.size() > before;
}

void Input::limitEvent(std::size_t size, int line) const {
    if (size > options_.largestEvent) {
        throw Error::badInput(fmt::format("it goes on past the limit of {} MiB without completing an event",
                                          options_.largestEvent / mebibyte),
                              {path_, line});
    }
}

void Input::limitFile(std::uint64_t size) const {
    if (size > options_.largestFile) {
        throw Error::badInput(
            fmt::format("it is larger than the limit of {} MiB, unpacked", options_.largestFile / mebibyte), {path_});
    }
}

void Output::flush() {
    throwIfStopped(stop_);
    file_.write({buffer_.data(), buffer_.size()});
    buffer_.clear();
}

void Output::commit() {
    flush();
    file_.commit();
}

Time findableStart(const Trace& trace, const Link& link, AtBorder border) {
    if (!link.from.slice) {
        return link.from.time;
    }
    // Chrome's viewers do not count a slice's end as part of it.
    const Slice& slice = trace[link.from.slice];
    const Time last = border == AtBorder::Ending ? slice.end : std::max(slice.start, slice.end - 1);
    for (const Time time : {std::min(link.from.time, last), last}) {
        if (trace.sliceAt(link.from.track, time, border) == link.from.slice) {
            return time;
        }
    }
    return link.from.time;
}

} // namespace tutti::trace

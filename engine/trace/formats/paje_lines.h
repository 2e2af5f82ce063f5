// Cuts a Paje file into batches of lines, each with its words, its definition and its time.
#pragma once

#include "trace/formats/paje_syntax.h"
#include "trace/formats/streams.h"

namespace tutti::trace::paje {

struct Line {
    /// Null if the line is bad. Its first word is then the cause.
    const Definition* definition = nullptr;
    /// As written, if the event has one.
    Time time = 0;
    std::uint32_t number = 0;
    std::uint32_t firstWord = 0;
    std::uint32_t wordCount = 0;
    /// It is the last, and has no line break.
    bool unfinished = false;
};

struct Batch {
    std::vector<Line> lines; ///< Without blank ones, comments and the header.
    Words words;
    std::string text;
    std::deque<std::string> causes;
};

class Lines {
public:
    explicit Lines(Input& input);

    /// Replaces the batch's lines. False once there are no more.
    bool next(Batch& batch);
    const Header& header() const { return header_; }
    Unit unit() const { return unit_; }
    int lastNumber() const { return static_cast<int>(std::min<std::uint32_t>(number_, INT32_MAX)); }

private:
    void add(Batch& batch, std::string_view text);
    /// Returns why the line is bad, or nothing.
    std::optional<std::string> recognise(Line& line, std::span<const std::string_view> words);

    Input& input_;
    Unit unit_;
    Header header_;
    std::string unread_;
    std::uint32_t number_ = 0;
    std::size_t sinceEvent_ = 0;
    bool ended_ = false;
};

} // namespace tutti::trace::paje

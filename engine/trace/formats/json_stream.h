// Walks through a JSON file of any size, with only one small value in memory at a time.
#pragma once

#include "trace/formats/streams.h"

namespace tutti::trace {

class JsonStream {
public:
    /// Thrown where the text ends early, or stops being JSON.
    struct Break {
        std::string cause;
    };

    explicit JsonStream(Input& input) : input_(input) {}

    /// `take` gets each key of the object that comes next, and must read or skip its value. Any other value is skipped.
    void forEachMember(const std::function<void(const std::string&)>& take);
    /// Likewise for an array.
    void forEachElement(const std::function<void()>& take);
    /// The text of the next value, which lasts until the next call. Only its quotes and brackets are checked.
    std::string_view value();
    /// Passes a value of any size.
    void skip();
    bool atEnd();

private:
    bool readMore();
    /// The next character that is not blank, which stays unread.
    char peek();
    /// Passes the opening bracket of a container that is not empty, and else the whole value.
    bool enter(char opening, char closing);
    /// Passes a comma or the closing bracket.
    bool goesOn(char closing);
    [[noreturn]] void breakOff(std::string_view cause) const;

    Input& input_;
    std::string text_;
    std::size_t at_ = 0;
    std::uint64_t dropped_ = 0;   ///< The bytes before `text_`.
    std::uint64_t lastValue_ = 0; ///< Where the last value began.
};

} // namespace tutti::trace

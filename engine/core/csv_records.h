// Cuts the text of a CSV into records and cells.
#pragma once

#include "core/text_start.h"

#include <algorithm>
#include <string>
#include <vector>

namespace tutti {

class CsvRecords {
public:
    using Cells = std::vector<std::string_view>;

    /// The cells point into `text`, where quotes are undone.
    CsvRecords(std::string& text, char separator)
        : at_(text.data() + sizeOfByteOrderMark(text)), end_(text.data() + text.size()), separator_(separator) {}

    /// The next record that is not blank. False at the end, and at a quote that is never closed.
    bool next(Cells& cells) {
        for (cells.clear(); at_ < end_; cells.clear()) {
            line_ = nextLine_;
            record_ = at_;
            strayQuote_ = false;
            bool filled = false;
            do { // The text ends in a null, so looking at its end is safe.
                const std::string_view cell = nextCell();
                filled = filled || !cell.empty();
                if (cells.size() <= mostCells) {
                    cells.push_back(cell);
                }
            } while (at_ < end_ && *at_++ == separator_);
            at_ += at_ < end_ && at_[-1] == '\r' && *at_ == '\n' ? 1 : 0;
            ++nextLine_;
            if (filled || unclosed_) {
                return !unclosed_;
            }
        }
        return false;
    }

    int line() const { return line_; }
    bool unclosed() const { return unclosed_; }
    /// Where the last record lay in the text, with its line break.
    std::string_view place() const { return {record_, at_}; }
    /// Whether a cell of it went on after its closing quote, as when a program does not double the quotes in a text.
    bool hadStrayQuote() const { return strayQuote_; }

    static constexpr std::size_t mostCells = 8192; // Nsight Compute has thousands of metrics.

private:
    bool isSpace(char letter) const { return letter == ' ' || (letter == '\t' && separator_ != '\t'); }

    std::string_view nextCell() {
        while (isSpace(*at_)) {
            ++at_;
        }
        char* first = at_;
        char* last = *at_ == '"' ? unquote() : nullptr;
        const char* rest = at_;
        while (at_ < end_ && *at_ != separator_ && *at_ != '\n' && *at_ != '\r') {
            ++at_;
        }
        strayQuote_ = strayQuote_ || (last != nullptr && rest < at_ && !isSpace(at_[-1]));
        last = last != nullptr ? std::copy(rest, const_cast<const char*>(at_), last) : at_;
        while (first < last && (isSpace(last[-1]) || isSpace(*first))) {
            if (isSpace(*first)) {
                ++first;
            } else {
                --last;
            }
        }
        return {first, last};
    }

    /// Moves the quoted text over its opening quote, and returns its new end.
    char* unquote() {
        char* out = at_++;
        for (; at_ < end_ && (*at_ != '"' || at_[1] == '"'); ++at_) {
            nextLine_ += *at_ == '\n' ? 1 : 0;
            *out++ = *(at_ += *at_ == '"' ? 1 : 0);
        }
        unclosed_ = at_ == end_;
        at_ += unclosed_ ? 0 : 1;
        return out;
    }

    char* at_;
    char* end_;
    const char* record_ = at_;
    char separator_;
    int line_ = 0;
    int nextLine_ = 1;
    bool unclosed_ = false;
    bool strayQuote_ = false;
};

} // namespace tutti

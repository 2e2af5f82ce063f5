#include "trace/formats/json_stream.h"

#include "core/text.h"
#include "trace/formats/json_extent.h"

namespace tutti::trace {

bool JsonStream::readMore() {
    input_.limitEvent(dropped_ + text_.size() - lastValue_, 0);
    dropped_ += at_;
    text_.erase(0, std::exchange(at_, 0));
    // A long value is looked at again after each step, so the steps grow with it.
    return input_.readInto(text_, std::clamp(text_.size(), mebibyte, 32 * mebibyte));
}

void JsonStream::breakOff(std::string_view cause) const {
    throw Break{fmt::format("{} at byte {}", cause, withThousands(dropped_ + at_))};
}

bool JsonStream::atEnd() {
    while ((at_ = std::min(text_.size(), text_.find_first_not_of(jsonBlanks, at_))) == text_.size()) {
        if (!readMore()) {
            return true;
        }
    }
    return false;
}

char JsonStream::peek() {
    if (atEnd()) {
        breakOff("its JSON ends");
    }
    return text_[at_];
}

std::string_view JsonStream::value() {
    peek();
    lastValue_ = dropped_ + at_;
    for (;;) {
        const std::string_view rest = std::string_view(text_).substr(at_);
        const Extent extent = extentOfValue(rest);
        if (extent.state == Extent::State::Whole) {
            at_ += extent.end;
            return rest.substr(0, extent.end);
        }
        if (extent.state == Extent::State::TooDeep) {
            throw Error::badInput(fmt::format("its JSON nests deeper than the limit of {}", deepestJson));
        }
        if (extent.state == Extent::State::Broken) {
            breakOff("its JSON is malformed in the value");
        }
        if (!readMore()) {
            breakOff("its JSON ends in the value");
        }
    }
}

void JsonStream::skip() {
    if (peek() != '{' && peek() != '[') {
        value();
        return;
    }
    std::size_t depth = 0;
    do {
        const char mark = peek();
        if (mark == '"') {
            value();
            continue;
        }
        lastValue_ = dropped_ + at_++;
        depth += mark == '{' || mark == '[' ? 1 : 0;
        depth -= mark == '}' || mark == ']' ? 1 : 0;
    } while (depth > 0);
}

bool JsonStream::enter(char opening, char closing) {
    if (peek() != opening) {
        skip();
        return false;
    }
    ++at_;
    const bool empty = peek() == closing;
    at_ += empty ? 1 : 0;
    return !empty;
}

bool JsonStream::goesOn(char closing) {
    const char mark = peek();
    if (mark != ',' && mark != closing) {
        breakOff("its JSON lacks a comma or a bracket");
    }
    ++at_;
    return mark == ',';
}

void JsonStream::forEachMember(const std::function<void(const std::string&)>& take) {
    for (bool more = enter('{', '}'); more; more = goesOn('}')) {
        if (peek() != '"') {
            breakOff("its JSON lacks a key");
        }
        const std::string_view quoted = value();
        const std::string key(quoted.substr(1, quoted.size() - 2));
        if (peek() != ':') {
            breakOff("its JSON lacks a colon");
        }
        ++at_;
        take(key);
    }
}

void JsonStream::forEachElement(const std::function<void()>& take) {
    for (bool more = enter('[', ']'); more; more = goesOn(']')) {
        take();
    }
}

} // namespace tutti::trace

#include "trace/formats/chrome_events.h"

#include "core/lists.h"
#include "core/text.h"
#include "trace/formats/json_extent.h"
#include "trace/simdjson.h"

#include <cstring>

namespace tutti::trace {
namespace {

namespace json = simdjson::ondemand;
using simdjson::SUCCESS;

constexpr std::size_t batchBytes = mebibyte / 2;

void advance(Location& place, std::string_view text) {
    const auto add = [](int& count, std::size_t more) { count = std::min<std::size_t>(count + more, INT32_MAX); };
    for (std::size_t end = 0; (end = text.find('\n')) != npos; text.remove_prefix(end + 1)) {
        add(place.line, 1);
        place.column = 1;
    }
    add(place.column, text.size());
}

/// Fills one event in from its object.
class Decoder {
public:
    Decoder(ChromeBatch& batch, ChromeEvent& event) : batch_(batch), event_(event) {}

    /// False if its JSON is malformed.
    bool decode(json::object object) {
        bool any = false;
        for (auto entry : object) {
            json::field field;
            if (std::move(entry).get(field) != SUCCESS || !take(field.key().raw(), field.value())) {
                return false;
            }
            any = true;
        }
        if (any && event_.phase == 0) {
            event_.fault = "it has no \"ph\" of one letter";
        }
        return true;
    }

private:
    /// `key` goes on past its closing quotation mark.
    bool take(const char* key, json::value& value) {
        const auto is = [key]<std::size_t size>(const char(&name)[size]) {
            return std::memcmp(key, name, size - 1) == 0 && key[size - 1] == '"';
        };
        std::string_view text;
        if (is("args")) {
            return takeArguments(value);
        }
        if (!scalar(value, text)) {
            if (is("id2")) {
                return simdjson::to_json_string(value).get(event_.id) == SUCCESS;
            }
            if (is("ts") || is("dur") || is("ph")) {
                event_.fault = "a field has the wrong type";
            }
            return true;
        }
        if (is("ph")) {
            event_.phase = text.size() == 1 ? text[0] : '\0';
        } else if (is("name")) {
            event_.name = text;
        } else if (is("ts")) {
            event_.time = parseTime(text, Unit::Microsecond);
        } else if (is("dur")) {
            event_.length = parseTime(text, Unit::Microsecond);
            if (!event_.length && text != "null") {
                event_.fault = "its \"dur\" is not a time";
            }
        } else if (is("pid")) {
            event_.process = text;
        } else if (is("tid")) {
            event_.thread = text;
        } else if (is("cat")) {
            event_.category = text;
        } else if (is("id") || is("bind_id")) {
            event_.id = text;
        } else if (is("scope") || is("s")) {
            event_.scope = text;
        } else if (is("bp")) {
            event_.bindsToEnclosing = text == "e";
        } else if (is("flow_in") || is("flow_out")) {
            (is("flow_in") ? event_.flowsIn : event_.flowsOut) = text == "true";
        }
        return true;
    }

    /// The text of a string or of a number. False for an array or an object.
    bool scalar(json::value& value, std::string_view& text) {
        text = value.raw_json_token();
        while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') {
            text.remove_suffix(1);
        }
        if (text.size() < 2 || text[0] != '"') {
            return !text.starts_with('{') && !text.starts_with('[');
        }
        text = text.substr(1, text.size() - 2);
        // simdjson's own copy would last only until the next parse. A lone backslash, as in a Windows path, stays.
        if (std::string_view plain; text.find('\\') != npos && value.get(plain) == SUCCESS) {
            text = batch_.unescaped.emplace_back(plain);
        }
        return true;
    }

    bool takeArguments(json::value& value) {
        json::object object;
        if (!value.raw_json_token().starts_with('{')) {
            return true;
        }
        if (value.get(object) != SUCCESS || object.raw_json().get(event_.arguments) != SUCCESS) {
            return false;
        }
        event_.arguments = event_.arguments.substr(0, event_.arguments.rfind('}') + 1);
        return event_.arguments.size() < 2 * deepestJson ||
               extentOfValue(event_.arguments).state == Extent::State::Whole;
    }

    ChromeBatch& batch_;
    ChromeEvent& event_;
};

} // namespace

struct ChromeEvents::Parser {
    /// `text` lies in the batch's, which is padded. False unless all of it is well-formed.
    bool parse(ChromeBatch& batch, std::string_view text, bool isArray) {
        json::document document;
        if (parser.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING).get(document) !=
            SUCCESS) {
            return false;
        }
        const auto decode = [&batch](auto& holder, const char* start) {
            ChromeEvent& event = batch.events.emplace_back();
            event.offset = start - batch.text.data();
            json::object object;
            return holder.get(object) == SUCCESS && Decoder(batch, event).decode(object);
        };
        if (!isArray) {
            return decode(document, text.data());
        }
        json::array array;
        if (document.get(array) != SUCCESS) {
            return false;
        }
        for (auto element : array) {
            json::value value;
            if (element.get(value) != SUCCESS || !decode(value, value.raw_json_token().data())) {
                return false;
            }
        }
        return document.current_location().error() == simdjson::OUT_OF_BOUNDS; // Nothing follows it.
    }

    json::parser parser;
};

Location ChromeBatch::locate(const ChromeEvent& event) const {
    Location place = start;
    advance(place, std::string_view(text).substr(1, event.offset - 1));
    return place;
}

ChromeEvents::ChromeEvents(Input& input) : input_(input), parser_(std::make_unique<Parser>()) {
    findEvents();
    unread_.erase(0, dropped_);
}

ChromeEvents::~ChromeEvents() = default;

void ChromeEvents::drop(std::size_t size) {
    advance(place_, std::string_view(unread_).substr(dropped_, size));
    dropped_ += size;
}

std::size_t ChromeEvents::nextValue(std::string_view marks, bool onlyItsStart) {
    const std::string skipped = std::string(jsonBlanks).append(marks);
    while (true) {
        drop(std::min(unread_.find_first_not_of(skipped, dropped_), unread_.size()) - dropped_);
        const std::string_view rest = std::string_view(unread_).substr(dropped_);
        if (onlyItsStart && !rest.empty()) {
            return 1;
        }
        const Extent extent = extentOfValue(rest);
        if (extent.state == Extent::State::Whole) {
            return extent.end;
        }
        if (extent.state != Extent::State::Unfinished) {
            throw Error::badInput(extent.state == Extent::State::Broken
                                      ? "it is not a trace: its JSON is malformed before any \"traceEvents\""
                                      : fmt::format("its JSON nests deeper than the limit of {}", deepestJson),
                                  place_);
        }
        input_.limitEvent(unread_.size(), place_.line);
        if (!input_.readInto(unread_, batchBytes + rest.size())) {
            return 0;
        }
    }
}

void ChromeEvents::findEvents() {
    nextValue({}, true);
    if (unread_[dropped_] == '{') {
        const std::pair whole(dropped_, place_);
        drop(1);
        while (true) {
            const std::size_t size = nextValue(",");
            if (size == 0 || unread_[dropped_] != '"') {
                throw Error::badInput("it is not a trace: it is JSON with no array of \"traceEvents\"");
            }
            const std::string key = unread_.substr(dropped_, size);
            drop(size);
            if (key == "\"ph\"") { // Events follow one another, with no array round them.
                std::tie(dropped_, place_) = whole;
                hasBrackets_ = false;
                return;
            }
            if (key == "\"traceEvents\"" && nextValue(":", true) > 0 && unread_[dropped_] == '[') {
                break;
            }
            const std::size_t length = nextValue(":");
            noteMember(key, std::string_view(unread_).substr(dropped_, length));
            drop(length);
        }
    }
    drop(1);
}

void ChromeEvents::readMembersAfterEvents() {
    dropped_ = 1; // The array's closing bracket.
    try {
        for (std::size_t size = 0; (size = nextValue(",")) > 0 && unread_[dropped_] == '"';) {
            const std::string key = unread_.substr(dropped_, size);
            drop(size);
            size = nextValue(":");
            noteMember(key, std::string_view(unread_).substr(dropped_, size));
            drop(size);
        }
    } catch (const Error&) { // The events are whole, whatever follows them.
        return;
    }
}

void ChromeEvents::noteMember(std::string_view key, std::string_view value) {
    if (key == "\"baseTimeNanoseconds\"") {
        origin_.baseTime = parseTime(trimmed(value), Unit::Nanosecond).value_or(0);
    }
    for (const Member& member : key == "\"distributedInfo\"" ? membersOf(value) : std::vector<Member>()) {
        const std::optional<double> number = parseNumber(member.value);
        if (number && *number >= 0 && *number < INT32_MAX && isAnyOf(member.key, {"rank", "world_size"})) {
            (member.key == "rank" ? origin_.rank : origin_.worldSize) = static_cast<int>(*number);
        }
    }
}

bool ChromeEvents::next(ChromeBatch& batch) {
    batch.events.clear();
    batch.unescaped.clear();
    while (!ended_ && batch.events.empty()) {
        batch.start = place_;
        batch.text.assign(1, ' ').append(unread_); // The first byte is room for a bracket.
        const bool atEnd = !input_.readInto(batch.text, batchBytes + unread_.size());
        const std::size_t size = batch.text.size();
        batch.text.append(simdjson::SIMDJSON_PADDING, ' ');
        const std::string_view text(batch.text.data(), size);

        std::size_t used = atEnd || recovering_ ? 0 : parseAtOnce(batch, size);
        if (used == 0) {
            batch.events.clear();
            used = parseOneByOne(batch, text, atEnd);
        }
        advance(place_, text.substr(1, used - 1));
        unread_ = text.substr(used);
        sinceEvent_ = batch.events.empty() ? sinceEvent_ + used : 0;
        input_.limitEvent(sinceEvent_ + unread_.size(), place_.line);
        if (ended_ && unread_.starts_with(']')) {
            readMembersAfterEvents();
        }
        if (atEnd && !std::exchange(ended_, true) && (hasBrackets_ || !unread_.empty() || input_.damaged())) {
            cut_ = {place_, input_.damaged()  ? "its gzip data is damaged or cut short"
                            : unread_.empty() ? "its array of events is never closed"
                                              : "it stops in the middle of an event"};
        }
    }
    return !batch.events.empty();
}

/// Guesses where the last whole event ends, and parses all up to there as one array. A wrong guess cannot parse.
std::size_t ChromeEvents::parseAtOnce(ChromeBatch& batch, std::size_t size) {
    std::string& text = batch.text;
    const std::size_t first = text.find_first_not_of(" \t\r\n,") - 1;
    const std::size_t end = lastEventEnd({text.data(), size});
    if (end == 0) {
        return 0;
    }
    const char before = std::exchange(text[first], '[');
    const char after = std::exchange(text[end], ']');
    const bool parsed = parser_->parse(batch, {&text[first], end + 1 - first}, true);
    text[first] = before;
    text[end] = after;
    return parsed ? end : 0;
}

std::size_t ChromeEvents::parseOneByOne(ChromeBatch& batch, std::string_view text, bool atEnd) {
    std::size_t at = 1;
    while ((at = std::min(text.find_first_not_of(" \t\r\n,", at), text.size())) < text.size()) {
        // A bracket that is followed by a key is damage in place of an event's brace, and not the end of the list.
        const std::size_t next = text.find_first_not_of(jsonBlanks, at + 1);
        if (text[at] == ']' && !recovering_ && (next == npos || text[next] != '"')) {
            ended_ = true;
            break;
        }
        const auto [state, length] = extentOfValue(text.substr(at));
        std::size_t end = at + length;
        if (state == Extent::State::Unfinished) {
            break;
        }
        const bool endsAtNext = state == Extent::State::Whole || (state == Extent::State::Broken && text[end] == '{');
        if (!endsAtNext) {
            end = nextEventStart(text, end);
        }
        if (end == npos) {
            if (!atEnd) {
                break;
            }
            end = text.size();
            ended_ = text.find(']', at) != npos;
        }
        const std::string_view own = text.substr(at, end - at);
        const std::size_t count = batch.events.size();
        if (state != Extent::State::Whole || !parser_->parse(batch, own, false)) {
            batch.events.resize(count);
            batch.events.push_back(
                {.fault = state == Extent::State::TooDeep ? "it nests deeper than the limit of 1,000"
                          : own[0] != '{'                 ? "it is not a JSON object"
                          : state == Extent::State::Broken
                              ? "its quotation marks or brackets do not pair"
                              : "it is not valid JSON, as with a control character or a byte that is not UTF-8",
                 .offset = static_cast<std::uint32_t>(at)});
        }
        const bool isRemnant = recovering_ && own.find("\"ph\"") == npos;
        if (isRemnant) {
            batch.events.resize(count);
        }
        recovering_ = isRemnant || state != Extent::State::Whole;
        at = end;
    }
    return at;
}

} // namespace tutti::trace

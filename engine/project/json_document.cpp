#include "project/json_document.h"

#include <cmath>
#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

/// Lines and columns of offsets that only grow.
class Cursor {
public:
    explicit Cursor(std::string_view text) : text_(text) {}

    std::pair<int, int> moveTo(std::size_t offset) {
        for (; offset_ < std::min(offset, text_.size()); ++offset_) {
            const bool continuesCharacter = (static_cast<unsigned char>(text_[offset_]) & 0xc0) == 0x80;
            place_ = text_[offset_] == '\n' ? std::pair(place_.first + 1, 1)
                                            : std::pair(place_.first, place_.second + (continuesCharacter ? 0 : 1));
        }
        return place_;
    }

private:
    std::string_view text_;
    std::size_t offset_ = 0;
    std::pair<int, int> place_{1, 1};
};

/// The library's message, without its error number and its own account of the place.
std::string causeOf(const Json::exception& problem) {
    const std::string text = problem.what();
    const std::size_t dash = text.find(" - ");
    return "this is not valid JSON: " + text.substr(dash != std::string::npos ? dash + 3 : text.find("] ") + 2, 200);
}

/// A member's path. The length keeps it distinct whatever the key holds.
std::string below(const std::string& path, const std::string& key) {
    return path + std::to_string(key.size()) + ':' + key;
}

/// The first offset from `from` that is neither in a comment nor one of `skipped`.
std::size_t pastComments(const std::string& text, std::size_t from, const char* skipped) {
    while ((from = std::min(text.find_first_not_of(skipped, from), text.size())) + 1 < text.size() &&
           text[from] == '/') {
        from = text[from + 1] == '/' ? text.find('\n', from) : std::min(text.find("*/", from + 2), text.size()) + 2;
    }
    return from;
}

/// `used` columns of the line are taken, of which `indent` are blank.
std::string laidOut(const Json& json, std::size_t indent, std::size_t used) {
    constexpr std::size_t width = 120;
    if (!json.is_structured() || json.empty()) {
        return dumpJson(json);
    }
    std::string line;
    std::string lines;
    for (const auto& member : json.items()) {
        const std::string key = json.is_object() ? dumpJson(member.key()) + ": " : "";
        const std::string text = key + laidOut(member.value(), indent + 2, indent + 2 + key.size());
        line += (line.empty() ? "" : ", ") + text;
        lines += (lines.empty() ? "\n" : ",\n") + std::string(indent + 2, ' ') + text;
    }
    const bool fits = indent > 0 && used + line.size() + 3 <= width && line.find('\n') == std::string::npos;
    return (json.is_object() ? "{" : "[") + (fits ? line : lines + "\n" + std::string(indent, ' ')) +
           (json.is_object() ? "}" : "]");
}

} // namespace

std::string formatJsonFile(const Json& json) {
    return laidOut(json, 0, 0) + "\n";
}

JsonDocument::JsonDocument(const std::string& text, std::string file) : file_(std::move(file)) {
    struct Container {
        std::string path;
        bool array = false;
        std::size_t size = 0;
    };
    std::istringstream stream(text);
    Cursor cursor(text);
    std::vector<Container> open;
    std::string current;
    std::size_t end = 0; // Of the token before.

    const auto refuse = [&](std::size_t offset, const std::string& cause) {
        const auto [line, column] = cursor.moveTo(offset);
        throw Error::badInput(cause, {file_, line, column});
    };
    // The parser reads the stream as it goes, so the stream's position is the end of the token that it reports.
    const auto note = [&](int /*depth*/, Json::parse_event_t event, Json& parsed) {
        using enum Json::parse_event_t;
        const std::size_t start = pastComments(text, end, " \t\r\n,:\xEF\xBB\xBF");
        end = static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
        if (event == object_end || event == array_end) {
            places_.at(open.back().path).end = end;
            open.pop_back();
            return true;
        }
        if (event == value && parsed.is_number_float()) { // JSON has one kind of number: 1e6 is a whole one.
            const double number = parsed;
            parsed = number == std::trunc(number) && std::abs(number) < 1e15 ? Json(std::llround(number)) : parsed;
        }
        if (event == key) {
            current = below(open.back().path, parsed.get<std::string>());
            if (places_.contains(current)) {
                refuse(start, fmt::format("the key {} is given twice", dumpJson(parsed)));
            }
            if (++open.back().size > maxKeys) {
                refuse(start, fmt::format("an object may have at most {} keys", maxKeys));
            }
        } else if (!open.empty() && open.back().array) {
            current = below(open.back().path, std::to_string(open.back().size++));
        }
        Place& place = places_.try_emplace(current, Place{cursor.moveTo(start), start}).first->second;
        place.valueStart = start;
        // The parser has to read past a number to know that it has ended.
        place.end = event == value && parsed.is_number() ? text.find_last_of("0123456789", end - 1) + 1 : end;
        if (event == object_start || event == array_start) {
            open.push_back({current, event == array_start});
            if (open.size() > maxNesting) {
                refuse(start, fmt::format("values may nest at most {} deep", maxNesting));
            }
        }
        return true;
    };
    try {
        json_ = Json::parse(stream, note, true, true);
    } catch (const Json::parse_error& problem) {
        refuse(std::max<std::size_t>(problem.byte, 1) - 1, causeOf(problem));
    } catch (const Json::exception& problem) {
        refuse(end, causeOf(problem));
    }
}

std::vector<JsonDocument::Splice> JsonDocument::splicesFor(const std::string& text, const Change& change) const {
    constexpr const char* blanks = " \t\r\n";
    const auto& [place, key, value] = change;
    std::string path;
    for (Json::json_pointer rest = place; !rest.empty(); rest.pop_back()) {
        path.insert(0, below({}, rest.back()));
    }
    std::vector<const Place*> members;
    const Place* own = nullptr;
    for (const auto& member : json_.at(place).items()) {
        members.push_back(&places_.at(below(path, member.key())));
        own = member.key() == key ? members.back() : own;
    }
    if (value.is_null() && own == nullptr) {
        return {};
    }
    if (value.is_null()) { // One comma goes with it, and the blanks on that side, unless they end a comment.
        const bool last = own == members.back();
        const std::size_t comma =
            members.size() > 1 ? pastComments(text, (last ? members.end()[-2] : own)->end, blanks) : own->end;
        const std::size_t before = text.find_last_not_of(blanks, own->start - 1) + 1;
        const std::size_t lineStart = text.rfind('\n', own->start) + 1;
        const bool endsLine = text.find_first_not_of(" \t\r", own->end) == text.find('\n', own->end);
        if (members.size() == 1) {
            return {{own->start, own->end}};
        }
        if (last) {
            return {{comma, comma + 1},
                    {before == comma + 1 || (endsLine && lineStart > before) ? before : own->start, own->end}};
        }
        return {{own->start, own->end}, {comma, text.find_first_not_of(blanks, comma + 1)}};
    }
    const Place& object = places_.at(path);
    const bool inLines = !members.empty() && members[0]->position.first > object.position.first;
    const std::size_t indent = inLines ? members[0]->position.second - 1 : 1;
    const std::string written = laidOut(value, indent, indent + key.size() + 4);
    if (own != nullptr) {
        return {{own->valueStart, own->end, written}};
    }
    const std::string member = (json_.at(place).is_array() ? "" : dumpJson(key) + ": ") + written;
    if (members.empty()) {
        return {{object.end - 1, object.end - 1, member}};
    }
    const std::size_t end = members.back()->end;
    const bool commented = inLines && text.compare(text.find_first_not_of(" \t", end), 2, "//") == 0;
    const std::size_t at = commented ? text.find_first_of("\r\n", end) : end;
    return {{end, end, ","}, {at, at, (inLines ? "\n" : "") + std::string(indent, ' ') + member}};
}

std::string JsonDocument::withChanges(const std::string& text, const std::vector<Change>& changes) const {
    std::vector<Splice> splices;
    for (const Change& change : changes) {
        std::ranges::move(splicesFor(text, change), std::back_inserter(splices));
    }
    std::ranges::stable_sort(splices, {}, &Splice::from);
    const bool returns = text.find("\r\n") != std::string::npos;
    std::string changed;
    std::size_t done = 0;
    for (const Splice& splice : splices) {
        changed.append(text, done, splice.from - done);
        for (const char letter : splice.text) {
            changed.append(returns && letter == '\n' ? "\r" : "").push_back(letter);
        }
        done = splice.to;
    }
    return changed.append(text, done);
}

std::string JsonDocument::withMember(const std::string& text, const Json::json_pointer& place, const std::string& key,
                                     const Json& value) const {
    return withChanges(text, {{place, key, value}});
}

JsonNode JsonNode::operator[](const std::string& key) const {
    if (!json_->contains(key)) {
        refuse(fmt::format("this must be an object with the key \"{}\"", key));
    }
    return {*document_, json_->at(key), below(path_, key)};
}

std::string JsonNode::text() const {
    if (!json_->is_string()) {
        refuse("this must be text in quotes");
    }
    return *json_;
}

double JsonNode::number() const {
    if (!json_->is_number()) {
        refuse("this must be a number");
    }
    return *json_;
}

std::vector<JsonNode> JsonNode::items() const {
    if (!json_->is_array()) {
        refuse("this must be a list");
    }
    std::vector<JsonNode> nodes;
    for (const Json& item : *json_) {
        nodes.push_back({*document_, item, below(path_, std::to_string(nodes.size()))});
    }
    return nodes;
}

Location JsonNode::where() const {
    const auto [line, column] = document_->places_.at(path_).position;
    return {document_->file_, line, column};
}

void JsonNode::refuse(const std::string& cause) const {
    throw Error::badInput(cause, where());
}

} // namespace tutti

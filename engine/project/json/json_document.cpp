#include "project/json/json_document.h"

#include "core/lists.h"
#include "core/text.h"

#include <cmath>
#include <fmt/format.h>
#include <set>
#include <sstream>

namespace tutti {
namespace {

/// The library's message, without its error number and its own account of the place.
std::string causeOf(const Json::exception& problem) {
    const std::string text = problem.what();
    const std::size_t dash = text.find(" - ");
    return "this is not valid JSON: " + text.substr(dash != std::string::npos ? dash + 3 : text.find("] ") + 2, 200);
}

/// The first offset from `from` that is neither in a comment nor one of `skipped`.
std::size_t pastComments(const std::string& text, std::size_t from, const char* skipped) {
    while ((from = std::min(text.find_first_not_of(skipped, from), text.size())) + 1 < text.size() &&
           text[from] == '/') {
        from = text[from + 1] == '/' ? text.find('\n', from) : std::min(text.find("*/", from + 2), text.size()) + 2;
    }
    return from;
}

/// Those within a value's text, each followed by what ends it.
std::string commentsIn(const std::string& text, std::size_t from, std::size_t to, std::size_t indent) {
    std::string comments;
    for (std::size_t at = from; at < to; ++at) {
        if (text[at] == '"') {
            for (++at; text[at] != '"'; at += text[at] == '\\' ? 2 : 1) {
            }
        } else if (text[at] == '/') {
            const bool isLine = text[at + 1] == '/';
            const std::size_t end = isLine ? text.find_first_of("\r\n", at) : text.find("*/", at + 2) + 2;
            comments +=
                replaced(text.substr(at, end - at), "\r", "") + (isLine ? "\n" + std::string(indent, ' ') : " ");
            at = end - 1;
        }
    }
    return comments;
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

/// Takes the parser's events. The library's own builder with a callback looks through a whole list after each object.
class JsonDocument::Builder final : public Json::json_sax_t {
public:
    Builder(JsonDocument& document, const std::string& text) : document_(document), text_(text), stream_(text) {}

    void build() { Json::sax_parse(stream_, this, Json::input_format_t::json, true, true); }

    bool null() override { return scalar(nullptr); }
    bool boolean(bool flag) override { return scalar(flag); }
    bool number_integer(std::int64_t number) override { return scalar(number); }
    bool number_unsigned(std::uint64_t number) override { return scalar(number); }
    bool number_float(double number, const std::string& /*text*/) override {
        // JSON has one kind of number: 1e6 is a whole one.
        return scalar(number == std::trunc(number) && std::abs(number) < 1e15 ? Json(std::llround(number))
                                                                              : Json(number));
    }
    bool string(std::string& text) override { return scalar(text); }
    bool binary(Json::binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(true); }
    bool start_array(std::size_t /*size*/) override { return open(false); }

    bool key(std::string& name) override {
        const std::size_t start = advance();
        Container& object = open_.back();
        if (!object.taken.insert(name).second) {
            refuse(start, fmt::format("the key {} is given twice", dumpJson(name)));
        }
        if (object.taken.size() > maxKeys) {
            refuse(start, fmt::format("an object may have at most {} keys", maxKeys));
        }
        object.keys.push_back(name);
        document_.places_.push_back({positionOf(start), start});
        return true;
    }

    bool end_object() override {
        Container& last = open_.back();
        Json::object_t members;
        members.reserve(last.keys.size()); // Growing would copy them, since their keys are constant.
        for (std::size_t i = 0; i < last.keys.size(); ++i) {
            members.emplace_back(std::move(last.keys[i]), std::move(last.values[i]));
        }
        return close(std::move(members));
    }

    bool end_array() override { return close(std::move(open_.back().values)); }

    bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& problem) override {
        refuse(std::max<std::size_t>(byte, 1) - 1, causeOf(problem));
    }

private:
    struct Container {
        std::size_t place = 0;
        bool object = false;
        std::vector<std::string> keys;
        std::set<std::string> taken;
        Json::array_t values;
    };

    /// The line and column. Offsets only grow.
    std::pair<int, int> positionOf(std::size_t offset) {
        auto& [line, column] = position_;
        for (; counted_ < std::min(offset, text_.size()); ++counted_) {
            const bool continuesCharacter = (static_cast<unsigned char>(text_[counted_]) & 0xc0) == 0x80;
            position_ = text_[counted_] == '\n' ? std::pair(line + 1, 1)
                                                : std::pair(line, column + (continuesCharacter ? 0 : 1));
        }
        return position_;
    }

    [[noreturn]] void refuse(std::size_t offset, const std::string& cause) {
        const auto [line, column] = positionOf(offset);
        throw Error::badInput(cause, {document_.file_, line, column});
    }

    /// The start of the token being reported. The parser reads as it goes, so the stream's position is its end.
    std::size_t advance() {
        const std::size_t start = pastComments(text_, end_, " \t\r\n,:\xEF\xBB\xBF");
        end_ = static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
        return start;
    }

    /// The place of the value that begins here. A member has had one since its key.
    std::size_t begin() {
        const std::size_t start = advance();
        if (open_.empty() || !open_.back().object) {
            document_.places_.push_back({positionOf(start), start});
        }
        document_.places_.back().valueStart = start;
        return document_.places_.size() - 1;
    }

    bool finish(std::size_t place, Json value) {
        // The parser has to read past a number to know that it has ended.
        document_.places_[place].end = value.is_number() ? text_.find_last_of("0123456789", end_ - 1) + 1 : end_;
        document_.places_[place].next = document_.places_.size();
        (open_.empty() ? document_.json_ : open_.back().values.emplace_back()) = std::move(value);
        return true;
    }

    bool scalar(Json value) { return finish(begin(), std::move(value)); }

    bool open(bool object) {
        open_.push_back({begin(), object});
        if (open_.size() > maxNesting) {
            refuse(document_.places_.back().valueStart, fmt::format("values may nest at most {} deep", maxNesting));
        }
        return true;
    }

    bool close(Json value) {
        advance();
        const std::size_t place = open_.back().place;
        open_.pop_back();
        return finish(place, std::move(value));
    }

    JsonDocument& document_;
    const std::string& text_;
    std::istringstream stream_;
    std::vector<Container> open_;
    std::size_t end_ = 0; ///< Of the last token.
    std::size_t counted_ = 0;
    std::pair<int, int> position_{1, 1}; ///< Of `counted_`.
};

JsonDocument::JsonDocument(const std::string& text, std::string file) : file_(std::move(file)) {
    Builder(*this, text).build();
}

std::size_t JsonDocument::placeOf(const Json::json_pointer& pointer) const {
    if (pointer.empty()) {
        return 0;
    }
    const Json& wanted = json_.at(pointer);
    std::size_t place = placeOf(pointer.parent_pointer()) + 1;
    for (auto one = json_.at(pointer.parent_pointer()).begin(); &*one != &wanted; ++one) {
        place = places_[place].next;
    }
    return place;
}

std::vector<JsonDocument::Splice> JsonDocument::splicesFor(const std::string& text, const Change& change) const {
    constexpr const char* blanks = " \t\r\n";
    const auto& [place, key, value] = change;
    const std::size_t holder = placeOf(place);
    std::vector<const Place*> members;
    const Place* own = nullptr;
    for (const auto& member : json_.at(place).items()) {
        members.push_back(&places_[members.empty() ? holder + 1 : members.back()->next]);
        if (member.key() == key) {
            own = members.back();
        }
    }
    if (value.is_null()) { // One comma goes with it, and the blanks on that side, unless they end a comment.
        if (own == nullptr) {
            return {};
        }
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
    const Place& object = places_[holder];
    const bool inLines = !members.empty() && members[0]->position.first > object.position.first;
    const std::size_t indent = inLines ? members[0]->position.second - 1 : 1;
    const std::string written = laidOut(value, indent, indent + key.size() + 4);
    if (own != nullptr) {
        return {{own->valueStart, own->end, commentsIn(text, own->valueStart, own->end, indent) + written}};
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
        append(splices, splicesFor(text, change));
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
    std::size_t place = place_ + 1;
    auto member = json_->begin();
    for (; member.key() != key; ++member) {
        place = document_->places_[place].next;
    }
    return {*document_, *member, place};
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
        nodes.push_back({*document_, item, nodes.empty() ? place_ + 1 : document_->places_[nodes.back().place_].next});
    }
    return nodes;
}

Location JsonNode::where() const {
    const auto [line, column] = document_->places_[place_].position;
    return {document_->file_, line, column};
}

void JsonNode::refuse(const std::string& cause) const {
    throw Error::badInput(cause, where());
}

} // namespace tutti

#include "store/formats/json_entries.h"

#include "core/files.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

JsonEntries::JsonEntries(std::string& text, std::string file) : text_(text), file_(std::move(file)) {
    scan();
    std::string rest = text_.substr(0, key_.empty() ? std::min(text_.size(), mebibyte) : listStart_);
    if (!key_.empty()) {
        rest += "null" + (closed_ ? text_.substr(listEnd_) : "}");
    }
    if (rest.size() > 64 * mebibyte) {
        throw Error::badInput("apart from its results, it holds more than the limit of 64 MiB", {file_});
    }
    try {
        header_ = key_.empty() && text_.size() > mebibyte ? Json::object() : Json(nlohmann::json::parse(rest));
    } catch (const Json::parse_error& problem) {
        const std::size_t at = problem.byte - 1;
        const bool after = !key_.empty() && at >= listStart_ + 4;
        const std::string cause = problem.what();
        throw Error::badInput("this is not valid JSON: " + cause.substr(cause.find(": ") + 2, 200),
                              placeAt(after ? listEnd_ + at - listStart_ - 4 : at));
    } catch (const Json::exception& problem) {
        throw Error::badInput(std::string("this is not valid JSON: ") + problem.what(), {file_});
    }
}

std::size_t JsonEntries::endOfString(std::size_t quote) const {
    std::size_t at = quote + 1;
    while (at < text_.size() && text_[at] != '"') {
        at += text_[at] == '\\' ? 2 : 1;
    }
    return at;
}

/// Overwrites the word with a string of the same length, so that places stay as they are.
void JsonEntries::quoteWord(std::size_t at) {
    for (const std::string_view word : {"NaN", "Infinity"}) {
        if (text_.compare(at, word.size(), word) == 0) {
            text_.replace(at, word.size(), '"' + std::string(word.size() - 2, '?') + '"');
            text_[at - 1] = text_[at - 1] == '-' ? ' ' : text_[at - 1];
        }
    }
}

void JsonEntries::scan() {
    constexpr int maxDepth = 64;
    int depth = 0;
    bool inList = false;
    std::string_view lastString;
    for (std::size_t at = text_.find('{'); at < text_.size(); ++at) {
        switch (text_[at]) {
        case 'N':
        case 'I':
            quoteWord(at);
            if (text_[at] == '"') {
                at = endOfString(at);
            }
            break;
        case '"':
            lastString = std::string_view(text_).substr(at + 1, endOfString(at) - at - 1);
            at += lastString.size() + 1;
            break;
        case '{':
        case '[':
            if (++depth > maxDepth) {
                throw Error::badInput(fmt::format("it is nested deeper than the limit of {}", maxDepth), placeAt(at));
            }
            if (depth == 2 && key_.empty() &&
                (lastString == "cache" || lastString == "results" || lastString == "Results" ||
                 lastString == "benchmarks")) {
                key_ = lastString;
                listStart_ = at;
                inList = true;
            }
            if (inList && depth == 3) {
                openEntry_ = at;
            }
            break;
        case '}':
        case ']':
            if (inList && depth == 3) {
                spans_.emplace_back(std::exchange(openEntry_, 0), at + 1);
            } else if (inList && depth == 2) {
                listEnd_ = at + 1;
                inList = false;
            }
            closed_ = --depth == 0 || closed_;
            break;
        default:
            break;
        }
    }
}

simdjson::dom::object JsonEntries::parse(std::size_t entry) {
    const auto [first, end] = spans_[entry];
    const bool needsPadding = end + simdjson::SIMDJSON_PADDING > text_.size();
    simdjson::dom::object object;
    if (const auto problem = parser_.parse(&text_[first], end - first, needsPadding).get(object)) {
        throw Error::badInput(fmt::format("this result is not a valid JSON object: {}", error_message(problem)),
                              placeOf(entry));
    }
    return object;
}

std::optional<Location> JsonEntries::cutEntry() const {
    return openEntry_ == 0 ? std::nullopt : std::optional(placeAt(openEntry_));
}

Location JsonEntries::placeAt(std::size_t offset) const {
    const std::string_view before = std::string_view(text_).substr(0, offset);
    return {file_, static_cast<int>(std::ranges::count(before, '\n')) + 1,
            static_cast<int>(before.size() - before.rfind('\n'))};
}

Value valueOf(simdjson::dom::element element) {
    using Type = simdjson::dom::element_type;
    switch (element.type()) {
    case Type::INT64:
        return element.get_int64().value();
    case Type::UINT64:
    case Type::DOUBLE:
        return element.get_double().value();
    case Type::BOOL:
        return element.get_bool().value();
    case Type::STRING:
        return std::string(element.get_string().value());
    default:
        return simdjson::minify(element);
    }
}

} // namespace tutti

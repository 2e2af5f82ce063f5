#include "trace/details.h"

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "trace/simdjson.h"

#include <array>
#include <charconv>
#include <cmath>

namespace tutti::trace {
namespace {

/// It stands for a number in a pattern. Well-formed JSON cannot hold it.
constexpr char hole = '\x01';
/// Smaller numbers take few values, and so make few patterns.
constexpr std::ptrdiff_t fewestDigits = 3;
constexpr std::ptrdiff_t mostDigits = 18;
constexpr unsigned char moreFollows = 0x80;

constexpr auto endsPlainText = [] {
    std::array<bool, 256> ends{};
    for (const unsigned char byte : std::string_view("123456789[]\x01")) {
        ends[byte] = true;
    }
    return ends;
}();

void appendNumber(std::string& bytes, std::uint64_t number) {
    for (; number >= moreFollows; number >>= 7) {
        bytes.push_back(static_cast<char>(number | moreFollows));
    }
    bytes.push_back(static_cast<char>(number));
}

std::uint64_t takeNumber(const char*& bytes) {
    std::uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(*bytes++);
        number |= static_cast<std::uint64_t>(byte & (moreFollows - 1)) << shift;
        if (byte < moreFollows) {
            return number;
        }
    }
}

} // namespace

DetailsId DetailsStore::add(std::string_view object) {
    if (object.size() < 16 && object.find('"') == object.npos) {
        return 0;
    }
    scratch_.clear();
    numbers_.clear();
    std::uint32_t holes = 0;
    int arrays = 0;
    const char* const end = object.end();
    const char* copied = object.begin();
    for (const char* at = copied; at < end;) {
        if (!endsPlainText[static_cast<unsigned char>(*at)]) [[likely]] {
            ++at;
            continue;
        }
        if (*at == '[' || *at == ']') {
            arrays = std::max(0, arrays + (*at++ == '[' ? 1 : -1));
            continue;
        }
        const char* const first = at;
        std::uint64_t number = 0; // A number in a hole never starts with 0, so 0 stands for the hole's own byte.
        for (; at < end && *at >= '0' && *at <= '9' && at - first < mostDigits; ++at) {
            number = 10 * number + (*at - '0');
        }
        at += number == 0 ? 1 : 0;
        if (number == 0 || (arrays == 0 && at - first >= fewestDigits)) {
            scratch_.append(copied, first - copied).push_back(hole);
            copied = at;
            appendNumber(numbers_, number);
            ++holes;
        }
    }
    scratch_.append(copied, end - copied);
    return addFilled(intern(scratch_, holes), numbers_);
}

DetailsStore::PatternId DetailsStore::intern(std::string_view text, std::uint32_t holes) {
    const auto [kept, id] = patternsByText_.entry(text, [this] { return static_cast<PatternId>(patterns_.size()); });
    if (id == patterns_.size()) {
        patterns_.push_back({kept, holes});
    }
    return id;
}

DetailsId DetailsStore::addFilled(PatternId pattern, std::string_view numbers) {
    if (patterns_[pattern].only != 0) {
        return patterns_[pattern].only;
    }
    const std::size_t id = words_.size() + 1;
    if (id > UINT32_MAX) {
        throw Error::badInput("its events' arguments exceed the limit of 8 GiB, packed");
    }
    std::string head;
    appendNumber(head, pattern);
    auto* bytes = reinterpret_cast<char*>(words_.extend((head.size() + numbers.size() + 1) / 2));
    std::ranges::copy(numbers, std::ranges::copy(head, bytes).out);
    if (numbers.empty()) {
        patterns_[pattern].only = id;
    }
    return id;
}

DetailsId DetailsStore::merge(DetailsId first, DetailsId second) {
    if (first == 0 || second == 0) {
        return first + second;
    }
    const std::string opening = (*this)[first];
    return add(opening.substr(0, opening.rfind('}')) + ',' + (*this)[second].substr(1));
}

DetailsStore::PatternId DetailsStore::patternOf(DetailsId id) const {
    if (id == 0) {
        return 0;
    }
    const char* bytes = bytesOf(id);
    return takeNumber(bytes);
}

std::string DetailsStore::operator[](DetailsId id) const {
    if (id == 0) {
        return {};
    }
    const char* numbers = bytesOf(id);
    std::string_view rest = patterns_[takeNumber(numbers)].text;
    std::string text;
    for (std::size_t next = 0; (next = rest.find(hole)) != rest.npos; rest.remove_prefix(next + 1)) {
        const std::uint64_t number = takeNumber(numbers);
        text.append(rest.substr(0, next)).append(number == 0 ? std::string(1, hole) : std::to_string(number));
    }
    return text.append(rest);
}

DetailsId DetailsStore::Copier::operator()(DetailsId id) {
    if (id == 0) {
        return 0;
    }
    const char* numbers = from_.bytesOf(id);
    const std::uint64_t original = takeNumber(numbers);
    const Pattern& pattern = from_.patterns_[original];
    PatternId& copy = patterns_[original];
    if (copy == 0) {
        copy = to_.intern(pattern.text, pattern.holes);
    }
    const char* end = numbers;
    for (std::uint32_t i = 0; i < pattern.holes; ++i) {
        takeNumber(end);
    }
    return to_.addFilled(copy, {numbers, end});
}

std::vector<Member> membersOf(std::string_view object) {
    if (object.empty()) {
        return {};
    }
    thread_local simdjson::ondemand::parser parser;
    const simdjson::padded_string text(object);
    std::vector<Member> members;
    simdjson::ondemand::document document;
    simdjson::ondemand::object fields;
    if (parser.iterate(text).get(document) != simdjson::SUCCESS || document.get(fields) != simdjson::SUCCESS) {
        return members;
    }
    for (auto field : fields) {
        std::string_view key;
        std::string_view value;
        simdjson::ondemand::value held;
        if (field.unescaped_key().get(key) != simdjson::SUCCESS || field.value().get(held) != simdjson::SUCCESS) {
            break;
        }
        const bool isString = held.raw_json_token().starts_with('"');
        if ((isString ? held.get(value) : simdjson::to_json_string(held).get(value)) != simdjson::SUCCESS) {
            break;
        }
        members.push_back({std::string(key), isString ? std::string(value) : trimmed(value)});
    }
    return members;
}

std::optional<double> parseNumber(std::string_view text) {
    std::string pointed(text.substr(text.starts_with('+') ? 1 : 0));
    std::ranges::replace(pointed, ',', '.');
    double number = 0;
    const auto read = std::from_chars(pointed.data(), pointed.data() + pointed.size(), number);
    const bool whole = read.ec == std::errc() && read.ptr == pointed.data() + pointed.size();
    return whole && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string jsonString(std::string_view text) {
    const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    return plain ? std::string("\"").append(text).append("\"") : dumpJson(std::string(text));
}

} // namespace tutti::trace

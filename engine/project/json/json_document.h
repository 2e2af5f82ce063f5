// A JSON file that remembers where each value stands, so that errors can point at it.
#pragma once

#include "core/error.h"
#include "core/json.h"

#include <deque>

namespace tutti {

class JsonDocument;

/// A value in a document, which must outlive it.
class JsonNode {
public:
    const Json& json() const { return *json_; }
    /// A null counts as absent.
    bool has(const std::string& key) const { return json_->contains(key) && !json_->at(key).is_null(); }

    /// These refuse a value of another kind, or one that lacks the key.
    JsonNode operator[](const std::string& key) const;
    std::vector<JsonNode> items() const;
    std::string text() const;
    double number() const;
    /// The items of the list at the key, or none if the key is absent.
    std::vector<JsonNode> listAt(const std::string& key) const {
        return has(key) ? (*this)[key].items() : std::vector<JsonNode>();
    }
    /// The items of a list, or else the one value.
    std::vector<JsonNode> oneOrMore() const { return json_->is_array() ? items() : std::vector{*this}; }

    template <typename T>
    T get(const std::string& key, T fallback) const {
        return json_->value(key, fallback);
    }

    Location where() const;
    [[noreturn]] void refuse(const std::string& cause) const;

private:
    friend class JsonDocument;
    JsonNode(const JsonDocument& document, const Json& json, std::size_t place)
        : document_(&document), json_(&json), place_(place) {}

    const JsonDocument* document_;
    const Json* json_;
    std::size_t place_;
};

class JsonDocument {
public:
    static constexpr std::size_t maxNesting = 64;
    static constexpr std::size_t maxKeys = 1000;

    /// Comments are allowed. A key given twice is refused, since one of its values would be lost.
    JsonDocument(const std::string& text, std::string file);

    JsonNode root() const { return {*this, json_, 0}; }

    /// `text`, which it was read from, with one member of the object at `place` set, or removed by a null. The rest
    /// keeps its layout and its comments.
    std::string withMember(const std::string& text, const Json::json_pointer& place, const std::string& key,
                           const Json& value) const;

    /// Of a list, `key` is an item's number, and one past the last adds an item.
    struct Change {
        Json::json_pointer place;
        std::string key;
        Json value;
    };
    /// Several at once, each in another list or object. None may lie within what another replaces.
    std::string withChanges(const std::string& text, const std::vector<Change>& changes) const;

private:
    friend class JsonNode;
    class Builder;

    struct Place {
        std::pair<int, int> position; ///< Line and column.
        /// Offsets. A member starts with its key.
        std::size_t start = 0;
        std::size_t valueStart = 0;
        std::size_t end = 0;
        std::size_t next = 0; ///< The first place that is not within this one.
    };

    struct Splice {
        std::size_t from = 0;
        std::size_t to = 0;
        std::string text;
    };

    std::size_t placeOf(const Json::json_pointer& pointer) const;
    std::vector<Splice> splicesFor(const std::string& text, const Change& change) const;

    std::string file_;
    Json json_;
    std::deque<Place> places_; ///< In the order of the text, so the first value within another comes right after it.
};

/// Indented, but with each list or object that fits on a line left on one, as people write projects.
std::string formatJsonFile(const Json& json);

} // namespace tutti

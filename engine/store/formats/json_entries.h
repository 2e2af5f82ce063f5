// Cuts a JSON file of results into its entries, so that each can be parsed alone, and a file that was never closed too.
#pragma once

#include "core/error.h"
#include "core/json.h"
#include "trace/simdjson.h"

namespace tutti {

class JsonEntries {
public:
    /// Finds the objects in the top-level "cache", "results", "Results" or "benchmarks". Python's NaN and Infinity
    /// become strings.
    JsonEntries(std::string& text, std::string file);

    /// Which of those keys it has; empty for none.
    const std::string& key() const { return key_; }
    /// The file without the entries.
    const Json& header() const { return header_; }
    std::size_t size() const { return spans_.size(); }
    /// It lasts until the next call.
    simdjson::dom::object parse(std::size_t entry);
    Location placeOf(std::size_t entry) const { return placeAt(spans_[entry].first); }
    /// Where an entry begins that the file's end cuts short.
    std::optional<Location> cutEntry() const;

private:
    void scan();
    std::size_t endOfString(std::size_t quote) const;
    void quoteWord(std::size_t at);
    Location placeAt(std::size_t offset) const;

    std::string& text_;
    std::string file_;
    std::string key_;
    Json header_;
    std::size_t listStart_ = 0;
    std::size_t listEnd_ = 0; ///< 0 if the list is never closed.
    std::size_t openEntry_ = 0;
    bool closed_ = false;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> spans_;
    simdjson::dom::parser parser_;
};

/// Lists, objects and null become their text.
Value valueOf(simdjson::dom::element element);

} // namespace tutti

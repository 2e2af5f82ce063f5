// What the readers of results in JSON share. Each format has a file of its own, and a line in formats.cpp.
#pragma once

#include "store/formats/json_entries.h"
#include "store/formats/readers.h"

#include <cmath>

namespace tutti {

using JsonField = simdjson::simdjson_result<simdjson::dom::element>;

/// A number, also if it is written as a string.
double numberIn(JsonField field, double otherwise = NAN);
std::string_view textIn(JsonField field);
/// In milliseconds. Some of Kernel Tuner's are pairs of a status and a time.
std::vector<double> samplesIn(JsonField field, double perSecond);
std::string textUnder(const Json& object, const char* key);
/// Refuses a unit that is not one of time. An empty one is the `usual`.
double perSecondOf(const std::string& unit, double usual);

template <typename Visit>
void forEachIn(JsonField field, Visit visit) {
    if (simdjson::dom::array items; field.get(items) == simdjson::SUCCESS) {
        for (simdjson::dom::element item : items) {
            visit(item);
        }
    }
}

class JsonImport {
public:
    using Settings = std::vector<std::pair<std::string_view, Value>>;

    /// Refuses a file whose results are not under `key`.
    JsonImport(std::string& text, const Path& file, const ImportOptions& options, std::string_view key);

    const Json& header() const { return entries_.header(); }
    const Path& file() const { return file_; }
    const ImportOptions& options() const { return options_; }

    /// Calls `take` for each entry, and gives its errors that entry's place.
    ImportedResults read(const std::function<void(simdjson::dom::object)>& take);

    /// Starts a row of `subject`, whose parameters are those of its first.
    ResultSet::Builder& configure(const Settings& settings);
    void endRow(ResultSet::Builder& set, Status status, bool timed = true) { set.endRow(status, rows_++, timed); }
    static void noteTuning(ResultSet::Builder& set, double milliseconds);

    Subject subject;
    /// The measurements that it was tuned for. `timeColumn` stands for the time.
    std::vector<std::string> objectives;

private:
    void adoptObjectives(ImportedResults& results) const;

    JsonEntries entries_;
    Path file_;
    const ImportOptions& options_;
    SetCollector sets_;
    std::size_t rows_ = 0;
    std::map<Subject, std::vector<std::string>> parameters_;
};

/// The members of an object of parameters. Refuses anything else, by its `key`.
JsonImport::Settings settingsUnder(simdjson::dom::object entry, const char* key);

} // namespace tutti

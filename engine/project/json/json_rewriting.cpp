#include "project/json/json_rewriting.h"

#include "core/lists.h"
#include "project/json/json_document.h"

#include <algorithm>
#include <map>
#include <set>

namespace tutti {
namespace {

using JsonChanges = std::vector<JsonDocument::Change>;

std::vector<std::string> keysOf(const Json& object) {
    return listOf(object.items(), [](const auto& member) { return member.key(); });
}

/// Whether removing members and adding others at the end gives the order of `after`, which matters in sizes and loops.
bool keepsOrder(const Json& before, const Json& after) {
    std::vector<std::string> kept = keysOf(before);
    std::erase_if(kept, [&](const std::string& key) { return !after.contains(key); });
    const std::vector<std::string> wanted = keysOf(after);
    return std::equal(kept.begin(), kept.end(), wanted.begin());
}

/// The same item of a list, though it may have changed.
bool isSameItem(const Json& before, const Json& after) {
    for (const char* key : {"name", "source"}) {
        if (before.is_object() && after.is_object() && before.contains(key)) {
            return before[key] == after.value(key, Json());
        }
    }
    return before == after;
}

class JsonDifferences {
public:
    /// `written` is what the file has in place of `before`.
    void compareObjects(const Json& written, const Json& before, const Json& after, const Json::json_pointer& place,
                        int depth) {
        Json both = before;
        both.update(after);
        for (const std::string& key : keysOf(both)) {
            compare(written.value(key, Json()), before.value(key, Json()), {place, key, after.value(key, Json())},
                    depth, false);
        }
    }

    JsonChanges values;
    /// Lists change their lengths last, the deepest first, when the numbers of the items round them no longer matter.
    std::map<int, JsonChanges, std::greater<>> lengths;

private:
    void compare(const Json& written, const Json& before, const JsonDocument::Change& change, int depth, bool isItem) {
        const Json& after = change.value;
        if (before == after) {
            return;
        }
        constexpr std::ptrdiff_t mostItems = 32; // Each that comes or goes costs a reading of the text.
        const bool alike = before.type() == after.type() && before.type() == written.type();
        if (alike && after.is_object() && (isItem || (written == before && keepsOrder(before, after)))) {
            compareObjects(written, before, after, change.place / change.key, depth + 1);
        } else if (alike && after.is_array() && written.size() == before.size() &&
                   std::abs(std::ssize(before) - std::ssize(after)) <= mostItems &&
                   std::ranges::none_of(after, &Json::is_null)) {
            compareLists(written, before, after, change.place / change.key, depth + 1);
        } else {
            values.push_back(change);
        }
    }

    void compareLists(const Json& written, const Json& before, const Json& after, const Json::json_pointer& place,
                      int depth) {
        std::size_t kept = 0;
        for (std::size_t item = 0; item < before.size(); ++item) {
            if (kept == after.size() ||
                (before.size() - item > after.size() - kept && !isSameItem(before[item], after[kept]))) {
                lengths[depth].push_back({place, std::to_string(kept), Json()});
            } else {
                compare(written[item], before[item], {place, std::to_string(item), after[kept++]}, depth, true);
            }
        }
        for (; kept < after.size(); ++kept) {
            lengths[depth].push_back({place, std::to_string(kept), after[kept]});
        }
    }
};

/// One reading of the text serves one change in each list or object.
std::string applied(std::string text, const std::string& file, JsonChanges changes) {
    while (!changes.empty()) {
        std::set<std::string> places;
        JsonChanges now;
        JsonChanges later;
        for (JsonDocument::Change& change : changes) {
            (places.insert(change.place.to_string()).second ? now : later).push_back(std::move(change));
        }
        text = JsonDocument(text, file).withChanges(text, now);
        changes = std::move(later);
    }
    return text;
}

} // namespace

std::string rewriteJson(std::string text, const std::string& file, const Json& before, const Json& after) {
    JsonDifferences differences;
    differences.compareObjects(JsonDocument(text, file).root().json(), before, after, Json::json_pointer(), 0);
    text = applied(std::move(text), file, std::move(differences.values));
    for (auto& [depth, changes] : differences.lengths) {
        text = applied(std::move(text), file, std::move(changes));
    }
    return text;
}

} // namespace tutti

// A changed file has the new value, and its old comments.
#include "core/random.h"
#include "project/json/json_rewriting.h"
#include "support/support.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

Json randomValue(Random& random, int depth) {
    const std::uint64_t kind = random.below(depth > 0 ? 5 : 2);
    if (kind < 2) {
        return kind == 0 ? Json(random.below(4)) : Json(fmt::format("/* {} //", random.below(3)));
    }
    Json value = kind == 2 ? Json::array() : Json::object();
    for (std::uint64_t items = random.below(5); items > 0; --items) {
        const Json item = randomValue(random, depth - 1);
        if (kind == 2) {
            value.push_back(item);
        } else {
            void(value[fmt::format("k{}", random.below(6))] = item);
        }
    }
    return value;
}

void mutate(Json& value, Random& random) {
    if (!value.is_structured() || value.empty() || random.below(8) == 0) {
        value = randomValue(random, 2);
        return;
    }
    const auto item = std::next(value.begin(), static_cast<std::ptrdiff_t>(random.below(value.size())));
    const std::uint64_t change = random.below(5);
    if (change == 0) {
        value.erase(item);
    } else if (change == 1) {
        if (value.is_array()) {
            void(value.insert(item, randomValue(random, 1)));
        } else {
            void(value["new"] = randomValue(random, 1));
        }
    } else {
        mutate(*item, random);
    }
}

/// In any order of keys.
nlohmann::json valueOf(const std::string& text) {
    return nlohmann::json::parse(text, nullptr, true, true);
}

} // namespace

class JsonRewritingTest : public QObject {
    Q_OBJECT

private slots:
    void theTextHasTheNewValue() {
        for (std::uint64_t seed = 0; seed < 400; ++seed) {
            Random random(seed);
            const Json before{{"a", randomValue(random, 3)}, {"b", randomValue(random, 3)}, {"c", 1}};
            Json after = before;
            for (const char* key : {"a", "b", "a"}) {
                mutate(after[key], random);
            }
            std::string text = "// Head\n";
            for (const char letter : before.dump(seed % 2 == 0 ? 2 : -1)) {
                const bool commented = letter == '\n' && random.below(3) == 0;
                text += commented ? " // \"x\": [1,\n" : std::string(1, letter);
            }
            const std::string changed = rewriteJson(text, "f.json", before, after);
            QVERIFY2(valueOf(changed) == valueOf(after.dump()) && changed.starts_with("// Head\n"), changed.c_str());
            QCOMPARE(rewriteJson(text, "f.json", before, before), text);
        }
    }

    void commentsStayBesideWhatChanges() {
        const std::string text = R"({
  // Why it is slow.
  "kernels": [
    {"name": "a", /* measured */ "samples": 3}, // The first.
    // The second.
    {"name": "b", "size": {"n": 1 /* small */, "m": 2}}
  ],
  "old": 1 // The end.
})";
        const Json before = Json::parse(text, nullptr, true, true);
        Json after = before;
        after["kernels"][0]["samples"] = 5;
        after["kernels"][1]["size"]["n"] = 8;
        after["kernels"][1]["budget"] = 2;
        after["new"] = true;
        const std::string changed = rewriteJson(text, "f.json", before, after);
        QVERIFY(valueOf(changed) == valueOf(after.dump()));
        for (const char* kept : {"// Why it is slow.", R"(/* measured */ "samples": 5}, // The first.)",
                                 "// The second.", R"("n": 8 /* small */)", "// The end."}) {
            CHECK_CONTAINS(changed, kept);
        }
    }
};

QTEST_GUILESS_MAIN(JsonRewritingTest)
#include "json_rewriting_test.moc"

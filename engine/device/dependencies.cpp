#include "device/dependencies.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "device/source_text.h"

#include <algorithm>

namespace tutti {
namespace {

std::string hashOfFile(const Path& file) {
    std::error_code absent;
    return is_regular_file(file, absent) ? contentHash(readRawFile(file, maxSourceBytes)) : "";
}

} // namespace

std::vector<std::string> prerequisitesIn(std::string_view rule) {
    std::vector<std::string> words(1);
    const std::size_t colon = rule.find(": ");
    for (std::size_t i = colon == rule.npos ? rule.size() : colon + 1; i < rule.size() && rule[i] != '\n'; ++i) {
        const std::string_view pair = rule.substr(i, 2);
        if (pair == "\\ " || pair == "\\#" || pair == "$$") {
            words.back() += rule[++i];
        } else if (pair == "\\\n" || rule[i] == ' ') {
            i += rule[i] == ' ' ? 0 : 1;
            words.emplace_back();
        } else {
            words.back() += rule[i];
        }
    }
    std::erase(words, "");
    return words;
}

std::vector<std::string> headersInPreprocessed(std::string_view text) {
    // A marker's flag 1 opens a file, and a further 3 means that it is the system's.
    static const Pattern marker(R"re((?m)^# \d+ "([^<\n][^\n]*)" 1$)re");
    static const Pattern escape(R"(\\([0-7]{3}|.))");
    const auto unescaped = [](const Pattern::Match& match) {
        const std::string code(match[1]);
        return code.size() == 1 ? code : std::string(1, static_cast<char>(std::stoi(code, nullptr, 8)));
    };
    std::vector<std::string> names;
    for (auto found = marker.find(text); found; found = marker.find(text, found->at(1).data() - text.data())) {
        addOnce(names, escape.replace(found->at(1), unescaped));
    }
    return names;
}

FileHashes readDependencies(const Path& ruleFile, const std::vector<Path>& ignored) {
    return hashFiles(prerequisitesIn(exists(ruleFile) ? readRawFile(ruleFile, maxSourceBytes) : ""), ignored);
}

FileHashes hashFiles(const std::vector<std::string>& names, const std::vector<Path>& ignored) {
    FileHashes files;
    for (const std::string& name : names) {
        const auto holdsIt = [path = weakly_canonical(absolute(Path(name))).string()](const Path& folder) {
            return path.starts_with((weakly_canonical(folder) / "").string());
        };
        if (std::ranges::none_of(ignored, holdsIt)) {
            files[name] = hashOfFile(name);
        }
    }
    return files;
}

bool areUnchanged(const FileHashes& files, const Path& folder) {
    return std::ranges::all_of(files, [&](const auto& file) { return hashOfFile(folder / file.first) == file.second; });
}

} // namespace tutti

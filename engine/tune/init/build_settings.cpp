#include "tune/init/build_settings.h"

#include "core/json.h"
#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// With each response file's words in its place.
std::vector<std::string> withResponseFiles(const std::vector<std::string>& words, const Path& folder, int& filesLeft) {
    std::vector<std::string> all;
    for (std::size_t i = 0; i < words.size(); ++i) {
        std::string file;
        if (words[i].starts_with('@')) {
            file = words[i].substr(1);
        } else if (words[i].starts_with("--options-file=")) {
            file = words[i].substr(words[i].find('=') + 1);
        } else if (isAnyOf(words[i], {"--options-file", "-optf"}) && i + 1 < words.size()) {
            file = words[++i];
        } else {
            all.push_back(words[i]);
            continue;
        }
        if (--filesLeft < 0) {
            throw Error::badInput("a command may name at most 32 response files", {folder / file});
        }
        const std::string text = replaced(replaced(readFile(folder / file, mebibyte), "\n", " "), "\r", " ");
        append(all, withResponseFiles(wordsOf(text), folder, filesLeft));
    }
    return all;
}

/// The operand of a flag that is written as `-Ix`, `-I x` or `-I=x`. It may take the next word.
std::optional<std::string> operandOf(const std::vector<std::string>& words, std::size_t& place,
                                     std::initializer_list<std::string_view> flags) {
    const std::string& word = words[place];
    for (const std::string_view flag : flags) {
        if (word == flag && place + 1 < words.size()) {
            return words[++place];
        }
        if (word.starts_with(flag) && word.size() > flag.size()) {
            return word.substr(flag.size() + (word[flag.size()] == '=' ? 1 : 0));
        }
    }
    return std::nullopt;
}

} // namespace

void BuildSettings::define(const std::string& text) {
    const auto nameOfDefine = [](const std::string& whole) { return whole.substr(0, whole.find('=')); };
    std::erase_if(defines, [&](const std::string& other) { return nameOfDefine(other) == nameOfDefine(text); });
    defines.push_back(text);
}

CompileCommands::CompileCommands(Path path) : path_(std::move(path)) {
    if (std::error_code absent; is_directory(path_, absent)) {
        path_ /= "compile_commands.json";
    }
    const auto refuseDepth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        return depth <= 64 ? true : throw Error::badInput("it may nest at most 64 deep", {path_});
    };
    Json all;
    try {
        all = Json::parse(readFile(path_, 256 * mebibyte), refuseDepth);
    } catch (const Json::exception& error) {
        const std::string cause = error.what();
        throw Error::badInput("it is not JSON:" + abridged(cause.substr(cause.find(']') + 1), 300), {path_});
    }
    if (!all.is_array()) {
        throw Error::badInput("it must be a list of compile commands", {path_});
    }
    for (const Json& item : all) {
        try {
            const Path folder = absolute(path_).parent_path() / item.value("directory", ".");
            entries_.push_back({(folder / item.at("file").get<std::string>()).lexically_normal(), folder,
                                item.contains("arguments") ? item["arguments"].get<std::vector<std::string>>()
                                                           : wordsOf(item.at("command").get<std::string>())});
        } catch (const Json::exception&) {
            throw Error::badInput(fmt::format(R"(entry {} needs a "file", and a "command" or a list of "arguments")",
                                              entries_.size() + 1),
                                  {path_});
        }
    }
}

std::vector<Path> CompileCommands::files() const {
    return listOf(entries_, &Entry::file);
}

std::optional<BuildSettings> CompileCommands::settingsOf(const Path& file) const {
    const auto entry = std::ranges::find_if(entries_, [&](const Entry& other) {
        std::error_code absent;
        return other.file.filename() == file.filename() && equivalent(other.file, file, absent);
    });
    if (entry == entries_.end()) {
        return std::nullopt;
    }
    int filesLeft = 32;
    const std::vector<std::string> words = withResponseFiles(entry->words, entry->folder, filesLeft);
    BuildSettings settings;
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (isAnyOf(words[i], {"-Xcompiler", "-Xptxas", "-Xlinker", "-o", "-MF", "-MT", "-include-pch"})) {
            ++i;
        } else if (const auto folder = operandOf(words, i, {"-I", "-isystem", "-iquote", "--include-path"})) {
            addOnce(settings.includeFolders, weakly_canonical(entry->folder / *folder));
        } else if (const auto macro = operandOf(words, i, {"-D", "--define-macro"})) {
            settings.define(*macro);
        } else if (const auto removed = operandOf(words, i, {"-U"})) {
            settings.define(*removed);
            settings.defines.pop_back();
        } else if (const auto header = operandOf(words, i, {"-include", "--pre-include"})) {
            settings.forcedIncludes.push_back(weakly_canonical(entry->folder / *header));
        } else if (const auto standard = operandOf(words, i, {"-std", "--std"})) {
            settings.options.push_back("-std=" + *standard);
        } else if (isAnyOf(words[i], {"-use_fast_math", "--use_fast_math", "-ffast-math", "--expt-relaxed-constexpr",
                                      "--extended-lambda", "--expt-extended-lambda", "-munsafe-fp-atomics"})) {
            addOnce(settings.options, words[i]);
        }
    }
    return settings;
}

} // namespace tutti::evidence

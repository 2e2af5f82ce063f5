#include "device/include_folders.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace tutti {
namespace {

constexpr std::array<std::string_view, 6> folderFlags{"-I",         "-isystem",       "-iquote",
                                                      "-idirafter", "--include-path", "--system-include"};

bool namesFolder(std::string_view option) {
    return std::ranges::any_of(folderFlags, [&](std::string_view flag) { return option.starts_with(flag); });
}

} // namespace

std::vector<std::string> withOptionFilesRead(const std::vector<std::string>& options, const Path& folder) {
    std::vector<std::string> words;
    for (std::size_t i = 0; i < options.size(); ++i) {
        const std::size_t equals = options[i].find('=');
        const bool separate = equals == std::string::npos;
        if (!isAnyOf(options[i].substr(0, equals), {"--options-file", "-optf"}) ||
            (separate && i + 1 == options.size())) {
            words.push_back(options[i]);
            continue;
        }
        std::string text = readFile(folder / (separate ? options[++i] : options[i].substr(equals + 1)), mebibyte);
        std::ranges::replace_if(
            text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
        append(words, wordsOf(text));
    }
    return words;
}

std::vector<Path> includeFoldersIn(const std::vector<std::string>& options) {
    std::vector<Path> folders;
    for (std::size_t i = 0; i < options.size(); ++i) {
        if (namesFolder(options[i])) {
            const bool separate = contains(folderFlags, options[i]) && i + 1 < options.size();
            const std::string list = separate ? options[i + 1] : options[i].substr(startOfPathIn(options[i]));
            folders.emplace_back(list);
            std::istringstream items(list.find(',') != std::string::npos ? list : ""); // nvcc takes several.
            for (std::string item; std::getline(items, item, ',');) {
                folders.emplace_back(item);
            }
        }
    }
    return folders;
}

std::vector<Path> foldersListedIn(const char* variable) {
    std::vector<Path> folders;
    const std::optional<std::string> list = environmentVariable(variable);
    std::istringstream items(list ? *list + ':' : "");
    for (std::string item; std::getline(items, item, ':');) {
        folders.emplace_back(item.empty() ? "." : item);
    }
    return folders;
}

std::vector<Path> includeFoldersOfEnvironment() {
    std::vector<Path> folders;
    for (const char* name : {"CC", "CXX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "POCL_EXTRA_BUILD_FLAGS",
                             "HIPRTC_COMPILE_OPTIONS_APPEND"}) {
        std::istringstream words(environmentVariable(name).value_or(""));
        append(folders, includeFoldersIn({std::istream_iterator<std::string>(words), {}}));
    }
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
        append(folders, foldersListedIn(name));
    }
    folders.emplace_back("/usr/local/include");
    return folders;
}

std::size_t startOfPathIn(std::string_view option) {
    const auto* flag = std::ranges::find_if(folderFlags, [&](std::string_view one) { return option.starts_with(one); });
    if (flag != folderFlags.end()) {
        return flag->size() + (option.substr(flag->size()).starts_with('=') ? 1 : 0);
    }
    return option.starts_with('-') ? option.find('=') + 1 : 0;
}

} // namespace tutti

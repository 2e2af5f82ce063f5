#include "device/include_folders.h"

#include "core/lists.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace tutti {
namespace {

constexpr std::array<std::string_view, 6> folderFlags{"-I",         "-isystem",        "-iquote",
                                                      "-idirafter", "--include-path=", "--system-include="};

} // namespace

std::vector<Path> includeFoldersIn(const std::vector<std::string>& options) {
    std::vector<Path> folders;
    for (std::size_t i = 0; i < options.size(); ++i) {
        for (const std::string_view flag : folderFlags) {
            if (options[i].starts_with(flag)) {
                const bool separate = options[i] == flag && i + 1 < options.size();
                folders.emplace_back(separate ? options[i + 1] : options[i].substr(flag.size()));
            }
        }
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
        const std::optional<std::string> list = environmentVariable(name);
        std::istringstream items(list ? *list + ':' : "");
        for (std::string item; std::getline(items, item, ':');) {
            folders.emplace_back(item.empty() ? "." : item);
        }
    }
    folders.emplace_back("/usr/local/include");
    return folders;
}

std::size_t startOfPathIn(std::string_view option) {
    const auto* flag = std::ranges::find_if(folderFlags, [&](std::string_view one) { return option.starts_with(one); });
    return flag != folderFlags.end() ? flag->size() : option.starts_with('-') ? option.find('=') + 1 : 0;
}

} // namespace tutti

#include "kernel/source/source_files.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/include_folders.h"
#include "python/outline.h"

#include <algorithm>
#include <sstream>

namespace tutti {
namespace {

namespace fs = std::filesystem;

bool looksLikeSource(std::string_view name) {
    const std::string extension = Path(name).extension();
    return std::ranges::any_of(
        std::array{".h", ".hh", ".hpp", ".cuh", ".inc", ".inl", ".c", ".cpp", ".cl", ".cu", ".hip"},
        [&](const char* known) { return extension == known; });
}

/// The names after #include, and those that may reach it through a #define.
std::vector<std::string> mentionedNames(std::string_view text) {
    std::vector<std::string> names;
    for (std::size_t mark = text.find('#'); mark != text.npos; mark = text.find('#')) {
        const std::size_t end = std::min(text.find_first_of("\r\n", mark), text.size());
        const std::string_view line = text.substr(mark, end - mark);
        const std::size_t open = line.find_first_of("\"<");
        const std::size_t close = open == line.npos ? open : line.find(line[open] == '<' ? '>' : '"', open + 1);
        if (close != line.npos) {
            const std::string_view name = line.substr(open + 1, close - open - 1);
            if (line.substr(0, open).find("include") != line.npos || looksLikeSource(name)) {
                names.emplace_back(name);
            }
        }
        text.remove_prefix(end);
    }
    return names;
}

/// The files of Fortran's `include 'NAME'` and `use NAME`.
std::vector<std::string> fortranNames(const std::string& text) {
    std::vector<std::string> names;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        const std::string statement = lowerCase(trimmed(line));
        const std::size_t open = line.find_first_of("'\"");
        if (statement.starts_with("include") && open != line.npos) {
            names.push_back(line.substr(open + 1, line.find(line[open], open + 1) - open - 1));
        } else if (statement.starts_with("use")) {
            const std::string rest = statement.substr(0, statement.find('!'));
            const std::size_t colons = rest.find("::");
            const std::string module = rest.substr(colons != rest.npos ? colons + 2 : 3);
            names.push_back(trimmed(module.substr(0, module.find_first_of(",;&"))) + ".mod");
        }
    }
    return names;
}

} // namespace

SourceFiles::SourceFiles(const Path& folder, const std::string& file, const std::vector<std::string>& options)
    : folder_(fs::weakly_canonical(fs::absolute(folder))), environmentFolders_(includeFoldersOfEnvironment()) {
    std::vector<Path> pending;
    if (!file.empty()) {
        pending.push_back(fs::weakly_canonical(folder_ / file));
    }
    searchFolders_ = {(folder_ / file).parent_path(), folder_};
    std::vector<std::string> words = withOptionFilesRead(options, folder_);
    if (words != options) {
        append(words, options); // These name the files of options.
    }
    for (const std::string& name : readOptions(words)) {
        findHeader(name, folder_, pending);
    }
    while (!pending.empty()) {
        const Path next = pending.back();
        pending.pop_back();
        add(next, pending);
    }
    std::string all;
    for (const auto& [path, entry] : entries_) {
        const std::string name = path.lexically_relative(folder_);
        all += (name.starts_with("..") ? path.filename().string() : name) + '\n' + entry.hash + '\n';
    }
    for (const Path& path : firstFound_) {
        all += entries_.at(path).hash;
    }
    hash_ = contentHash(all + ownHashes_);
}

/// Notes the include folders, and returns the names of files that the options may bring in.
std::vector<std::string> SourceFiles::readOptions(const std::vector<std::string>& options) {
    for (const Path& folder : includeFoldersIn(options)) {
        searchFolders_.push_back(folder_ / folder);
    }
    std::vector<std::string> names;
    for (const std::string& option : options) {
        // -include FILE, --pre-include=FILE, a further source or library, or -DNAME="FILE".
        names.push_back(option.substr(option.find('=') + 1));
        append(names, mentionedNames("#" + option));
    }
    return names;
}

void SourceFiles::add(const Path& file, std::vector<Path>& pending) {
    if (entries_.contains(file)) {
        return;
    }
    std::error_code ignored;
    const auto modified = fs::last_write_time(file, ignored);
    const std::string text = readFile(file, maxSourceBytes);
    entries_[file] = {contentHash(text), modified};
    ownHashes_ += hashesOfOwnHeadersIn(text);
    for (const std::vector<std::string>& names : {mentionedNames(text), fortranNames(text)}) {
        std::ranges::for_each(names, [&](const std::string& name) { findHeader(name, file.parent_path(), pending); });
    }
    if (languageOfFile(file) == Language::Triton) {
        std::vector<Path> folders = searchFolders_;
        append(folders, python::foldersOfEnvironment());
        for (const Path& module : python::importedFiles(file, text, folders)) {
            pending.push_back(fs::weakly_canonical(module));
            spellings_.insert(module.lexically_normal());
        }
    }
}

void SourceFiles::findHeader(const std::string& name, const Path& includerFolder, std::vector<Path>& pending) {
    const auto lookIn = [&](const Path& folder) {
        std::error_code ignored;
        if (fs::is_regular_file(folder / name, ignored)) {
            pending.push_back(fs::weakly_canonical(folder / name));
            spellings_.insert((folder / name).lexically_normal());
        }
    };
    lookIn(includerFolder);
    std::ranges::for_each(searchFolders_, lookIn);
    const std::size_t known = pending.size();
    for (const Path& folder : environmentFolders_) {
        lookIn(folder_ / folder);
    }
    if (pending.size() > known + 1 && !Path(name).is_absolute()) { // The variables' order decides which one is read.
        firstFound_.insert(pending[known]);
    }
}

std::vector<Path> SourceFiles::files() const {
    return listOf(entries_, [](const auto& entry) { return entry.first; });
}

void SourceFiles::checkUnchanged() const {
    for (const auto& [path, entry] : entries_) {
        std::error_code ignored;
        if (fs::last_write_time(path, ignored) != entry.modified &&
            contentHash(readFile(path, maxSourceBytes)) != entry.hash) {
            throw Error::failure("it changed during the sweep; run again to tune the new version", {path});
        }
    }
}

std::set<Path> pathsOf(const SourceFiles& sources, const Path& folder, const std::string& main) {
    std::set<Path> paths = sources.spellings();
    std::ranges::move(sources.files(), std::inserter(paths, paths.end()));
    if (!main.empty()) {
        paths.insert((folder / main).lexically_normal());
    }
    std::erase_if(paths, [](const Path& path) { return !is_regular_file(path); }); // It went up out of a link.
    return paths;
}

} // namespace tutti

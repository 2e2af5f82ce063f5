#include "device/source_files.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/text.h"
#include "core/text_start.h"

#include <algorithm>
#include <fmt/format.h>
#include <sstream>

namespace tutti {
namespace {

namespace fs = std::filesystem;

/// Headers that Tutti gives to kernels in every language, as text.
constexpr std::pair<std::string_view, std::string_view> ownHeaders[] = {{
                                                                            "<tutti/pipe.h>",
#include "pipe.text"
                                                                        },
                                                                        {
                                                                            "<tutti/workgroups.h>",
#include "workgroups.text"
                                                                        }};

/// Puts each in place of a line that includes it. `file` is quoted.
void expandOwnHeaders(std::string& source, const std::string& file) {
    if (source.find("<tutti/") == source.npos) {
        return;
    }
    std::istringstream lines(std::exchange(source, {}));
    int number = 0;
    for (std::string line; std::getline(lines, line); source += line + "\n") {
        std::string tight = line;
        std::erase_if(tight, [](unsigned char letter) { return std::isspace(letter) != 0; });
        ++number;
        for (const auto& [name, text] : ownHeaders) {
            if (tight.starts_with(std::string("#include").append(name))) {
                line = fmt::format("#line 1 \"{}\"\n{}#line {} {}\n{}", name, text, number, file,
                                   line.substr(line.find('>') + 1));
            }
        }
    }
}

constexpr std::array<std::string_view, 4> folderFlags{"-I", "-isystem", "-iquote", "--include-path="};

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

std::size_t startOfPathIn(std::string_view option) {
    const auto* flag = std::ranges::find_if(folderFlags, [&](std::string_view one) { return option.starts_with(one); });
    return flag != folderFlags.end() ? flag->size() : option.starts_with('-') ? option.find('=') + 1 : 0;
}

std::string readSource(const KernelSpec& spec) {
    std::string head = "// " + spec.sourceHash + "\n"; // Some drivers' caches overlook a changed header.
    for (const NamedValue& define : spec.defines) {
        head += "#define " + define.name + " " + toMacroBody(define.value) + "\n";
    }
    return head + sourceWithoutDefines(spec);
}

std::map<std::string, int> blankDefinitions(std::string& source, const std::vector<std::string>& names) {
    std::map<std::string, int> blanked;
    int depth = 0;
    int number = 0;
    for (std::size_t start = 0, end = 0; start < source.size(); start = end + 1) {
        end = std::min(source.find('\n', start), source.size());
        ++number;
        const std::size_t mark = source.find_first_not_of(" \t", start);
        if (mark >= end || source[mark] != '#') {
            continue;
        }
        const std::string line = source.substr(mark + 1, end - mark - 1);
        std::string directive;
        std::string name;
        std::istringstream(line) >> directive >> name;
        depth += directive.starts_with("if") ? 1 : directive.starts_with("endif") ? -1 : 0;
        if (depth == 0 && directive == "define" && std::ranges::count(names, name) > 0 &&
            !trimmed(line).ends_with('\\')) {
            // A comment that starts here may go on below.
            const std::size_t length = std::min(line.find("/*"), line.size()) + 1;
            source.replace(mark, length, length, ' ');
            blanked[name] = number;
        }
    }
    return blanked;
}

std::string sourceWithoutDefines(const KernelSpec& spec) {
    std::string text = readFile(spec.file, maxSourceBytes);
    text.erase(0, sizeOfByteOrderMark(text));
    std::vector<std::string> names;
    std::ranges::transform(spec.defines, std::back_inserter(names), &NamedValue::name);
    blankDefinitions(text, names);
    const std::string file = dumpJson(spec.file);
    expandOwnHeaders(text, file);
    return "#line 1 " + file + "\n" + text + "\n";
}

SourceFiles::SourceFiles(const Path& folder, const std::string& file, const std::vector<std::string>& options)
    : folder_(fs::weakly_canonical(fs::absolute(folder))) {
    std::vector<Path> pending(file.empty() ? 0 : 1, fs::weakly_canonical(folder_ / file));
    searchFolders_ = {(folder_ / file).parent_path(), folder_};
    for (const std::string& name : readOptions(options)) {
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
    hash_ = contentHash(all + ownHashes_);
}

/// Notes the include folders, and returns the names of files that the options may bring in.
std::vector<std::string> SourceFiles::readOptions(const std::vector<std::string>& options) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < options.size(); ++i) {
        for (const std::string_view flag : folderFlags) {
            if (options[i].starts_with(flag)) {
                const bool separate = options[i] == flag && i + 1 < options.size();
                searchFolders_.push_back(folder_ / (separate ? options[i + 1] : options[i].substr(flag.size())));
            }
        }
        // -include FILE, --pre-include=FILE, a further source or library, or -DNAME="FILE".
        names.push_back(options[i].substr(options[i].find('=') + 1));
        std::ranges::move(mentionedNames("#" + options[i]), std::back_inserter(names));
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
    for (const auto& [name, header] : ownHeaders) {
        ownHashes_ += text.find(name) != text.npos ? contentHash(header) : "";
    }
    for (const std::vector<std::string>& names : {mentionedNames(text), fortranNames(text)}) {
        std::ranges::for_each(names, [&](const std::string& name) { findHeader(name, file.parent_path(), pending); });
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
}

std::vector<Path> SourceFiles::files() const {
    std::vector<Path> paths;
    paths.reserve(entries_.size());
    for (const auto& entry : entries_) {
        paths.push_back(entry.first);
    }
    return paths;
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

} // namespace tutti

#include "device/source_text.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "core/text_start.h"
#include "device/include_folders.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <sstream>

namespace tutti {
namespace {

constexpr std::string_view pipeHeader =
#include "pipe.text"
    ;
constexpr std::string_view workgroupsHeader =
#include "workgroups.text"
    ;

/// Headers that Tutti gives to kernels in every language, as text.
constexpr std::pair<std::string_view, std::string_view> ownHeaders[] = {{"<tutti/pipe.h>", pipeHeader},
                                                                        {"<tutti/workgroups.h>", workgroupsHeader}};

bool isNameLetter(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
}

/// One line of source, with the lines that continue it.
struct SourceLine {
    std::string text;
    int number = 0;
    int nextNumber = 0;
    std::string directive; ///< Such as "define". It is empty for other lines.
    std::string operand;   ///< What follows the directive.
    bool startsInComment = false;

    /// The name that a #define or #undef is about. A macro with arguments has none.
    std::string macro() const {
        const auto end = std::ranges::find_if_not(operand, isNameLetter);
        return end != operand.end() && *end == '(' ? "" : std::string(operand.begin(), end);
    }

    /// Leaves its line breaks, and a comment that may go on below.
    void blank() {
        const std::size_t comment = text.rfind("/*");
        const bool open = comment != std::string::npos && text.find("*/", comment) == std::string::npos;
        text = std::string(nextNumber - number - 1, '\n') + (open ? "/*" : "");
    }
};

/// Whether a block comment is open at the end of the line.
bool endsInComment(std::string_view line, bool inComment) {
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const std::string_view pair = line.substr(i, 2);
        if (quote != 0) {
            if (line[i] == quote) {
                quote = '\0';
            }
            i += line[i] == '\\' ? 1 : 0;
        } else if (pair == (inComment ? "*/" : "/*")) {
            inComment = !inComment;
            ++i;
        } else if (!inComment && pair == "//") {
            break;
        } else if (!inComment && (line[i] == '"' || line[i] == '\'')) {
            quote = line[i];
        }
    }
    return inComment;
}

std::vector<SourceLine> linesOfSource(const std::string& source) {
    std::vector<SourceLine> lines;
    std::istringstream stream(source.substr(sizeOfByteOrderMark(source)));
    bool inComment = false;
    int number = 1;
    for (std::string text; std::getline(stream, text);) {
        SourceLine& line = lines.emplace_back(SourceLine{text, number++});
        while ((text.ends_with('\\') || text.ends_with("\\\r")) && std::getline(stream, text)) {
            line.text += '\n' + text;
            ++number;
        }
        line.nextNumber = number;
        line.startsInComment = inComment;
        if (const std::size_t mark = line.text.find_first_not_of(" \t");
            !inComment && mark != std::string::npos && line.text[mark] == '#') {
            const std::string rest = trimmed(line.text.substr(mark + 1));
            line.directive.assign(rest.begin(), std::ranges::find_if_not(rest, isNameLetter));
            line.operand = trimmed(rest.substr(line.directive.size()));
        }
        inComment = endsInComment(line.text, inComment);
    }
    return lines;
}

/// Whether the macro may be one by which NVIDIA's headers or the standard ones are configured.
bool configuresHeaders(std::string_view name) {
    return std::ranges::any_of(std::array{"_", "CU", "NV", "CCCL", "LIBCU", "THRUST", "NDEBUG", "QUALIFIERS", "assert"},
                               [&](const char* start) { return name.starts_with(start); });
}

/// Whether a library's header might mean something else below the line than above it.
bool mayAffectHeaders(const SourceLine& line) {
    static const Pattern onlyComments(R"((?s)^\s*+(/\*.*?(\*/|$)\s*+)*+(//.*)?$)");
    if (line.directive == "define" || line.directive == "undef") {
        return configuresHeaders(line.operand);
    }
    if (line.directive.starts_with("el") || (line.directive == "pragma" && line.operand.starts_with("once"))) {
        return false;
    }
    return !onlyComments.find((line.startsInComment ? "/*" : "") + line.text);
}

class SourcePreparer {
public:
    SourcePreparer(const KernelSpec& spec, const Path& folder)
        : folder_(folder), mainFolder_(Path(spec.file).parent_path()),
          searched_(includeFoldersIn(withOptionFilesRead(spec.options, folder))) {
        std::ranges::transform(spec.defines, std::inserter(parameters_, parameters_.end()), &NamedValue::name);
        append(searched_, includeFoldersOfEnvironment());
        // NVIDIA's headers define nobody's parameters, and reading them for each variant would be slow.
        std::erase_if(searched_, [&](const Path& searched) {
            std::error_code absent;
            return exists(folder_ / searched / "cuda_runtime_api.h", absent) ||
                   exists(folder_ / searched / "cuda/std/version", absent);
        });
    }

    PreparedSource prepare(const Path& file) && {
        const Rewritten& main = rewrite(file, true);
        return {main.text, main.changed, std::move(overridden_)};
    }

    /// See openingIncludes(). Returns whether the file ended before anything else began.
    bool addOpeningIncludes(const Path& file, std::vector<std::string>& found) {
        if (!files_.try_emplace(weakly_canonical(folder_ / file)).second) {
            return true;
        }
        const std::vector<SourceLine> lines = linesOfSource(readFile(folder_ / file, maxSourceBytes));
        int depth = 0;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const SourceLine& line = lines[i];
            const bool isGuard = line.directive == "ifndef" && depth == 0 && i + 1 < lines.size() &&
                                 lines[i + 1].directive == "define" && lines[i + 1].operand == line.operand;
            if (isGuard && !parameters_.contains(line.operand)) {
                ++i;
            } else if (line.directive.starts_with("if") || line.directive == "endif") {
                depth = std::max(depth + (line.directive == "endif" ? -1 : 1), 0);
            } else if (line.directive != "include") {
                if (mayAffectHeaders(line)) {
                    return false;
                }
            } else if (const std::optional<Path> header = findIncluded(line.operand, file); header && depth == 0) {
                if (!addOpeningIncludes(*header, found)) {
                    return false;
                }
            } else if (depth == 0 && line.operand.starts_with('<') && !line.operand.starts_with("<tutti/")) {
                addOnce(found, line.operand.substr(0, line.operand.find('>') + 1));
            } else {
                return false;
            }
        }
        return true;
    }

private:
    struct Rewritten {
        std::string text;
        bool changed = false;
        bool finished = false;
    };

    bool testsParameter(std::string condition) const {
        condition.resize(std::min({condition.find("//"), condition.find("/*"), condition.size()}));
        std::ranges::replace_if(condition, std::not_fn(isNameLetter), ' ');
        return std::ranges::any_of(wordsOf(condition), [this](const auto& word) { return parameters_.contains(word); });
    }

    /// Returns whether it blanked any.
    bool blankDefinitions(std::vector<SourceLine>& lines, const Path& file) {
        std::vector<bool> tested; // For each open #if, whether it tests a parameter.
        std::map<std::string, SourceLine*> undefined;
        const std::size_t before = overridden_.size();
        for (SourceLine& line : lines) {
            if (line.directive.starts_with("if")) {
                tested.push_back(testsParameter(line.operand));
            } else if (line.directive.starts_with("elif") && !tested.empty()) {
                tested.back() = tested.back() || testsParameter(line.operand);
            } else if (line.directive == "endif" && !tested.empty()) {
                tested.pop_back();
            } else if (line.directive == "undef" && parameters_.contains(line.macro())) {
                undefined[line.macro()] = &line;
            } else if (line.directive == "define" && parameters_.contains(line.macro())) {
                const auto undefinition = undefined.extract(line.macro());
                if (contains(tested, true)) {
                    continue;
                }
                overridden_.emplace_back(line.macro(), Location{(folder_ / file).lexically_normal(), line.number});
                line.blank();
                if (undefinition) {
                    undefinition.mapped()->blank();
                }
            }
        }
        return overridden_.size() > before;
    }

    std::optional<Path> findIncluded(const std::string& operand, const Path& includer) const {
        const bool quoted = operand.starts_with('"');
        const std::size_t end = operand.find(quoted ? '"' : '>', 1);
        if (end == std::string::npos || (!quoted && !operand.starts_with('<'))) {
            return std::nullopt;
        }
        std::vector<Path> folders = searched_;
        if (quoted) {
            folders.insert(folders.begin(), {includer.parent_path(), mainFolder_});
        }
        for (const Path& searched : folders) {
            const Path candidate = (searched / operand.substr(1, end - 1)).lexically_normal();
            if (std::error_code absent; is_regular_file(folder_ / candidate, absent)) {
                return candidate;
            }
        }
        return std::nullopt;
    }

    /// Puts a header's text in place of the line if that is needed, and returns whether it did.
    bool expandInclude(SourceLine& line, const Path& file, bool inMainFile) {
        const std::string resume = fmt::format("#line {} {}\n", line.nextNumber - 1, dumpJson(file.string()));
        const std::size_t end = line.operand.find_first_of("\">", 1);
        const std::string rest = end == std::string::npos ? "" : line.operand.substr(end + 1);
        for (const auto& [name, text] : ownHeaders) {
            if (replaced(line.operand, " ", "").starts_with(name)) {
                line.text = fmt::format("#line 1 \"{}\"\n{}{}{}", name, text, resume, rest);
                return true;
            }
        }
        const std::optional<Path> header = parameters_.empty() ? std::nullopt : findIncluded(line.operand, file);
        if (!header) {
            return false;
        }
        const Rewritten& included = rewrite(*header, false);
        if (included.changed) {
            line.text = included.text + resume + rest;
        } else if (!inMainFile && !included.finished) { // It includes its own includer, whose guard makes that empty.
            line.blank();
        } else if (!inMainFile) { // If this text is copied into the main file, its headers are looked for from there.
            const Path path =
                header->is_absolute() ? *header : proximate(folder_ / *header, folder_ / mainFolder_ / ".");
            line.text = fmt::format("#include \"{}\"{}", path.string(), rest);
        }
        return included.changed;
    }

    const Rewritten& rewrite(const Path& file, bool isMain) {
        const Path identity = weakly_canonical(folder_ / file);
        const auto [entry, isNew] = files_.try_emplace(identity);
        if (!isNew) {
            return entry->second;
        }
        std::vector<SourceLine> lines = linesOfSource(readFile((folder_ / file).lexically_normal(), maxSourceBytes));
        const std::string name = dumpJson(file.string());
        Rewritten own{"#line 1 " + name + "\n", blankDefinitions(lines, file), true};
        bool expanded = false;
        bool once = false;
        for (SourceLine& line : lines) {
            if (line.directive == "include") {
                expanded = expandInclude(line, file, isMain) || expanded;
            } else if (!isMain && line.directive == "pragma" && line.operand.starts_with("once")) {
                line.blank();
                once = true;
            }
            own.text += line.text + '\n';
            // The compiler may have skipped the #line that follows a header's text.
            if (expanded && (line.directive.starts_with("el") || line.directive == "endif") &&
                !endsInComment(line.text, false)) {
                own.text += fmt::format("#line {} {}\n", line.nextNumber, name);
            }
            if (own.text.size() > 2 * maxSourceBytes) {
                throw Error::badInput("with its headers copied in, it is too large; put each #define of a parameter "
                                      "inside #ifndef",
                                      {folder_ / file});
            }
        }
        own.changed = own.changed || expanded;
        own.text += '\n';
        if (once) {
            own.text = fmt::format("#ifndef TUTTI_ONCE_{0}\n#define TUTTI_ONCE_{0}\n{1}#endif\n",
                                   contentHash(file.string()), own.text);
        }
        return entry->second = std::move(own);
    }

    Path folder_;
    Path mainFolder_;
    std::vector<Path> searched_;
    std::set<std::string> parameters_;
    std::map<Path, Rewritten> files_;
    std::vector<std::pair<std::string, Location>> overridden_;
};

} // namespace

PreparedSource prepareSource(const KernelSpec& spec, const Path& folder) {
    return SourcePreparer(spec, folder).prepare(spec.file);
}

std::string readSource(const KernelSpec& spec) {
    std::string head = "// " + spec.sourceHash + "\n"; // Some drivers' caches overlook a changed header.
    for (const NamedValue& define : spec.defines) {    // A header that an option forces in may have defined it.
        head += fmt::format("#undef {0}\n#define {0} {1}\n", define.name, toMacroBody(define.value));
    }
    return head + prepareSource(spec).text;
}

std::vector<std::string> openingIncludes(const KernelSpec& spec) {
    std::vector<std::string> found;
    if (std::ranges::none_of(spec.defines, configuresHeaders, &NamedValue::name)) {
        SourcePreparer(spec, ".").addOpeningIncludes(spec.file, found);
    }
    return found;
}

std::string hashesOfOwnHeadersIn(std::string_view text) {
    std::string hashes;
    for (const auto& [name, header] : ownHeaders) {
        if (text.find(name) != text.npos) {
            hashes += contentHash(header);
        }
    }
    return hashes;
}

} // namespace tutti

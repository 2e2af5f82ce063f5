#include "tune/init/sources.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/source_text.h"

#include <fmt/format.h>
#include <ranges>

namespace tutti::evidence {
namespace {

namespace fs = std::filesystem;

bool isHeaderFile(const Path& file) {
    return isAnyOf(file.extension().string(), {".h", ".hpp", ".cuh", ".inl", ".inc"});
}

bool isInFamilyOfC(const Path& file) {
    const std::optional<Language> language = languageOfFile(file);
    return language ? !isWrittenInPython(*language) : isHeaderFile(file);
}

/// HIP is often kept in .cpp files, and CUDA in headers.
Language languageOfSource(const Path& file) {
    const std::optional<Language> byEnding = languageOfFile(file);
    if (byEnding ? *byEnding != Language::Cpp : !isHeaderFile(file)) {
        return byEnding ? *byEnding
                        : throw Error::badInput("its ending must tell its language: .cu, .hip, .cl, .c, .cpp or .py",
                                                {file});
    }
    const std::string text = readFile(file, maxSourceBytes);
    for (Lexer lexer(text, 0); !lexer.atEnd();) {
        if (contains(lexer.nextLine(1000), "__global__", &Token::text)) {
            return text.find("hip/hip_") != std::string::npos ? Language::Hip : Language::Cuda;
        }
    }
    return Language::Cpp;
}

/// The sources in the file's folder and in the two above it, the nearest first, with their texts.
class Neighbours {
public:
    Neighbours(const Path& file, const std::vector<Path>& built) {
        Path folder = weakly_canonical(absolute(file)).parent_path();
        for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
            addFolder(folder);
            addFolder(folder / "src");
        }
        for (const Path& other : built) {
            add(other);
        }
    }

    /// The files that include it, then those that include them, and so on.
    std::vector<Path> includersOf(const Path& file) const {
        constexpr std::size_t most = 12;
        std::vector<Path> found{weakly_canonical(absolute(file))};
        for (std::size_t i = 0; i < found.size(); ++i) {
            const std::string name = found[i].filename();
            for (const auto& [path, text] : files_) {
                const auto names = [&, &text = text](const char* open, const char* close) {
                    return text.find(open + name + close) != std::string::npos;
                };
                if (found.size() < most &&
                    (names("\"", "\"") || names("/", "\"") || names("<", ">") || names("/", ">"))) {
                    addOnce(found, path);
                }
            }
        }
        found.erase(found.begin());
        return found;
    }

    /// The files that seem to have a main() and a call of one of the functions.
    std::vector<Path> programsCalling(const std::set<std::string>& functions) const {
        std::vector<Path> found;
        for (const auto& [path, text] : files_) {
            const auto calls = [&text = text](const std::string& name) {
                return text.find(name + "(") != std::string::npos || text.find(name + " (") != std::string::npos;
            };
            if (found.size() < 4 && calls("main") && std::ranges::any_of(functions, calls)) {
                found.push_back(path);
            }
        }
        return found;
    }

private:
    void addFolder(const Path& folder) {
        std::vector<Path> paths;
        std::error_code problem;
        for (fs::directory_iterator entry(folder, problem), end; entry != end && paths.size() < 10'000;
             entry.increment(problem)) {
            paths.push_back(entry->path());
        }
        std::ranges::sort(paths);
        for (const Path& path : paths) {
            add(path);
        }
    }

    void add(const Path& path) try {
        constexpr std::size_t mostFiles = 600;
        std::error_code problem;
        if (isInFamilyOfC(path) && files_.size() < mostFiles && is_regular_file(path, problem) &&
            file_size(path, problem) <= mebibyte / 2 && seen_.insert(path).second) {
            files_.emplace_back(path, readRawFile(path, mebibyte));
        }
    } catch (const Error&) {
        return; // A neighbour that cannot be read is no evidence.
    }

    std::set<Path> seen_;
    std::vector<std::pair<Path, std::string>> files_;
};

BuildSettings settingsFor(const ProposalRequest& request, const std::optional<CompileCommands>& commands,
                          std::vector<Path> compiled) {
    BuildSettings settings;
    if (commands) {
        compiled.insert(compiled.begin(), request.source);
        const auto known =
            std::ranges::find_if(compiled, [&](const Path& file) { return commands->settingsOf(file).has_value(); });
        if (known == compiled.end()) {
            throw Error::badInput(
                fmt::format("it has no entry for {}, or for a file that includes it", request.source.string()),
                {commands->path()});
        }
        settings = commands->settingsOf(*known).value();
    }
    for (const Path& folder : std::views::reverse(request.includeFolders)) {
        if (std::error_code absent; !is_directory(folder, absent)) {
            throw Error::badInput("there is no such folder of headers", {folder});
        }
        std::erase(settings.includeFolders, weakly_canonical(absolute(folder)));
        settings.includeFolders.insert(settings.includeFolders.begin(), weakly_canonical(absolute(folder)));
    }
    for (const std::string& text : request.defines) {
        const std::vector<Token> words = Lexer(text.substr(0, text.find_first_of("=(")), 0).nextLine(2);
        if (words.size() != 1 || !words[0].isWord()) {
            throw Error::badInput(fmt::format("'{}' must be NAME or NAME=VALUE, to define a macro", text));
        }
        settings.define(text);
    }
    return settings;
}

} // namespace

void Sources::read(const std::vector<Path>& files) {
    std::vector<Path> all = settings.forcedIncludes;
    append(all, files);
    std::vector<Path> folders = settings.includeFolders;
    if (files.front() != file) { // The file that includes it may count on an -I that the kernel does not need.
        folders.push_back(absolute(file).parent_path());
    }
    auto made = std::make_unique<SourceProgram>(all, language, folders, settings.defines);
    if (const int found = made->numberOf(file); found >= 0) {
        program = std::move(made);
        own_ = program->filesUnder(found);
        for (const Path& forced : settings.forcedIncludes) {
            own_.merge(program->filesUnder(program->numberOf(forced)));
        }
        number = found;
    }
}

Sources::Sources(const ProposalRequest& request) : file(request.source), language(languageOfSource(file)) {
    std::optional<CompileCommands> commands;
    if (!request.compileCommands.empty()) {
        commands.emplace(request.compileCommands);
    }
    const Neighbours neighbours(file, commands ? commands->files() : std::vector<Path>());
    std::vector<Path> includers = neighbours.includersOf(file);
    settings = settingsFor(request, commands, includers);
    read({file});
    if (program->main() != nullptr || language == Language::OpenCl) {
        return;
    }
    // A neighbour is only evidence, so one that cannot be read is passed over.
    const auto tryToRead = [&](const std::vector<Path>& files) {
        try {
            read(files);
        } catch (const Error&) {
            return false;
        }
        return program->numberOf(files.back()) >= 0;
    };
    std::ranges::stable_partition(includers, [](const Path& path) { return !isHeaderFile(path); });
    includers.resize(std::min<std::size_t>(includers.size(), 4));
    const auto includer = std::ranges::find_if(includers, [&](const Path& path) { return tryToRead({path}); });
    const Path top = includer == includers.end() ? file : *includer;
    std::set<std::string> functions;
    for (const Routine& routine : program->declarations().routines) {
        if (holds(routine) && functions.size() < 100 && routine.attributes.kernel == usesGrid(language)) {
            functions.insert(routine.name);
            for (const Routine* caller : program->callersOf(routine)) {
                functions.insert(caller->name);
            }
        }
    }
    for (const Path& caller :
         program->main() == nullptr ? neighbours.programsCalling(functions) : std::vector<Path>()) {
        const auto isRedefined = [&](const Routine& routine) {
            return program->fileOf(routine) == program->numberOf(caller) && functions.contains(routine.name);
        };
        if (tryToRead({top, caller}) && program->main() != nullptr &&
            std::ranges::none_of(program->declarations().routines, isRedefined)) {
            return;
        }
        read({top});
    }
}

std::string Sources::placeOf(const Declared& declared) const {
    const Token& first = program->text().tokens[declared.first];
    return fmt::format("{}:{}", program->text().files[first.file].path.filename().string(), first.line);
}

/// The macros and declarations that the file uses, and that come before it in the file that includes it.
std::string Sources::borrowed() const {
    const Preprocessor& text = program->text();
    const Declarations& all = program->declarations();
    const auto isOwn = [&](const Token& token) { return own_.contains(token.file); };
    const std::size_t start = std::ranges::find(text.tokens, number, &Token::file) - text.tokens.begin();
    std::set<std::string> macros;
    for (const int own : own_) {
        macros.insert(text.files[own].macrosUsed.begin(), text.files[own].macrosUsed.end());
    }
    std::string lines;
    for (const std::string& name : macros) {
        const auto macro = text.macros.find(name);
        if (macro != text.macros.end() && macro->second.file >= 0 && !own_.contains(macro->second.file) &&
            macro->second.file < number) {
            lines += fmt::format("#ifndef {}\n#define {}\n#endif\n", name, macro->second.definition);
        }
    }
    std::map<std::size_t, std::size_t> needed;
    std::set<std::string> seen;
    std::vector<Token> pending = thoseWhere(text.tokens, isOwn);
    const auto take = [&](const auto& byName, const std::string& name) {
        const auto [first, end] = byName.equal_range(name);
        if (std::any_of(first, end, [&](const auto& entry) { return holds(*entry.second); })) {
            return;
        }
        for (auto entry = first; entry != end; ++entry) {
            const Declared& declared = *entry->second;
            if (declared.first < start && declared.scope.empty() &&
                needed.emplace(declared.first, declared.end).second) {
                pending.insert(pending.end(), text.tokens.begin() + declared.first, text.tokens.begin() + declared.end);
            }
        }
    };
    while (!pending.empty()) {
        const Token token = std::move(pending.back());
        pending.pop_back();
        if (token.isWord() && seen.insert(token.text).second) {
            take(all.globalsByName, token.text);
            take(all.recordsByName, token.text);
            take(all.routinesByName, token.text);
        }
    }
    std::string declarations;
    for (const auto& [first, end] : needed) {
        declarations += spelled(std::span(text.tokens).subspan(first, end - first)) + "\n";
    }
    return declarations + lines; // Their macros are expanded already.
}

std::string Sources::wrapper(const Path& folder) const {
    const Preprocessor& text = program->text();
    std::vector<std::string> lines{fmt::format("// What {} takes from {}, which includes it.", file.filename().string(),
                                               text.files[settings.forcedIncludes.size()].path.filename().string())};
    for (const AbsentHeader& header : text.absentHeaders) {
        if (header.file < number && !own_.contains(header.file) && !header.quoted) {
            addOnce(lines, fmt::format("#include <{}>", header.name));
        }
    }
    return fmt::format("{}\n{}#include \"{}\"\n", join(lines, "\n"), borrowed(), pathFrom(folder, file));
}

std::string pathFrom(const Path& folder, const Path& file) {
    const Path whole = absolute(file);
    if (std::error_code absent; is_directory(whole, absent)) {
        return proximate(whole, absolute(folder / "x").parent_path());
    }
    return (proximate(whole.parent_path(), absolute(folder / "x").parent_path()) / whole.filename()).lexically_normal();
}

std::optional<Path> folderWithHeader(const std::string& header, const Path& source) {
    constexpr int mostEntries = 20'000;
    int entries = 0;
    Path above = weakly_canonical(absolute(source)).parent_path();
    for (int level = 0; level < 4 && above != above.root_path(); ++level, above = above.parent_path()) {
        std::error_code problem;
        std::error_code absent;
        if (exists(above / header, absent)) {
            return above;
        }
        for (fs::recursive_directory_iterator entry(above, fs::directory_options::skip_permission_denied, problem), end;
             entry != end && ++entries < mostEntries; entry.increment(problem)) {
            if (entry.depth() > 0 || entry->path().filename().string().starts_with('.')) {
                entry.disable_recursion_pending();
            }
            if (entry->is_directory(absent) && exists(entry->path() / header, absent)) {
                return entry->path();
            }
        }
    }
    return std::nullopt;
}

} // namespace tutti::evidence

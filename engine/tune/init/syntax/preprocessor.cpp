#include "tune/init/syntax/preprocessor.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/source_text.h"
#include "tune/init/syntax/parser.h"

#include <array>
#include <fmt/format.h>
#include <utility>

namespace tutti::evidence {
namespace {

constexpr std::size_t mostFilesRead = 200;
constexpr std::size_t mostTokensRead = 2'000'000;
constexpr int deepestNesting = 64;

std::vector<std::string> predefinedFor(Language language) {
    std::vector<std::string> macros{"__linux__", "__GNUC__=12", "__x86_64__", "__LINE__=1", "__FILE__=\"\""};
    if (language != Language::C && language != Language::OpenCl) {
        macros.emplace_back("__cplusplus=201703L");
    }
    if (language == Language::Cuda) {
        append(macros,
               {"__CUDACC__", "__NVCC__", "__CUDA_ARCH__=900", "__CUDA_ARCH_LIST__=900", "__CUDACC_VER_MAJOR__=12",
                "__CUDACC_VER_MINOR__=8", "CUDART_VERSION=12080", "CUDA_VERSION=12080"});
        append(macros, {"__CUDA_RUNTIME_H__", "__DRIVER_TYPES_H__"}); // nvcc includes those headers by itself.
    } else if (language == Language::Hip) {
        append(macros,
               {"__HIPCC__", "__HIP__", "__HIP_PLATFORM_AMD__", "__HIP_DEVICE_COMPILE__",
                "HIP_KERNEL_NAME(...)=__VA_ARGS__", "HIP_DYNAMIC_SHARED(type, name)=extern __shared__ type name[];"});
    } else if (language == Language::OpenCl) {
        append(macros, {"__OPENCL_VERSION__=120", "__OPENCL_C_VERSION__=120", "cl_khr_fp64", "kernel=__kernel",
                        "global=__global", "local=__local", "constant=__constant", "private=__private"});
    } else {
        macros.emplace_back("_OPENMP=201511");
    }
    return macros;
}

/// The interpreter knows more of these libraries than it could learn from their thousands of headers.
bool isLibraryFolder(const Path& folder) {
    return std::ranges::any_of(std::array{"stdio.h", "cuda_runtime_api.h", "hip/hip_runtime_api.h", "ATen/ATen.h",
                                          "torch/all.h", "Python.h", "cub/cub.cuh", "cutlass/cutlass.h"},
                               [&](const char* header) {
                                   std::error_code absent;
                                   return exists(folder / header, absent);
                               });
}

/// Formatters that do not know CUDA write `<<<` as `<< <` or as `< < <`, which nvcc accepts.
void joinLaunchBrackets(std::vector<Token>& tokens) {
    std::string signs;
    for (std::size_t count = 1; count <= 3 && count < tokens.size() && signs.size() < 3; ++count) {
        const std::size_t first = tokens.size() - count;
        if (!isAnyOf(tokens[first].text, {"<", "<<"}) || tokens[first - 1].text == "operator") {
            return;
        }
        signs += tokens[first].text;
        if (signs == "<<<") {
            tokens.resize(first + 1);
            tokens.back().text = signs;
        }
    }
}

} // namespace

Preprocessor::Preprocessor(Language language, std::vector<Path> includeFolders, const std::vector<std::string>& defines)
    : includeFolders_(std::move(includeFolders)) {
    std::vector<std::string> all = predefinedFor(language);
    append(all, defines);
    for (std::string text : all) {
        if (const std::size_t equals = text.find('='); equals != std::string::npos) {
            text[equals] = ' ';
        } else {
            text += " 1";
        }
        define(Lexer(text, 0).nextLine(mostTokensRead), -1);
    }
}

void Preprocessor::read(const Path& file) {
    nesting_ = 0;
    include(file, 0);
}

void Preprocessor::refuse(const Token& place, const std::string& cause) const {
    throw Error::badInput(cause, {files.at(place.file).path, place.line});
}

void Preprocessor::count(std::size_t more, const Token& place) {
    tokensRead_ += more;
    if (tokensRead_ > mostTokensRead) {
        refuse(place, fmt::format("a source and its headers may hold at most {}; put the kernel in a file of its own",
                                  counted(mostTokensRead, "token")));
    }
}

/// Each file is read once, as if it had a guard.
int Preprocessor::include(const Path& file, int depth) {
    const Path whole = weakly_canonical(absolute(file));
    if (const ReadFile* seen = findBy(files, &ReadFile::path, whole)) {
        return static_cast<int>(seen - files.data());
    }
    if (depth > 0 && (files.size() >= mostFilesRead || depth > deepestNesting)) {
        return -1;
    }
    const std::string text = readFile(file, maxSourceBytes);
    const int number = static_cast<int>(files.size());
    files.push_back({whole});
    std::vector<Branch> branches;
    Line code;
    for (Lexer lexer(text, number); !lexer.atEnd();) {
        Line line = lexer.nextLine(mostTokensRead);
        if (line.empty()) {
            continue;
        }
        count(line.size(), line[0]);
        const bool active = branches.empty() || branches.back().active;
        if (line[0].text != "#") {
            if (active) {
                append(code, std::move(line));
            }
        } else if (line.size() > 1) {
            const std::string& name = line[1].text;
            if (name.starts_with("if") || name.starts_with("el") || name == "endif") {
                branch(line, branches);
            } else if (active) {
                if (name != "pragma") { // A #pragma may stand among a macro's arguments.
                    emit(code);
                }
                obey(line, depth);
            }
        }
    }
    emit(code);
    return number;
}

void Preprocessor::branch(const Line& line, std::vector<Branch>& branches) {
    const std::string& name = line[1].text;
    if (name.starts_with("if")) {
        const bool reached = branches.empty() || branches.back().active;
        const bool active = reached && holds(line);
        branches.push_back({active, active || !reached});
        if (std::ssize(branches) > deepestNesting) {
            refuse(line[0], fmt::format("brackets and #if may each nest at most {} deep", deepestNesting));
        }
    } else if (branches.empty()) {
        return;
    } else if (name == "endif") {
        branches.pop_back();
    } else {
        Branch& last = branches.back();
        last.active = !last.taken && (name == "else" || holds(line));
        last.taken = last.taken || last.active;
    }
}

bool Preprocessor::holds(const Line& line) {
    const auto isDefined = [&](const std::string& name, bool negated) {
        files[line[0].file].macrosUsed.insert(name);
        const auto found = macros.find(name);
        if (negated) {
            asked_.insert(name);
        }
        if (negated && found != macros.end() && found->second.file < 0) {
            found->second.guarded = true;
        }
        return found != macros.end();
    };
    if (line[1].text.ends_with("def")) {
        const bool negated = line[1].text.ends_with("ndef");
        return line.size() > 2 && isDefined(line[2].text, negated) != negated;
    }
    Line test;
    std::set<std::string> switches;
    for (std::size_t i = 2; i < line.size(); ++i) {
        test.push_back(line[i]);
        const bool bracketed = i + 1 < line.size() && line[i + 1].text == "(";
        if (const std::size_t operand = i + (bracketed ? 2 : 1); line[i].text == "defined" && operand < line.size()) {
            test.back().text = std::to_string(static_cast<int>(isDefined(line[operand].text, line[i - 1].text == "!")));
            switches.insert(line[operand].text);
            i = operand + (bracketed ? 1 : 0);
        }
    }
    test = expand(std::move(test), 0);
    for (std::size_t i = 0; i < test.size(); ++i) {
        const bool called = i + 1 < test.size() && test[i + 1].text == "(";
        const std::string& name = test[i].isWord() ? test[i].text : test[i].macro;
        if (!name.empty() && !called && !switches.contains(name)) {
            mentions.push_back({name, line[0].file, line[0].line});
        }
    }
    return constantOf(test, true).value_or(0) != 0;
}

void Preprocessor::obey(const Line& line, int depth) {
    const std::string& name = line[1].text;
    if (line.size() < 3) {
        return;
    }
    if (name == "define") {
        define(std::span(line).subspan(2), line[0].file);
    } else if (name == "undef") {
        macros.erase(line[2].text);
    } else if (name == "include") {
        includeHeader(line, depth);
    } else if (name == "pragma" && isAnyOf(line[2].text, {"unroll", "omp", "GCC", "clang"})) {
        const Line words = expand({line.begin() + 3, line.end()}, 0);
        for (const Token& word : words) {
            hasReduction = hasReduction || word.text == "reduction";
            mentions.push_back({word.macro.empty() ? word.text : word.macro, line[0].file, line[0].line, true});
        }
    }
}

void Preprocessor::includeHeader(const Line& line, int depth) {
    const std::string operand = spelled(std::span(line).subspan(2));
    const bool quoted = operand.starts_with('"');
    if (operand.size() < 3 || (!quoted && !operand.starts_with('<'))) {
        return;
    }
    const std::string name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
    const int includer = line[0].file;
    std::vector<Path> folders = includeFolders_;
    if (quoted) {
        folders.insert(folders.begin(), files[includer].path.parent_path());
    }
    for (const Path& folder : folders) {
        if (std::error_code absent; is_regular_file(folder / name, absent) && !isLibraryFolder(folder)) {
            if (const int included = include(folder / name, depth + 1); included >= 0) {
                files[includer].included.insert(included);
            }
            return;
        }
    }
    absentHeaders.push_back({name, quoted, includer, tokens.size()});
}

void Preprocessor::define(std::span<const Token> words, int file) {
    if (words.empty()) {
        return;
    }
    const std::string& name = words[0].text;
    Macro macro{.definition = spelled(words), .file = file, .guarded = asked_.contains(name)};
    std::size_t next = 1;
    if (words.size() > 1 && words[1].text == "(" && !words[1].spaced) {
        macro.parameters.emplace();
        for (next = 2; next < words.size() && words[next].text != ")"; ++next) {
            macro.variadic = words[next].text == "...";
            if (words[next].isWord()) {
                macro.parameters->push_back(words[next].text);
            } else if (macro.variadic && !words[next - 1].isWord()) {
                macro.parameters->emplace_back("__VA_ARGS__");
            }
        }
        next = std::min(next + 1, words.size());
    }
    macro.body.assign(words.begin() + next, words.end());
    if (!macro.parameters && !macro.body.empty() && !name.starts_with("__") &&
        (macro.body.size() == 1 || (macro.body.front().text == "(" && macro.body.back().text == ")"))) {
        if (const auto number = constantOf(macro.body, false); number && *number >= 0) {
            macro.number = number;
        }
    }
    macros[name] = std::move(macro);
}

void Preprocessor::emit(Line& code) {
    for (Token& token : expand(std::exchange(code, {}), 0)) {
        nesting_ = std::max(nesting_ + nestingOfToken(token.text), 0);
        if (nesting_ > deepestNesting) {
            refuse(token, fmt::format("brackets and #if may each nest at most {} deep", deepestNesting));
        }
        tokens.push_back(std::move(token));
        joinLaunchBrackets(tokens);
    }
}

} // namespace tutti::evidence

#include "device/cuda/compiler_options.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/include_folders.h"

#include <fmt/format.h>
#include <span>

namespace tutti::cuda {

struct CompilerOptions::Known {
    enum Use { Both, Nvcc, Nvrtc, Linker, Neither, Targets };
    /// A Joined one may also follow the short name with nothing between, as in -DN=1.
    enum Operand { None, Value, Joined };

    std::string_view name;
    std::string_view shortName;
    Use use;
    Operand operand = None;

    static std::span<const Known> all();
};

std::span<const CompilerOptions::Known> CompilerOptions::Known::all() {
    static constexpr Known table[] = {
        {"gpu-architecture", "arch", Targets, Value},
        {"gpu-code", "code", Targets, Value},
        {"generate-code", "gencode", Targets, Value},

        {"define-macro", "D", Both, Joined},
        {"undefine-macro", "U", Both, Joined},
        {"include-path", "I", Both, Joined},
        {"system-include", "isystem", Both, Joined},
        {"pre-include", "include", Both, Value},
        {"std", "std", Both, Value},
        {"ptxas-options", "Xptxas", Both, Value},
        {"maxrregcount", "maxrregcount", Both, Value},
        {"ftz", "ftz", Both, Value},
        {"prec-div", "prec-div", Both, Value},
        {"prec-sqrt", "prec-sqrt", Both, Value},
        {"fmad", "fmad", Both, Value},
        {"dopt", "dopt", Both, Value},
        {"Ofast-compile", "Ofc", Both, Value},
        {"optimization-info", "opt-info", Both, Value},
        {"diag-error", "diag-error", Both, Value},
        {"diag-suppress", "diag-suppress", Both, Value},
        {"diag-warn", "diag-warn", Both, Value},
        {"brief-diagnostics", "brief-diag", Both, Value},
        {"jump-table-density", "jtd", Both, Value},
        {"device-stack-protector", "device-stack-protector", Both, Value},
        {"frandom-seed", "frandom-seed", Both, Value},
        {"generate-line-info", "lineinfo", Both},

        {"compiler-options", "Xcompiler", Nvcc, Value},
        {"Xcudafe", "Xcudafe", Nvcc, Value},
        {"Xfatbin", "Xfatbin", Nvcc, Value},
        {"compiler-bindir", "ccbin", Nvcc, Value},
        {"optimize", "O", Nvcc, Joined},
        {"debug", "g", Nvcc},
        {"profile", "pg", Nvcc},
        {"machine", "m", Nvcc, Value},
        {"m64", "m64", Nvcc},
        {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Nvcc},
        {"extended-lambda", "extended-lambda", Nvcc},
        {"expt-extended-lambda", "expt-extended-lambda", Nvcc},
        {"allow-unsupported-compiler", "allow-unsupported-compiler", Nvcc},
        {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nvcc},
        {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nvcc},
        {"forward-unknown-opts", "forward-unknown-opts", Nvcc},
        {"default-stream", "default-stream", Nvcc, Value},
        {"no-exceptions", "noeh", Nvcc},
        {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Nvcc, Value},
        {"ftemplate-depth", "ftemplate-depth", Nvcc, Value},
        {"static-global-template-stub", "static-global-template-stub", Nvcc, Value},
        {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Nvcc, Value},
        {"source-in-ptx", "src-in-ptx", Nvcc},
        {"Werror", "Werror", Nvcc, Value},
        {"Wreorder", "Wreorder", Nvcc},
        {"Wdefault-stream-launch", "Wdefault-stream-launch", Nvcc},
        {"Wmissing-launch-bounds", "Wmissing-launch-bounds", Nvcc},
        {"Wext-lambda-captures-this", "Wext-lambda-captures-this", Nvcc},
        {"Wno-deprecated-declarations", "Wno-deprecated-declarations", Nvcc},
        {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nvcc},

        {"device-as-default-execution-space", "default-device", Nvrtc},
        {"device-int128", "device-int128", Nvrtc},
        {"device-float128", "device-float128", Nvrtc},
        {"builtin-move-forward", "builtin-move-forward", Nvrtc, Value},
        {"builtin-initializer-list", "builtin-initializer-list", Nvrtc, Value},
        {"modify-stack-limit", "modify-stack-limit", Nvrtc, Value},
        {"no-source-include", "no-source-include", Nvrtc},
        {"minimal", "minimal", Nvrtc},

        {"library", "l", Linker, Joined},
        {"library-path", "L", Linker, Joined},
        {"linker-options", "Xlinker", Linker, Value},
        {"nvlink-options", "Xnvlink", Linker, Value},
        {"cudart", "cudart", Linker, Value},
        {"cudadevrt", "cudadevrt", Linker, Value},
        {"relocatable-device-code", "rdc", Linker, Value},
        {"device-c", "dc", Linker},

        {"output-file", "o", Neither, Value},
        {"output-directory", "odir", Neither, Value},
        {"x", "x", Neither, Value},
        {"compile", "c", Neither},
        {"cubin", "cubin", Neither},
        {"fatbin", "fatbin", Neither},
        {"ptx", "ptx", Neither},
        {"device-w", "dw", Neither},
        {"shared", "shared", Neither},
        {"link", "link", Neither},
        {"lib", "lib", Neither},
        {"dlink-time-opt", "dlto", Neither},
        {"lto", "lto", Neither},
        {"gen-opt-lto", "gen-opt-lto", Neither},
        {"generate-dependencies-with-compile", "MD", Neither},
        {"generate-nonsystem-dependencies-with-compile", "MMD", Neither},
        {"generate-dependency-targets", "MP", Neither},
        {"dependency-output", "MF", Neither, Value},
        {"dependency-target-name", "MT", Neither, Value},
        {"keep", "keep", Neither},
        {"keep-dir", "keep-dir", Neither, Value},
        {"save-temps", "save-temps", Neither},
        {"objdir-as-tempdir", "objtemp", Neither},
        {"threads", "t", Neither, Joined},
        {"split-compile", "split-compile", Neither, Value},
        {"resource-usage", "res-usage", Neither},
        {"verbose", "v", Neither},
        {"compress-mode", "compress-mode", Neither, Value},
        {"no-compress", "no-compress", Neither},
        {"no-cache", "no-cache", Neither},
        {"pch", "pch", Neither},
    };
    return table;
}

namespace {

std::vector<std::string> itemsOf(const std::string& list, std::string_view separators = ",") {
    std::vector<std::string> items;
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
        end = std::min(list.find_first_of(separators, start), list.size());
        if (end > start) {
            items.push_back(list.substr(start, end - start));
        }
    }
    return items;
}

/// nvcc takes "A=1,B=2" as two macros. But a comma may also belong to a macro's text, as in "T=pair<int,int>".
std::vector<std::string> macrosIn(const std::string& list) {
    static const Pattern several(R"(^(\w+(,\w+)*|\w+(=[\w.+-]*)?(,[A-Za-z_]\w*=[\w.+-]*)+)$)");
    return several.find(list) ? itemsOf(list) : std::vector{replaced(list, "\\,", ",")};
}

/// Options of GCC's that builds give to nvcc, which passes them on only if it is told to.
bool isForHostCompiler(const std::string& word) {
    static const Pattern options(
        R"(^-(W[a-z].*|f(no-)?(PIC|pic|PIE|pie|openmp|exceptions|rtti|strict-aliasing)|)"
        R"(fvisibility.*|m(arch|tune|cpu)=.*|pthread|pedantic|O[sgz]|Ofast|g(gdb)?[0-3]|gdwarf.*)$)");
    return options.find(word).has_value();
}

bool isFileToLink(const std::string& word) {
    static const Pattern files(R"(^[^-].*\.(cu|cpp|cc|cxx|c|o|a|so(\.\d+)*)$)");
    return files.find(word).has_value();
}

} // namespace

int architectureNumber(const std::string& name) {
    static const Pattern form(R"(^(?:sm|compute)_(\d{2,4})[a-z]?$)");
    const auto parts = form.find(name);
    return parts ? std::stoi(std::string(parts->at(1))) : 0;
}

CompilerOptions::CompilerOptions(const std::vector<std::string>& given, const Path& folder) {
    const std::vector<std::string> words = withOptionFilesRead(given, folder);
    const bool forwards = std::ranges::any_of(words, [](const std::string& word) {
        return word.ends_with("-forward-unknown-to-host-compiler") || word.ends_with("-forward-unknown-opts");
    });
    const std::span<const Known> table = Known::all();
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const std::size_t end = std::min(word.find_first_of("= "), word.size());
        const std::size_t dashes = std::min(word.find_first_not_of('-'), end);
        const std::string name = dashes > 0 ? word.substr(dashes, end - dashes) : "";
        const auto named = std::ranges::find_if(
            table, [&](const Known& known) { return name == known.name || name == known.shortName; });
        const auto joined = std::ranges::find_if(table, [&](const Known& known) {
            return known.operand == Known::Joined && dashes == 1 && name.starts_with(known.shortName) &&
                   (known.use != Known::Neither || std::isdigit(static_cast<unsigned char>(name.back())) != 0);
        });
        if (named != table.end() && (named->operand == Known::None || end < word.size())) {
            add(*named, trimmed(word.substr(std::min(end + 1, word.size()))));
        } else if (named != table.end() && i + 1 < words.size() &&
                   (name != "Werror" || !words[i + 1].starts_with('-'))) {
            add(*named, words[++i]);
        } else if (named == table.end() && joined != table.end() && !isForHostCompiler(word)) {
            add(*joined, word.substr(1 + joined->shortName.size()));
        } else {
            addUnknown(word, forwards);
        }
    }
}

void CompilerOptions::addForNvcc(const std::string& word) {
    nvcc_.push_back(word);
    cubin_.push_back(word);
}

void CompilerOptions::add(const Known& known, const std::string& value) {
    std::string flag = "-" + std::string(known.shortName);
    const auto spelled = [&](const std::string& operand) {
        if (known.operand == Known::None) {
            return flag;
        }
        return flag + (known.shortName.size() == 1 && known.operand == Known::Joined ? "" : "=") + operand;
    };
    if (known.use == Known::Targets) {
        for (const std::string& item : itemsOf(value, ",=[]\"\\ ")) {
            if (architectureNumber(item) > 0) {
                targets_.push_back(item.substr(item.find('_') + 1));
            }
        }
    } else if (flag == "-D") {
        for (const std::string& macro : macrosIn(value)) {
            nvrtc_.push_back(spelled(macro));
            addForNvcc(spelled(replaced(macro, ",", "\\,")));
        }
    } else if (isAnyOf(flag, {"-I", "-isystem", "-U", "-include"})) {
        std::error_code absent;
        for (const std::string& item : exists(Path(value), absent) ? std::vector{value} : itemsOf(value)) {
            if (flag == "-isystem") {
                systemFolders_.push_back("-I" + item);
            } else {
                nvrtc_.push_back(spelled(item));
            }
            addForNvcc(spelled(replaced(item, ",", "\\,")));
        }
    } else if (flag == "-Xptxas") { // NVRTC gives ptxas each as one word.
        for (const std::string& item : itemsOf(value, ", \"")) {
            if (!isAnyOf(item, {"-v", "--verbose"})) {
                nvrtc_.push_back(spelled(item));
                addForNvcc(spelled(item));
            }
        }
    } else if (flag == "-Xcompiler") { // The host's compiler also preprocesses the device's code.
        append(nvrtc_, thoseWhere(itemsOf(value, ", \""), [](const std::string& item) {
                   return item.size() > 2 && isAnyOf(item.substr(0, 2), {"-D", "-U", "-I"});
               }));
        addForNvcc(spelled(value));
    } else if (known.use == Known::Linker) {
        nvcc_.push_back(flag == "-dc" ? "-rdc=true" : spelled(value));
    } else if (known.use != Known::Neither) {
        const std::string word = spelled(flag == "-std" ? replaced(value, "gnu++", "c++") : value);
        if (known.use != Known::Nvcc) {
            nvrtc_.push_back(word);
        }
        if (known.use != Known::Nvrtc) {
            addForNvcc(word);
        }
    }
}

void CompilerOptions::addUnknown(const std::string& word, bool forwards) {
    if (isFileToLink(word)) {
        nvcc_.push_back(word);
    } else if (word.starts_with("-Wl,")) {
        nvcc_.push_back("-Xlinker=" + word.substr(4));
    } else if (isForHostCompiler(word) || word == "-Werror" ||
               (forwards && (word.starts_with("-f") || word.starts_with("-m")))) {
        addForNvcc("-Xcompiler=" + word);
    } else if (!word.empty()) {
        nvrtc_.push_back(word);
        addForNvcc(word);
    }
}

std::vector<std::string> CompilerOptions::forNvrtc() const {
    std::vector<std::string> words = nvrtc_;
    append(words, systemFolders_);
    return words;
}

std::string CompilerOptions::target(const std::string& architecture, std::pair<int, int> compiler) const {
    const int number = architectureNumber(architecture);
    if (number < 90 || compiler < std::pair(12, 0)) {
        return architecture;
    }
    const auto isNamed = [&](const char* suffix) { return contains(targets_, std::to_string(number) + suffix); };
    const char* suffix = "a";
    if (!isNamed("a") && isNamed("f") && number >= 100 && compiler >= std::pair(12, 9)) {
        suffix = "f";
    } else if (!isNamed("a") && !isNamed("f") && isNamed("")) {
        suffix = "";
    }
    return fmt::format("sm_{}{}", number, suffix);
}

std::string CompilerOptions::gencode(const std::string& architecture, std::pair<int, int> compiler) const {
    return fmt::format("-gencode=arch=compute_{0},code=sm_{0}", replaced(target(architecture, compiler), "sm_", ""));
}

} // namespace tutti::cuda

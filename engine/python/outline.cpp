#include "python/outline.h"

#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/include_folders.h"

#include <sstream>

namespace tutti::python {
namespace {

/// The end of the string that opens at `start`.
std::size_t endOfString(std::string_view source, std::size_t start) {
    const std::string triple(3, source[start]);
    const std::string_view quote = source.substr(start, source.substr(start).starts_with(triple) ? 3 : 1);
    std::size_t at = start + quote.size();
    while (at < source.size() && !source.substr(at).starts_with(quote) && (quote.size() == 3 || source[at] != '\n')) {
        at += source[at] == '\\' ? 2 : 1;
    }
    return at < source.size() && source[at] == '\n' ? at : at + quote.size();
}

/// Its logical lines, with no comments, no indentation and nothing inside strings.
std::vector<std::string> statementsOf(std::string_view source) {
    std::vector<std::string> statements(1);
    std::size_t depth = 0;
    for (std::size_t at = source.starts_with("\xef\xbb\xbf") ? 3 : 0; at < source.size();) {
        const char letter = source[at];
        std::size_t next = at + 1;
        if (letter == '#') {
            next = source.find('\n', at);
        } else if (letter == '"' || letter == '\'') {
            next = endOfString(source, at);
            // An annotation may be quoted.
            statements.back() += source.substr(at, next - at).find("constexpr") != source.npos ? "'constexpr'" : "''";
        } else if (letter == '\\') {
            next = std::min(source.find('\n', at), source.size()) + 1;
            statements.back() += ' ';
        } else if (depth == 0 && (letter == '\n' || letter == ';')) {
            statements.emplace_back();
        } else {
            depth += std::string_view("([{").find(letter) != source.npos ? 1 : 0;
            depth -= std::string_view(")]}").find(letter) != source.npos && depth > 0 ? 1 : 0;
            statements.back() += std::isspace(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter;
        }
        at = next;
    }
    std::ranges::transform(statements, statements.begin(), trimmed);
    std::erase(statements, "");
    return statements;
}

/// The items of a list, up to its end or to a bracket that closes what it lies in.
std::vector<std::string> itemsOf(std::string_view list) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char letter : list) {
        depth += std::string_view("([{").find(letter) != list.npos ? 1 : 0;
        depth -= std::string_view(")]}").find(letter) != list.npos ? 1 : 0;
        if (depth < 0) {
            break;
        }
        if (letter == ',' && depth == 0) {
            items.emplace_back();
        } else {
            items.back() += letter;
        }
    }
    return listOf(items, trimmed);
}

std::vector<Parameter> parametersIn(std::string_view list) {
    static const Pattern parameter(R"(^([^ :=*/]++) *+(?::([^=]*+))?)");
    std::vector<Parameter> parameters;
    for (const std::string& item : itemsOf(list)) {
        if (const auto parts = parameter.find(item)) {
            parameters.push_back({std::string(parts->at(1)), parts->at(2).find("constexpr") != list.npos});
        }
    }
    return parameters;
}

/// Where a file that changes sys.path probably sends it: to its folder's parents, and to folders that it names there.
std::vector<Path> foldersAddedBy(const Path& file, std::string_view source) {
    static const Pattern change(R"(sys\.path\.(?:insert|append)\(.{0,400})");
    static const Pattern quoted(R"(['"]([^'"]{1,300})['"])");
    std::vector<Path> folders;
    std::size_t from = 0;
    for (auto line = change.find(source); line && folders.size() < 100; line = change.find(source, from)) {
        const std::string_view text = line->front();
        from = text.data() + text.size() - source.data();
        for (Path folder : {file.parent_path(), file.parent_path().parent_path()}) {
            folders.push_back(folder);
            for (auto name = quoted.find(text); name;
                 name = quoted.find(text, name->front().data() + name->front().size() - text.data())) {
                folders.push_back(folder /= name->at(1));
            }
        }
    }
    return folders;
}

bool isFile(const Path& path) {
    std::error_code absent;
    return is_regular_file(path, absent);
}

/// Importing a module also runs the __init__.py of each package above it.
void addModule(Path path, const std::string& dottedName, std::vector<Path>& files) {
    std::istringstream parts(dottedName);
    for (std::string part; std::getline(parts, part, '.');) {
        path /= part;
        for (const Path& file : {path / "__init__.py", Path(path).concat(".py")}) {
            if (isFile(file)) {
                files.push_back(file);
            }
        }
        if (std::error_code absent; !is_directory(path, absent)) {
            return;
        }
    }
}

} // namespace

std::optional<Definition> definitionIn(std::string_view source, const std::string& function) {
    static const Pattern compiles(R"(^@ *+[\w.]*jit\b)");
    static const Pattern defines(R"(^def ++([^ (]++) *+\()");
    std::optional<Definition> found;
    bool isKernel = false;
    for (const std::string& statement : statementsOf(source)) {
        if (const auto head = defines.find(statement); head && head->at(1) == function) {
            found = Definition{isKernel, parametersIn(std::string_view(statement).substr(head->front().size()))};
        }
        isKernel = statement.starts_with('@') && (isKernel || compiles.find(statement));
    }
    return found;
}

std::vector<std::string> importsIn(std::string_view source) {
    static const Pattern imports(R"((?:^|: *+)(?:from\b *+([^ ]+?) *+\b)?import\b *+\(?)");
    std::vector<std::string> modules;
    for (const std::string& statement : statementsOf(source)) {
        const auto head = statement.find("import") != statement.npos ? imports.find(statement) : std::nullopt;
        if (!head) {
            continue;
        }
        std::string owner(head->at(1));
        if (!owner.empty()) {
            modules.push_back(owner);
            owner += owner.ends_with('.') ? "" : ".";
        }
        const std::size_t start = head->front().data() + head->front().size() - statement.data();
        for (const std::string& item : itemsOf(std::string_view(statement).substr(start))) {
            if (!item.empty() && item != "*") {
                modules.push_back(owner + item.substr(0, item.find(' ')));
            }
        }
    }
    return modules;
}

std::vector<Path> importedFiles(const Path& file, std::string_view source, std::vector<Path> folders) {
    std::vector<Path> files;
    Path root = file.parent_path();
    for (; isFile(root / "__init__.py") && root.has_relative_path(); root = root.parent_path()) {
        files.push_back(root / "__init__.py");
    }
    append(folders, {file.parent_path(), root});
    append(folders, foldersAddedBy(file, source));
    for (const std::string& module : importsIn(source)) {
        const std::size_t dots = std::min(module.find_first_not_of('.'), module.size());
        // The compiler's version stands for these.
        if (isAnyOf(module.substr(0, module.find('.')), {"triton", "torch", "numpy", "tutti"})) {
            continue;
        }
        Path package = file;
        for (std::size_t up = 0; up < dots; ++up) {
            package = package.parent_path();
        }
        for (const Path& folder : dots > 0 ? std::vector{package} : folders) {
            addModule(folder, module.substr(dots), files);
        }
    }
    return files;
}

std::vector<Path> foldersOfEnvironment() {
    return listOf(foldersListedIn("PYTHONPATH"), [](const Path& folder) { return absolute(folder); });
}

bool isTritonOption(std::string_view name) {
    return isAnyOf(name, {"num_warps", "num_stages", "num_ctas", "maxnreg", "enable_fp_fusion", "enable_reflect_ftz",
                          "launch_cooperative_grid", "launch_pdl", "ptx_options", "default_dot_input_precision",
                          "waves_per_eu", "matrix_instr_nonkdim", "kpack", "allow_flush_denorm", "schedule_hint"});
}

} // namespace tutti::python

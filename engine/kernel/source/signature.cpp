#include "kernel/source/signature.h"

#include "core/text.h"
#include "kernel/source/number_kind.h"

#include <fmt/format.h>

namespace tutti::init {
namespace {

/// A word that is no keyword may be a macro or a template's name, and then the type is not known.
std::optional<NumberKind> numberKindOf(Tokens type, Language language) {
    std::erase_if(type, [](const std::string& word) { return word == "complex" || word == "_Complex"; });
    const auto isInteger = [](const std::string& word) {
        return isAnyOf(word, {"unsigned", "signed", "char", "short", "int", "long"});
    };
    if (type.size() > 1 && !std::ranges::all_of(type, isInteger)) {
        return std::nullopt;
    }
    return numberKindNamed(join(type, " "), language == Language::OpenCl);
}

} // namespace

Signatures::Signatures(const std::string& file, Language language) : file_(file), language_(language) {
    if (language != Language::Program && !isWrittenInPython(language) && !languageOfCompiledCode(file) &&
        std::filesystem::file_size(file) <= mebibyte) {
        functions_ = functionsIn(file);
    }
}

std::vector<const Function*> Signatures::find(const std::string& function, std::size_t parameters) const {
    std::vector<const Function*> found;
    for (const Function& candidate : functions_) {
        if (candidate.name == function.substr(0, function.find('<')) && candidate.parameters.size() == parameters) {
            found.push_back(&candidate);
        }
    }
    return found;
}

std::vector<Warning> Signatures::compare(const std::string& function, std::vector<ArgumentSpec> arguments) const {
    std::erase_if(arguments, std::mem_fn(&ArgumentSpec::symbol));
    const std::vector<const Function*> found = find(function, arguments.size());
    std::vector<Warning> warnings;
    for (std::size_t place = 0; place < arguments.size() && found.size() == 1; ++place) {
        const ArgumentSpec& given = arguments[place];
        const Variable& parameter = found.front()->parameters[place];
        const auto declared = numberKindOf(parameter.type, language_);
        // The host's compiler converts scalars, and narrow integers often carry other things.
        if (!declared || traitsOf(declared->element).size < 4 || given.access == Access::Local || given.pointer ||
            (!given.isBuffer() && !usesGrid(language_))) {
            continue;
        }
        if (isFloating(declared->element) != isFloating(given.type) ||
            traitsOf(declared->element).size != traitsOf(given.type).size) {
            warnings.push_back({Location{file_},
                                fmt::format("the kernel declares {} as {}, but the project gives it {}", parameter.name,
                                            traitsOf(declared->element).name, traitsOf(given.type).name)});
        }
    }
    return warnings;
}

} // namespace tutti::init

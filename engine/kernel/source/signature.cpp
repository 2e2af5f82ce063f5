#include "kernel/source/signature.h"

#include <fmt/format.h>

namespace tutti::init {

Signatures::Signatures(const std::string& file, Language language) : file_(file) {
    if (language != Language::Program && std::filesystem::file_size(file) <= mebibyte) {
        outline_ = Outline::of(file, language);
        outline_.aliases.clear();
    }
}

std::vector<const Function*> Signatures::find(const std::string& function, std::size_t parameters) const {
    std::vector<const Function*> found;
    for (const Function& candidate : outline_.functions) {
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
        const auto declared = outline_.numberType(parameter.type);
        // The host's compiler converts scalars, and narrow integers often carry other things.
        if (!declared || traitsOf(declared->element).size < 4 || given.access == Access::Local || given.pointer ||
            (!given.isBuffer() && !usesGrid(outline_.language))) {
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

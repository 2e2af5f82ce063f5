#include "kernel/source/signature.h"

#include "kernel/source/outline.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::init {

std::vector<Warning> compareSignature(const std::string& file, Language language, const std::string& function,
                                      std::vector<ArgumentSpec> arguments) {
    if (language == Language::Program || std::filesystem::file_size(file) > mebibyte) {
        return {};
    }
    Outline outline = Outline::of(file, language);
    outline.aliases.clear();
    std::erase_if(arguments, std::mem_fn(&ArgumentSpec::symbol));
    std::erase_if(outline.functions, [&](const Function& candidate) {
        return candidate.name != function.substr(0, function.find('<')) ||
               candidate.parameters.size() != arguments.size();
    });
    std::vector<Warning> warnings;
    for (std::size_t place = 0; place < arguments.size() && outline.functions.size() == 1; ++place) {
        const ArgumentSpec& given = arguments[place];
        const Variable& parameter = outline.functions.front().parameters[place];
        const auto declared = outline.numberType(parameter.type);
        // The host's compiler converts scalars, and narrow integers often carry other things.
        if (!declared || traitsOf(declared->element).size < 4 || given.access == Access::Local ||
            (!given.isBuffer() && !usesGrid(language))) {
            continue;
        }
        if (isFloating(declared->element) != isFloating(given.type) ||
            traitsOf(declared->element).size != traitsOf(given.type).size) {
            warnings.push_back({{file},
                                fmt::format("the kernel declares {} as {}, but the project gives it {}", parameter.name,
                                            traitsOf(declared->element).name, traitsOf(given.type).name)});
        }
    }
    return warnings;
}

} // namespace tutti::init

#include "device/host_call.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

// These let C++ deduce the types that the function declares.
constexpr const char* cppPrelude = R"(struct tutti_pointer {
    void* tutti_address;
    template <class tutti_type> operator tutti_type*() const { return (tutti_type*)tutti_address; }
};
template <unsigned long tutti_size> struct tutti_aggregate {
    void* tutti_address;
    template <class tutti_type> operator tutti_type() const {
        static_assert(sizeof(tutti_type) == tutti_size, "an argument's size differs between kernel and project");
        alignas(tutti_type) unsigned char tutti_copy[tutti_size];
        __builtin_memcpy(tutti_copy, tutti_address, tutti_size);
        return *(tutti_type*)tutti_copy;
    }
};
)";

/// A GPU's short floats are classes, which would convert a number where they must take its bits.
bool isPassedAsBits(const ArgumentSpec& argument, Language language) {
    return argument.aggregate || (usesGrid(language) && !argument.isBuffer() && isFloating(argument.type) &&
                                  traitsOf(argument.type).size < 4);
}

} // namespace

const char* hostCallPrelude(Language language) {
    return language == Language::C ? "" : cppPrelude;
}

HostCall hostCallOf(const KernelSpec& spec, const KernelStep& step) {
    const bool c = spec.language == Language::C;
    std::string preparation = "    (void)tutti_arguments;\n";
    std::vector<std::string> passed;
    for (std::size_t position = 0; position < step.arguments.size(); ++position) {
        const ArgumentSpec& argument = spec.arguments[step.arguments[position]];
        if (argument.symbol) {
            continue;
        }
        const std::string address = fmt::format("tutti_arguments[{}]", passed.size());
        if (argument.aggregate && !argument.cType.empty()) {
            preparation +=
                fmt::format("    {0} tutti_{1};\n    {2}(sizeof tutti_{1} == {3}, \"the size of argument {4} differs "
                            "between kernel and project\");\n    __builtin_memcpy((void*)&tutti_{1}, {5}, {3});\n",
                            argument.cType, position, c ? "_Static_assert" : "static_assert",
                            argument.value.bytes.size(), position + 1, address);
            passed.push_back(fmt::format("tutti_{}", position));
        } else if (isPassedAsBits(argument, spec.language)) {
            passed.push_back(fmt::format("tutti_aggregate<{}>{{{}}}", argument.value.bytes.size(), address));
        } else if (argument.isBuffer() || argument.pointer) {
            passed.push_back(fmt::format("*({}*){}", c ? "void*" : "tutti_pointer", address));
        } else {
            const std::string cast = argument.cType.empty() ? "" : "(" + argument.cType + ")";
            passed.push_back(fmt::format("{}*({}*){}", cast, traitsOf(argument.type).cName, address));
        }
    }
    if (spec.takesStream) {
        passed.push_back(fmt::format("*(tutti_pointer*)tutti_arguments[{}]", passed.size()));
    }
    return {preparation, fmt::format("{}({})", step.function, join(passed, ", "))};
}

} // namespace tutti

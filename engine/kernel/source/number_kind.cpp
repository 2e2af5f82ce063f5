#include "kernel/source/number_kind.h"

#include "core/lists.h"

#include <map>

namespace tutti {
namespace {

std::optional<ElementType> elementNamed(const std::string& name) {
    using enum ElementType;
    static const std::map<std::string, ElementType> table{{"char", Int8},
                                                          {"int8_t", Int8},
                                                          {"uchar", UInt8},
                                                          {"uint8_t", UInt8},
                                                          {"short", Int16},
                                                          {"int16_t", Int16},
                                                          {"ushort", UInt16},
                                                          {"uint16_t", UInt16},
                                                          {"int", Int32},
                                                          {"int32_t", Int32},
                                                          {"uint", UInt32},
                                                          {"uint32_t", UInt32},
                                                          {"cuuint32_t", UInt32},
                                                          {"long", Int64},
                                                          {"longlong", Int64},
                                                          {"int64_t", Int64},
                                                          {"ptrdiff_t", Int64},
                                                          {"ssize_t", Int64},
                                                          {"intptr_t", Int64},
                                                          {"clock_t", Int64},
                                                          {"ulong", UInt64},
                                                          {"ulonglong", UInt64},
                                                          {"uint64_t", UInt64},
                                                          {"cuuint64_t", UInt64},
                                                          {"size_t", UInt64},
                                                          {"uintptr_t", UInt64},
                                                          {"bool", Bool},
                                                          {"_Bool", Bool},
                                                          {"float", Float32},
                                                          {"double", Float64},
                                                          {"half", Float16},
                                                          {"__half", Float16},
                                                          {"_Float16", Float16},
                                                          {"nv_bfloat16", BFloat16},
                                                          {"__nv_bfloat16", BFloat16},
                                                          {"hip_bfloat16", BFloat16},
                                                          {"__hip_bfloat16", BFloat16},
                                                          {"__nv_fp8_e4m3", Float8E4M3},
                                                          {"__nv_fp8_e5m2", Float8E5M2}};
    const auto found = table.find(name);
    return found == table.end() ? std::nullopt : std::optional(found->second);
}

/// "unsigned long int" becomes "ulong".
std::string oneWordFor(const std::string& keywords) {
    const auto has = [&](const char* word) { return keywords.find(word) != std::string::npos; };
    for (const char* word : {"double", "char", "short", "long"}) {
        if (has(word)) {
            return (has("unsigned") ? "u" : "") + std::string(word);
        }
    }
    return has("unsigned") ? "uint" : "int";
}

} // namespace

std::optional<NumberKind> numberKindNamed(const std::string& name, bool inOpenCl) {
    if (name.find(' ') != std::string::npos || name.ends_with("signed")) {
        return NumberKind{elementNamed(oneWordFor(name)).value_or(ElementType::Int32)};
    }
    if (const auto element = elementNamed(name)) {
        return NumberKind{*element};
    }
    if (isAnyOf(name, {"cuComplex", "cuFloatComplex", "cufftComplex", "cuDoubleComplex"})) {
        return NumberKind{name == "cuDoubleComplex" ? ElementType::Float64 : ElementType::Float32, 2};
    }
    if (name == "dim3") {
        return NumberKind{ElementType::UInt32, 3};
    }
    for (const std::size_t lanes : {2, 3, 4, 8, 16}) {
        const std::string ending = std::to_string(lanes);
        if (name.ends_with(ending) && (lanes <= 4 || inOpenCl)) {
            if (const auto element = elementNamed(name.substr(0, name.size() - ending.size()))) {
                return NumberKind{*element, lanes};
            }
        }
    }
    return std::nullopt;
}

} // namespace tutti

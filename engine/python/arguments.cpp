#include "python/arguments.h"

#include "core/error.h"
#include "core/lists.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

namespace tutti::python {
namespace {

/// JSON has no infinities, so floating numbers go as text.
Json numberJson(ElementType type, const std::byte* bytes) {
    const long double number = loadElement(type, bytes);
    return isFloating(type)            ? Json(fmt::format("{}", static_cast<double>(number)))
           : type == ElementType::Bool ? Json(number != 0)
           : number < 0                ? Json(static_cast<std::int64_t>(number))
                                       : Json(static_cast<std::uint64_t>(number));
}

Json bufferJson(std::span<const ArgumentSpec> arguments, const Target& target) {
    const ArgumentSpec& buffer = arguments[target.argument];
    const std::size_t offset = target.offset / traitsOf(buffer.type).size;
    Json json{{"buffer", target.argument},
              {"type", traitsOf(buffer.type).name},
              {"offset", offset},
              {"shape", buffer.shape.empty() || offset > 0 ? std::vector{buffer.length - offset} : buffer.shape}};
    if (buffer.multipleOf > 0) {
        json["multiple_of"] = buffer.multipleOf;
    }
    return json;
}

Json argumentJson(std::span<const ArgumentSpec> arguments, std::size_t place) {
    const ArgumentSpec& argument = arguments[place];
    const PassedValue& value = argument.value;
    if (argument.isBuffer()) {
        return bufferJson(arguments, {place});
    }
    if (const std::optional<TensorMap>& map = value.tensorMap) {
        std::vector<std::size_t> strides =
            listOf(map->strides, [&](std::size_t bytes) { return bytes / traitsOf(map->type).size; });
        strides.push_back(1);
        return {{"descriptor", bufferJson(arguments, map->target)},
                {"shape", map->shape},
                {"strides", strides},
                {"box", map->box}};
    }
    if (argument.pointer && value.pointers.empty()) {
        return {{"value", nullptr}};
    }
    if (argument.pointer && arguments[value.pointers.at(0).argument].isBuffer()) {
        return bufferJson(arguments, value.pointers.at(0));
    }
    if (argument.aggregate || argument.pointer) {
        return {{"bytes", listOf(value.bytes, [](std::byte byte) { return std::to_integer<int>(byte); })}};
    }
    Json json{{"value", numberJson(argument.type, value.bytes.data())}, {"type", traitsOf(argument.type).name}};
    if (argument.multipleOf > 0) {
        json["multiple_of"] = argument.multipleOf;
    }
    return json;
}

/// The float32 for each pattern of bits of a shorter type.
std::vector<float> floatsOf(ElementType type) {
    std::vector<float> floats(std::size_t{1} << (8 * traitsOf(type).size));
    for (std::size_t bits = 0; bits < floats.size(); ++bits) {
        floats[bits] = static_cast<float>(loadElement(type, reinterpret_cast<const std::byte*>(&bits)));
    }
    floats.back() = std::bit_cast<float>(UINT32_MAX); // Poison must differ from a NaN that the function writes.
    return floats;
}

std::size_t bitsAt(std::span<const std::byte> bytes, std::size_t index, std::size_t size) {
    const std::size_t low = std::to_integer<std::size_t>(bytes[index * size]);
    return size == 1 ? low : low | std::to_integer<std::size_t>(bytes[index * size + 1]) << 8;
}

/// GPUs give the largest FP8 number for any that is larger.
double saturated(ElementType type, double number) {
    const double largest = type == ElementType::Float8E4M3 ? 448 : 57344;
    return type == ElementType::BFloat16 || std::isnan(number) ? number : std::clamp(number, -largest, largest);
}

void readInto(const MemoryFile& file, std::span<std::byte> bytes) {
    if (!std::ifstream(file.path()).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
        throw Error::failure("cannot read what Python wrote: " + systemMessage(errno));
    }
}

} // namespace

Json describeArguments(std::span<const ArgumentSpec> arguments, const std::vector<std::size_t>& places) {
    Json list = Json::array();
    for (const std::size_t place : places) {
        list.push_back(argumentJson(arguments, place));
        list.back()["name"] = arguments[place].name;
    }
    return list;
}

bool SharedBuffers::isWidened(ElementType type) const {
    return forNumPy_ &&
           (type == ElementType::BFloat16 || type == ElementType::Float8E4M3 || type == ElementType::Float8E5M2);
}

void SharedBuffers::put(std::size_t place, const ArgumentSpec& spec, std::span<const std::byte> bytes) {
    std::vector<float> widened;
    if (isWidened(spec.type)) {
        const std::vector<float> floats = floatsOf(spec.type);
        const std::size_t size = traitsOf(spec.type).size;
        widened.resize(spec.length);
        for (std::size_t i = 0; i < widened.size(); ++i) {
            widened[i] = floats[bitsAt(bytes, i, size)];
        }
        bytes = std::as_bytes(std::span(widened));
    }
    files_.insert_or_assign(place, MemoryFile(asText(bytes)));
}

bool SharedBuffers::takeBack(std::size_t place, const ArgumentSpec& spec, std::span<std::byte> bytes) const {
    if (!isWidened(spec.type)) {
        Bytes now(bytes.size());
        readInto(files_.at(place), now);
        const bool changed = asText(now) != asText(bytes);
        std::ranges::copy(now, bytes.begin());
        return changed;
    }
    const std::vector<float> floats = floatsOf(spec.type);
    const std::size_t size = traitsOf(spec.type).size;
    std::vector<float> now(spec.length);
    readInto(files_.at(place), std::as_writable_bytes(std::span(now)));
    bool changed = false;
    for (std::size_t i = 0; i < now.size(); ++i) {
        if (std::bit_cast<std::uint32_t>(now[i]) != std::bit_cast<std::uint32_t>(floats[bitsAt(bytes, i, size)])) {
            const double number = saturated(spec.type, now[i]);
            storeElements(spec.type, {&number, 1}, &bytes[i * size]);
            changed = true;
        }
    }
    return changed;
}

Json SharedBuffers::describe(std::span<const ArgumentSpec> arguments) const {
    Json list = Json::array();
    for (const auto& [place, file] : files_) {
        const ArgumentSpec& spec = arguments[place];
        list.push_back({{"buffer", place},
                        {"name", spec.name},
                        {"file", file.path()},
                        {"type", traitsOf(isWidened(spec.type) ? ElementType::Float32 : spec.type).name},
                        {"is_output", spec.isOutput()},
                        {"is_restored", spec.access == Access::ReadWrite || spec.filled},
                        {"is_scratch", spec.access == Access::Scratch}});
    }
    return list;
}

} // namespace tutti::python

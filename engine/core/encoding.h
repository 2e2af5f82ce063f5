// Turns values into bytes and back, for other processes of the same build of Tutti.
//
// It takes the standard containers, and structs that have TUTTI_FIELDS. The encoding changes whenever a struct does, so
// whatever users store has a format of its own.
#pragma once

#include "core/error.h"
#include "core/fields.h"
#include "core/json.h"

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <filesystem>
#include <sstream>

// Many types convert to a Json or a path, so these overloads ask for the exact type.
namespace cereal {

template <typename Archive, std::same_as<tutti::Json> Json>
void save(Archive& archive, const Json& json) {
    archive(Json::to_cbor(json));
}

template <typename Archive, std::same_as<tutti::Json> Json>
void load(Archive& archive, Json& json) {
    std::vector<std::uint8_t> bytes;
    archive(bytes);
    json = Json::from_cbor(bytes);
}

template <typename Archive, std::same_as<std::filesystem::path> Path>
void save(Archive& archive, const Path& path) {
    archive(path.native());
}

template <typename Archive, std::same_as<std::filesystem::path> Path>
void load(Archive& archive, Path& path) {
    std::string text;
    archive(text);
    path = text;
}

template <typename Archive>
void save(Archive& archive, const std::vector<std::byte>& bytes) {
    archive(bytes.size(), binary_data(bytes.data(), bytes.size()));
}

template <typename Archive>
void load(Archive& archive, std::vector<std::byte>& bytes) {
    std::size_t size = 0;
    archive(size);
    bytes.resize(size);
    archive(binary_data(bytes.data(), size));
}

} // namespace cereal

namespace tutti {

template <typename T>
std::string encode([[maybe_unused]] const T& value) {
    std::ostringstream stream;
    if constexpr (!std::is_empty_v<T>) {
        cereal::PortableBinaryOutputArchive archive(stream);
        archive(value);
    }
    return std::move(stream).str();
}

/// Throws an Error if the bytes are too few, or plainly not those of a T.
template <typename T>
T decode([[maybe_unused]] std::string bytes) try {
    T value{};
    if constexpr (!std::is_empty_v<T>) {
        std::istringstream stream(std::move(bytes));
        cereal::PortableBinaryInputArchive archive(stream);
        archive(value);
    }
    return value;
} catch (const std::exception& problem) {
    throw Error::failure(std::string("a message between Tutti's processes is garbled: ") + problem.what());
}

} // namespace tutti

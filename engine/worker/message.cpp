#include "worker/message.h"

#include "core/run_control.h"

#include <cstring>
#include <unistd.h>

namespace tutti {

namespace {

using Length = std::uint32_t;

constexpr std::pair<const char*, std::optional<std::int64_t> KernelResources::*> resourceNames[] = {
    {"registers", &KernelResources::registers},
    {"scalar_registers", &KernelResources::scalarRegisters},
    {"spill_bytes", &KernelResources::spillBytes},
    {"shared_bytes", &KernelResources::sharedBytes}};

} // namespace

std::string encodeMessage(const Json& message) {
    std::string bytes(sizeof(Length), '\0');
    Json::to_cbor(message, bytes);
    const Length length = bytes.size() - sizeof(Length);
    std::memcpy(bytes.data(), &length, sizeof length);
    return bytes += '\n';
}

bool MessageBuffer::readFrom(int descriptor) {
    std::array<char, 1 << 16> block{};
    const ssize_t size = read(descriptor, block.data(), block.size());
    if (size > 0) {
        bytes_.append(block.data(), size);
    }
    return size > 0 || (size < 0 && errno == EINTR);
}

std::optional<Json> MessageBuffer::next() {
    Length length = 0;
    std::memcpy(&length, bytes_.data(), std::min(sizeof length, bytes_.size()));
    if (bytes_.size() <= sizeof length + length) {
        return std::nullopt;
    }
    Json message = Json::from_cbor(std::string_view(bytes_).substr(sizeof length, length));
    bytes_.erase(0, sizeof length + length + 1);
    return message;
}

Json answerOrError(const std::function<Json()>& work) {
    try {
        return work();
    } catch (const Error& error) {
        return errorMessage(error);
    } catch (const std::exception& problem) {
        return errorMessage(Error::failure(problem.what()));
    } catch (const Stopped&) {
        return errorMessage(Error::failure("it was stopped"));
    }
}

Json errorMessage(const Error& error) {
    return {{"error", error.what()}, {"bad_input", error.kind() == Error::Kind::BadInput}};
}

void throwIfError(const Json& message) {
    if (message.contains("error")) {
        throw Error(message.at("bad_input") ? Error::Kind::BadInput : Error::Kind::Failure, {}, message.at("error"));
    }
}

Json toJson(const Binary& binary) {
    Json json{{"entry", binary.entry},        {"code", binaryJson(binary.code)},
              {"symbols", binary.symbols},    {"is_program", binary.isProgram},
              {"build", binary.buildCommand}, {"load_options", binary.loadOptions}};
    if (binary.sourceOptions) {
        json["source_options"] = *binary.sourceOptions;
    }
    return json;
}

Binary binaryFromJson(const Json& json) {
    Binary binary{bytesIn(json.at("code")),
                  json.at("entry"),
                  std::nullopt,
                  json.at("symbols"),
                  json.at("is_program"),
                  json.at("build"),
                  json.value("load_options", "")};
    if (json.contains("source_options")) {
        binary.sourceOptions = json["source_options"].get<std::string>();
    }
    return binary;
}

Json toJson(const CompileResult& result) {
    Json json{
        {"log", result.log}, {"binary", result.binary ? toJson(*result.binary) : Json()}, {"headers", result.headers}};
    for (const auto& [name, member] : resourceNames) {
        if (const auto& amount = result.resources.*member) {
            json[name] = *amount;
        }
    }
    return json;
}

CompileResult compileResultFromJson(const Json& json) {
    const Json& binary = json.at("binary");
    CompileResult result{binary.is_null() ? std::nullopt : std::optional(binaryFromJson(binary)), json.at("log")};
    result.headers = json.value("headers", FileHashes());
    for (const auto& [name, member] : resourceNames) {
        if (json.contains(name)) {
            result.resources.*member = json[name].get<std::int64_t>();
        }
    }
    return result;
}

} // namespace tutti

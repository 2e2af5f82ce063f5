#include "kernel/remote/device_service.h"

#include "device/backends.h"
#include "worker/message.h"

namespace tutti {
namespace {

std::span<const std::byte> spanOf(const Json& binary) {
    return std::as_bytes(std::span(binary.get_binary()));
}

} // namespace

Json DeviceService::answer(const Json& request) {
    const std::string call = request.at("call");
    const std::uint64_t object = request.at("object");
    if (call == "open") {
        device_ = openDevice(deviceInfoFromJson(request.at("device")));
    } else if (call == "usable") {
        return {{"usable", device_->usable()}};
    } else if (call == "allocate") {
        buffers_[object] = device_->allocate(request.at("size"));
    } else if (call == "load") {
        kernels_[object] = device_->load(binaryFromJson(request.at("binary")));
    } else if (call == "free") {
        buffers_.erase(object);
        kernels_.erase(object);
    } else if (call == "symbol") {
        kernels_.at(object)->setSymbol(request.at("name"), spanOf(request.at("bytes")));
    } else {
        return call == "run" ? run(request) : useBuffer(call, request);
    }
    return Json::object();
}

Json DeviceService::useBuffer(const std::string& call, const Json& request) {
    Buffer& buffer = *buffers_.at(request.at("object"));
    const std::size_t offset = request.at("offset");
    if (call == "read") {
        std::vector<std::uint8_t> bytes(request.at("size").get<std::size_t>());
        buffer.read(offset, std::as_writable_bytes(std::span(bytes)));
        return {{"bytes", Json::binary(std::move(bytes))}};
    }
    if (call == "write") {
        buffer.write(offset, spanOf(request.at("bytes")));
    } else if (call == "fill") {
        buffer.fill(offset, request.at("size"), request.at("value"));
    } else {
        buffer.copy(offset, *buffers_.at(request.at("source")), request.at("source_offset"), request.at("size"));
    }
    return Json::object();
}

Json DeviceService::run(const Json& request) {
    std::vector<Argument> arguments;
    for (const Json& argument : request.at("arguments")) {
        if (argument.is_array()) {
            arguments.emplace_back(
                BufferRange{buffers_.at(argument.at(0)).get(), argument.at(1), argument.at(2), argument.at(3)});
        } else if (argument.is_binary()) {
            arguments.emplace_back(Bytes(spanOf(argument).begin(), spanOf(argument).end()));
        } else {
            arguments.emplace_back(LocalMemory{argument});
        }
    }
    return {{"time", kernels_.at(request.at("object"))->run(launchFromJson(request.at("launch")), arguments)}};
}

} // namespace tutti

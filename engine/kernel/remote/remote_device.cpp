#include "kernel/remote/remote_device.h"

#include "device/division.h"

#include <cstring>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostBytesInCall = 8 * mebibyte;

Json bytesJson(std::span<const std::byte> bytes) {
    return binaryJson({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// A device, buffer or kernel in the connection's DeviceService.
class RemoteObject {
public:
    RemoteObject(std::shared_ptr<AgentConnection> connection, int channel)
        : connection_(std::move(connection)), channel_(channel) {}
    RemoteObject(const RemoteObject&) = delete;
    RemoteObject& operator=(const RemoteObject&) = delete;
    ~RemoteObject() { connection_->post(channel_, {{"do", "device"}, {"call", "free"}, {"object", number()}}); }

    std::uint64_t number() const { return number_; }

    Json call(const char* name, Json request = Json::object()) const {
        request.update({{"do", "device"}, {"call", name}, {"object", number()}});
        Json answer = connection_->ask(channel_, std::move(request), {});
        if (const std::string printed = answer.at("printed"); !printed.empty()) {
            fmt::print("{}\n", printed);
        }
        return answer;
    }

    template <typename Object>
    std::unique_ptr<Object> make(const char* name, Json request) const {
        auto object = std::make_unique<Object>(connection_, channel_);
        object->call(name, std::move(request));
        return object;
    }

private:
    static inline std::atomic<std::uint64_t> made = 0;
    std::shared_ptr<AgentConnection> connection_;
    int channel_;
    std::uint64_t number_ = ++made;
};

class RemoteBuffer : public Buffer, public RemoteObject {
public:
    using RemoteObject::RemoteObject;

    void write(std::size_t offset, std::span<const std::byte> bytes) override {
        for (std::size_t at = 0; at < bytes.size(); at += mostBytesInCall) {
            const auto part = bytes.subspan(at, std::min(mostBytesInCall, bytes.size() - at));
            call("write", {{"offset", offset + at}, {"bytes", bytesJson(part)}});
        }
    }

    void read(std::size_t offset, std::span<std::byte> bytes) const override {
        for (std::size_t at = 0; at < bytes.size(); at += mostBytesInCall) {
            const std::size_t size = std::min(mostBytesInCall, bytes.size() - at);
            const Json answer = call("read", {{"offset", offset + at}, {"size", size}});
            const Json::binary_t& got = answer.at("bytes").get_binary();
            std::memcpy(&bytes[at], got.data(), std::min(size, got.size()));
        }
    }

    void fill(std::size_t offset, std::size_t size, std::byte value) override {
        call("fill", {{"offset", offset}, {"size", size}, {"value", value}});
    }

    void copy(std::size_t offset, const Buffer& source, std::size_t sourceOffset, std::size_t size) override {
        call("copy", {{"offset", offset},
                      {"source", static_cast<const RemoteBuffer&>(source).number()},
                      {"source_offset", sourceOffset},
                      {"size", size}});
    }
};

class RemoteKernel : public Kernel, public RemoteObject {
public:
    using RemoteObject::RemoteObject;

    Nanoseconds run(const Launch& launch, std::span<const Argument> arguments) override {
        Json passed = Json::array();
        for (const Argument& argument : arguments) {
            if (const auto* range = std::get_if<BufferRange>(&argument)) {
                passed.push_back(
                    {static_cast<RemoteBuffer*>(range->buffer)->number(), range->offset, range->size, range->onlyRead});
            } else if (const auto* bytes = std::get_if<Bytes>(&argument)) {
                passed.push_back(bytesJson(*bytes));
            } else {
                passed.push_back(std::get<LocalMemory>(argument).size);
            }
        }
        return call("run", {{"launch", toJson(launch)}, {"arguments", passed}}).at("time");
    }

    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        call("symbol", {{"name", name}, {"bytes", bytesJson(bytes)}});
    }
};

class RemoteDevice : public Device, public RemoteObject {
public:
    using RemoteObject::RemoteObject;

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        return make<RemoteBuffer>("allocate", {{"size", bytes}});
    }

    std::unique_ptr<Kernel> load(const Binary& binary) override {
        return make<RemoteKernel>("load", {{"binary", toJson(binary)}});
    }

    bool usable() override {
        try {
            return call("usable").at("usable");
        } catch (const Error&) {
            return false;
        }
    }

    std::unique_ptr<Division> divide(std::span<const std::int64_t> /*counts*/) override {
        throw Error::badInput("a device on another machine cannot be divided from here");
    }
};

} // namespace

std::unique_ptr<Device> openRemoteDevice(const std::shared_ptr<AgentConnection>& connection, const DeviceInfo& device) {
    connection->compileJobs({});
    auto remote = std::make_unique<RemoteDevice>(connection, connection->newChannel());
    remote->call("open", {{"device", toJson(seenAtHome(device))}});
    return remote;
}

} // namespace tutti

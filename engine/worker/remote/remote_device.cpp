#include "worker/remote/remote_device.h"

#include "device/division.h"
#include "worker/remote/device_service.h"

#include <fmt/format.h>

#include <cstring>

namespace tutti {
namespace {

constexpr std::size_t mostBytesInCall = 8 * mebibyte;

/// The way to one DeviceService.
class DeviceChannel {
public:
    explicit DeviceChannel(std::shared_ptr<AgentConnection> connection)
        : connection_(std::move(connection)), channel_(connection_->newChannel()) {}

    template <typename Request>
    ReplyTo<Request> ask(const Request& request) const {
        RelayToWorker::Reply reply = connection_->ask(channel_, RelayToWorker{requestMessage(request)}, {});
        if (!reply.printed.empty()) {
            fmt::print("{}\n", reply.printed);
        }
        return replyIn<Request>(std::move(reply.answer));
    }

    std::uint64_t newNumber() { return ++numbers_; }
    void free(std::uint64_t number) const {
        connection_->post(channel_, requestMessage(RelayToWorker{requestMessage(FreeObject{number})}));
    }

private:
    std::shared_ptr<AgentConnection> connection_;
    int channel_;
    std::atomic<std::uint64_t> numbers_ = 0;
};

/// A buffer or module that the other side holds for as long as this lives.
struct RemoteObject {
    explicit RemoteObject(DeviceChannel& channel) : channel(channel), number(channel.newNumber()) {}
    RemoteObject(const RemoteObject&) = delete;
    RemoteObject& operator=(const RemoteObject&) = delete;
    ~RemoteObject() { channel.free(number); }

    DeviceChannel& channel;
    std::uint64_t number;
};

struct RemoteBuffer : Buffer {
    RemoteBuffer(DeviceChannel& channel, std::size_t bytes) : object(channel) {
        channel.ask(AllocateBuffer{object.number, bytes});
    }

    RemoteObject object;
};

struct RemoteKernel : Kernel {
    RemoteKernel(std::uint64_t module, std::size_t entry) : module(module), entry(entry) {}

    std::uint64_t module;
    std::size_t entry;
};

class RemoteModule : public Module {
public:
    RemoteModule(DeviceChannel& channel, const Binary& binary) : object_(channel) {
        channel.ask(LoadModule{object_.number, binary});
        while (kernels_.size() < binary.entries.size()) {
            kernels_.emplace_back(object_.number, kernels_.size());
        }
    }

    Kernel& kernel(std::size_t entry) override { return kernels_.at(entry); }
    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        object_.channel.ask(SetSymbol{object_.number, name, {bytes.begin(), bytes.end()}});
    }

private:
    RemoteObject object_;
    std::vector<RemoteKernel> kernels_;
};

RemoteRange sentForm(const BufferRange& range) {
    return {static_cast<const RemoteBuffer*>(range.buffer)->object.number, range.offset, range.size, range.onlyRead};
}

template <typename Plain>
const Plain& sentForm(const Plain& argument) {
    return argument;
}

class RemoteQueue : public Queue {
public:
    explicit RemoteQueue(const DeviceChannel& channel) : channel_(channel) {}

    QueueEvent write(const BufferRange& to, const std::byte* from) override {
        for (std::size_t at = 0; at < to.size; at += mostBytesInCall) {
            const BufferRange piece = to.part(at, std::min(mostBytesInCall, to.size - at));
            channel_.ask(WriteRange{sentForm(piece), Bytes(from + at, from + at + piece.size)});
        }
        return QueueEvent();
    }

    QueueEvent read(const BufferRange& from, std::byte* to) override {
        for (std::size_t at = 0; at < from.size; at += mostBytesInCall) {
            const BufferRange piece = from.part(at, std::min(mostBytesInCall, from.size - at));
            const Bytes bytes = channel_.ask(ReadRange{sentForm(piece)});
            std::memcpy(to + at, bytes.data(), std::min(piece.size, bytes.size()));
        }
        return QueueEvent();
    }

    QueueEvent fill(const BufferRange& range, std::byte value) override {
        channel_.ask(FillRange{sentForm(range), value});
        return QueueEvent();
    }

    QueueEvent copy(const BufferRange& to, const BufferRange& from) override {
        channel_.ask(CopyRange{sentForm(to), sentForm(from)});
        return QueueEvent();
    }

    QueueEvent launch(std::span<const KernelCall> calls) override {
        LaunchKernels request;
        for (const KernelCall& call : calls) {
            const auto& kernel = static_cast<const RemoteKernel&>(*call.kernel);
            auto& sent = request.calls.emplace_back(LaunchKernels::Call{kernel.module, kernel.entry, call.launch});
            for (const Argument& argument : call.arguments) {
                std::visit([&](const auto& held) { sent.arguments.emplace_back(sentForm(held)); }, argument);
            }
        }
        return QueueEvent(channel_.ask(request));
    }

private:
    const DeviceChannel& channel_;
};

class RemoteDevice : public Device {
public:
    RemoteDevice(const std::shared_ptr<AgentConnection>& connection, const DeviceInfo& device) : channel_(connection) {
        channel_.ask(OpenDevice{seenAtHome(device)});
    }

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        return std::make_unique<RemoteBuffer>(channel_, bytes);
    }
    std::unique_ptr<Module> load(const Binary& binary) override {
        return std::make_unique<RemoteModule>(channel_, binary);
    }
    Queue& queue() override { return queue_; }
    std::unique_ptr<Queue> openQueue() override { return std::make_unique<RemoteQueue>(channel_); }

    bool usable() override {
        try {
            return channel_.ask(IsDeviceUsable());
        } catch (const Error&) {
            return false;
        }
    }

    std::unique_ptr<Division> divide(std::span<const std::int64_t> /*counts*/) override {
        throw Error::badInput("a device on another machine cannot be divided from here");
    }

private:
    DeviceChannel channel_;
    RemoteQueue queue_{channel_};
};

} // namespace

std::unique_ptr<Device> openRemoteDevice(const std::shared_ptr<AgentConnection>& connection, const DeviceInfo& device) {
    return std::make_unique<RemoteDevice>(connection, device);
}

} // namespace tutti

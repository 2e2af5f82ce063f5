#include "worker/remote/device_service.h"

#include "core/text.h"
#include "device/backends.h"
#include "worker/worker.h"

namespace tutti {
namespace {

class DeviceService {
public:
    explicit DeviceService(const OpenDevice& request) : device_(openDevice(request.device)), queue_(device_->queue()) {}

    bool answer(const IsDeviceUsable& /*request*/) { return device_->usable(); }
    void answer(const AllocateBuffer& request) { buffers_[request.number] = device_->allocate(request.bytes); }
    void answer(const LoadModule& request) { modules_[request.number] = device_->load(request.binary); }
    void answer(const SetSymbol& request) { modules_.at(request.module)->setSymbol(request.name, request.bytes); }
    void answer(const WriteRange& request) { queue_.write(rangeOf(request.to), request.bytes.data()).wait(); }
    Bytes answer(const ReadRange& request) { return download(queue_, rangeOf(request.from)); }
    void answer(const FillRange& request) { queue_.fill(rangeOf(request.range), request.value).wait(); }
    void answer(const CopyRange& request) { queue_.copy(rangeOf(request.to), rangeOf(request.from)).wait(); }

    void answer(const FreeObject& request) {
        buffers_.erase(request.number);
        modules_.erase(request.number);
    }

    Nanoseconds answer(const LaunchKernels& request) {
        std::vector<KernelCall> calls;
        for (const LaunchKernels::Call& sent : request.calls) {
            KernelCall& call =
                calls.emplace_back(KernelCall{&modules_.at(sent.module)->kernel(sent.entry), sent.launch});
            for (const auto& argument : sent.arguments) {
                call.arguments.push_back(std::visit([this](const auto& held) { return this->local(held); }, argument));
            }
        }
        return queue_.launch(calls).duration();
    }

private:
    BufferRange rangeOf(const RemoteRange& range) const {
        return {buffers_.at(range.buffer).get(), range.offset, range.size, range.onlyRead};
    }
    Argument local(const RemoteRange& range) const { return rangeOf(range); }
    static Argument local(Argument argument) { return argument; }

    std::unique_ptr<Device> device_;
    Queue& queue_;
    std::map<std::uint64_t, std::unique_ptr<Buffer>> buffers_;
    std::map<std::uint64_t, std::unique_ptr<Module>> modules_;
};

} // namespace

void addDeviceService(Services& services) {
    services.host<DeviceService, OpenDevice, IsDeviceUsable, AllocateBuffer, LoadModule, FreeObject, SetSymbol,
                  WriteRange, ReadRange, FillRange, CopyRange, LaunchKernels>();
}

void addRelayService(Services& services, const std::function<Path()>& folder, const std::stop_token& stop) {
    services.on<RelayToWorker>(
        [folder, stop, worker = std::make_shared<std::optional<Worker>>()](const RelayToWorker& relayed) {
            if (!*worker) {
                worker->emplace(folder(), stop);
            }
            try {
                Message answer = (*worker)->exchange(relayed.request, Nanoseconds::max());
                throwIfError(answer);
                return RelayToWorker::Reply{std::move(answer), (*worker)->takeOutput()};
            } catch (const WorkerLost& lost) {
                throw Error::failure(trimmed("the process that runs the kernels " + lost.cause + "\n" + lost.output));
            }
        });
}

} // namespace tutti

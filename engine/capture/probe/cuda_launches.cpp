// Takes CUPTI's callbacks, and surveys, saves or swaps the launches that matter.
#include "capture/probe/cuda_memory.h"
#include "capture/probe/cuda_swapping.h"
#include "capture/probe/watching.h"
#include "core/lists.h"

#include <atomic>

namespace tutti::probe {
namespace {

/// How many streams are being captured into graphs.
std::atomic<int> openCaptures = 0;

/// While a launch's memory is saved, other threads' launches wait for this.
struct LaunchGate : std::mutex {};

/// A launch that matters, from the start of its call to the end.
class WatchedLaunch {
public:
    explicit WatchedLaunch(const cupti::Call& call) : call_(call) {
        launch_ = {.function = call.symbol, .launch = call_.launch(), .correlation = call.correlation};
        try {
            describe(call);
        } catch (const std::exception& problem) {
            launch_.obstacle = problem.what();
        }
        entry_ = judge(launch_);
        if (const WantedLaunch* wanted = claim(entry_, launch_)) {
            startSaving(*wanted);
        } else if (entry_.swap && order()->job == Order::Job::Swap) {
            startSwap(call);
        }
    }

    void finish(bool succeeded) {
        if (succeeded) {
            logLaunch(entry_);
        } else if (swap_) {
            logProblem("the driver refused to launch the winner");
        }
        if (swap_) {
            swap_->finish();
        }
        if (saver_ && succeeded) {
            saver_->finish();
        }
    }

private:
    void describe(const cupti::Call& call) {
        if (int capturing = 0; lasting<CudaDriver>().isCapturing(call_.stream(), &capturing) != 0 || capturing != 0) {
            launch_.obstacle = "they are part of a CUDA graph";
            return;
        }
        auto& kernels = lasting<CudaKernels>();
        kernel_ = kernels.find(call.context, call_.function(), launch_.function);
        launch_.code = kernel_->code;
        launch_.device = kernel_->device;
        launch_.deviceName = kernel_->deviceName;
        launch_.parameters = call_.parametersOf(*kernel_);
        for (Parameter& parameter : launch_.parameters) {
            parameter.map = kernels.mapIn(parameter.bytes);
            for (std::size_t position = 0;
                 order()->job == Order::Job::Survey && position + sizeof(Address) <= parameter.bytes.size();
                 position += sizeof(Address)) {
                if (const std::optional<Allocation> target = cudaAllocationAt(parameter.wordAt(position))) {
                    parameter.pointers[position] = *target;
                }
            }
        }
    }

    void startSaving(const WantedLaunch& wanted) {
        std::vector<Allocation> blocks = blocksInUse();
        gate_ = std::unique_lock<std::mutex>(lasting<LaunchGate>());
        ProgramLaunch whole = launch_;
        std::vector<Address> variables;
        for (const LoadedVariable& variable : kernel_->variables) {
            whole.parameters.push_back({.bytes = Bytes(variable.bytes), .symbol = variable.name});
            variables.push_back(variable.address);
        }
        saver_.emplace(wanted, std::move(whole), std::move(variables),
                       openCudaMemory(call_.stream(), openCaptures == 0, std::move(blocks)));
    }

    void startSwap(const cupti::Call& call) {
        try {
            entry_.registers = swap_.emplace(order()->swaps[*entry_.swap], call, call_, *kernel_, launch_).registers();
        } catch (const std::exception& problem) {
            entry_.swap.reset();
            entry_.made.obstacle = problem.what();
        }
    }

    CudaCall call_;
    std::shared_ptr<const LoadedKernel> kernel_;
    ProgramLaunch launch_;
    LoggedLaunch entry_;
    std::unique_lock<std::mutex> gate_;
    std::optional<LaunchSaver> saver_;
    std::optional<CudaSwap> swap_;
};

void onLaunch(const cupti::Call& call) {
    // The pointer needs no destructor, which would keep the probe from outliving the program's threads.
    thread_local WatchedLaunch* watched = nullptr;
    if (call.isLeaving != 0) {
        if (const std::unique_ptr<WatchedLaunch> ended{std::exchange(watched, nullptr)}) {
            ended->finish(*call.result == 0);
        }
        return;
    }
    if (order()->job == Order::Job::Save) {
        const std::scoped_lock<std::mutex> passing(lasting<LaunchGate>());
    }
    if (call.symbol != nullptr && matters(call.symbol)) {
        watched = new WatchedLaunch(call);
    }
}

void onDriverCall(const cupti::Call& call) {
    const std::string_view function = call.function;
    if (function.starts_with("cuLaunch")) {
        onLaunch(call);
    } else if (call.isLeaving != 0 && function.starts_with("cuStreamEndCapture")) {
        --openCaptures;
    } else if (call.isLeaving != 0 && *call.result == 0 && function.starts_with("cuStreamBeginCapture")) {
        ++openCaptures;
    } else if (call.isLeaving != 0 && *call.result == 0) {
        lasting<CudaKernels>().noteEncoded(*static_cast<const cupti::MapEncoding*>(call.parameters));
    }
}

} // namespace

void watchCudaLaunches(Handle subscriber) {
    const Cupti& api = lasting<Cupti>();
    const std::vector<std::string_view> names = api.namesIn(cupti::Driver);
    for (std::uint32_t id = 0; id < names.size(); ++id) {
        if (isAnyOf(names[id].substr(0, names[id].find('_')),
                    {"cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel", "cuTensorMapEncodeTiled",
                     "cuStreamBeginCapture", "cuStreamBeginCaptureToGraph", "cuStreamEndCapture"})) {
            api.check(api.enableCallback(1, subscriber, cupti::Driver, id));
        }
    }
    for (const std::uint32_t id : {cupti::moduleLoaded, cupti::moduleUnloading}) {
        api.check(api.enableCallback(1, subscriber, cupti::Resource, id));
    }
}

void onCudaCallback(void* /*own*/, cupti::Domain domain, std::uint32_t id, const void* data) {
    guarded([&] {
        if (domain == cupti::Driver) {
            onDriverCall(*static_cast<const cupti::Call*>(data));
        } else if (domain == cupti::Resource && id == cupti::moduleLoaded) {
            const cupti::Module& module = *static_cast<const cupti::ResourceEvent*>(data)->module;
            lasting<CudaKernels>().noteLoaded({module.cubin, module.bytes});
        } else if (domain == cupti::Resource && id == cupti::moduleUnloading) {
            lasting<CudaKernels>().forgetHandles();
        }
    });
}

} // namespace tutti::probe

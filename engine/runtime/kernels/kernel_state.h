// A kernel's variants, and their compiled forms on each device.
#pragma once

#include "runtime/machine.h"
#include "runtime/work.h"

namespace tutti::tasks {

/// A step that is about to run, with its memory in place.
class Invocation : public runtime::Call {
public:
    virtual const Step& step() const = 0;
    /// Of a pipe or, on a device that is not the host, of a memory argument.
    virtual const BufferRange& buffer(std::size_t argument) const = 0;

protected:
    ~Invocation() = default;
};

/// A variant that is ready on one device.
class Executable {
public:
    virtual ~Executable() = default;

    virtual void run(const Invocation& invocation) = 0;
    /// Puts its work on the queue of a stream or of a graph, and waits for nothing. It is called only if `enqueues`.
    virtual void enqueue(const Invocation& /*invocation*/, Queue& /*queue*/) {}
    /// The share of the device's threads that its largest launch takes, if that is known.
    virtual std::optional<double> shareOfDevice(const Step& /*step*/) const { return std::nullopt; }
    virtual bool accepts(const runtime::Range& /*range*/) const { return true; }

    /// Of all that went into it. Times are learnt anew when it changes.
    std::string hash;
    /// What tuning measured, or 0. It stands in for a history until there is one.
    Nanoseconds expected{};
    /// It starts threads of its own, so the host runs one such at a time.
    bool wide = false;
    /// The first launch may be compiling, and teaches nothing.
    std::atomic<bool> warm = true;
    /// It can be enqueued ahead of the device.
    bool enqueues = false;
    /// Its launches share some memory of its own, so each must follow the one before.
    bool exclusive = false;
    /// It makes nothing but the same launches each time, so they can be replayed without it.
    bool replayable = false;
    /// Its first launch runs alone, so that a kernel which always faults is known at once.
    std::atomic<bool> hasRun = false;
    /// If it is set, its times are kept here and not in the history.
    std::unique_ptr<Timing> ownTiming;
    /// If it computes on several parts of a device at once: all of those, in the order of their numbers.
    std::vector<DeviceContext*> parts;
};

/// A variant. Calls come one at a time.
class Code {
public:
    virtual ~Code() = default;

    /// Null if it does not suit the device. The arguments' kinds and sizes are those of `step`.
    virtual std::unique_ptr<Executable> load(DeviceContext& context, const Step& step) = 0;

    std::string name;
};

struct KernelState {
    KernelState(std::shared_ptr<Machine> machine, std::string name, std::vector<std::unique_ptr<Code>> variants)
        : machine(std::move(machine)), name(std::move(name)), variants(std::move(variants)) {}
    KernelState(const KernelState&) = delete;
    KernelState& operator=(const KernelState&) = delete;
    ~KernelState();

    /// By variant. They last as long as the kernel.
    const std::vector<std::unique_ptr<Executable>>& executablesFor(DeviceContext& context, const Step& step);

    const std::shared_ptr<Machine> machine;
    const std::uint64_t serial = machine->newSerial();
    const std::string name;
    const std::vector<std::unique_ptr<Code>> variants;

private:
    std::mutex mutex_;
    /// By device, and by the arguments' kinds and sizes.
    std::map<std::pair<std::size_t, std::string>, std::vector<std::unique_ptr<Executable>>> loaded_;
};

std::unique_ptr<Code> makeHostCode(const runtime::Variant& variant);
std::unique_ptr<Code> makeStreamCode(const StreamFunctionSpec& spec);
/// Reads the source now, and compiles it for each device that asks.
std::unique_ptr<Code> makeSourceCode(const runtime::Variant& variant, const std::string& kernel,
                                     std::optional<Language> language = std::nullopt);
} // namespace tutti::tasks

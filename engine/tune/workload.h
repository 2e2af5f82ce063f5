// A kernel's arguments on a device, with all that is needed to run it repeatably and to judge what it did.
#pragma once

#include "device/comparer.h"
#include "store/records.h"
#include "tune/journal.h"

namespace tutti {

struct Verdict {
    Status status = Status::Ok;
    std::string text;
};

class Workload {
public:
    /// Unless it is given the device, it opens it.
    Workload(const DeviceInfo& info, std::vector<ArgumentSpec> arguments, bool flushCache, Journal& journal,
             std::shared_ptr<Device> device = nullptr);

    Device& device() { return *device_; }

    /// Makes this the kernel that is run, and fills its symbols.
    void load(const Binary& binary, Launch launch) { load(binary, std::move(launch), *device_, {}); }
    /// On a part of the device, and with `more` after its own arguments.
    void load(const Binary& binary, Launch launch, Device& part, const std::vector<Argument>& more);
    void unload() { kernel_.reset(); }
    /// Runs it, and keeps its outputs as the right answer wherever that is not given.
    void adoptAsReference();
    void saveExpected(std::size_t argument, const std::string& path) const;

    /// Puts every buffer back as it began. Write-only buffers are poisoned, so that a missing write shows.
    void reset();
    /// Restores the read-write buffers, and perhaps flushes the caches.
    void rewind();
    /// Rewinds, untimed, and runs the kernel.
    Nanoseconds run();
    /// These restore nothing.
    Nanoseconds launch(const std::string& name = {});
    bool runWorkgroups(const Kernel::NextWorkgroup& next) { return kernel_->runWorkgroups(arguments_, next); }

    /// Looks for writes outside the buffers or to read-only ones, and for wrong outputs.
    Verdict check();
    /// The recorded outputs and, if it is wanted, the largest difference between an output and its reference.
    Metrics metrics(bool withError) const;
    /// False once a kernel may have written where reset() does not reach. Later verdicts could then be unjust.
    bool trustworthy() const { return trustworthy_; }

private:
    /// A whole buffer that kernels are not given, and the hash that it must keep.
    struct Copy {
        std::unique_ptr<Buffer> buffer;
        BufferRange range;
        std::string hash;
    };

    struct Slot {
        const ArgumentSpec* spec = nullptr;
        std::unique_ptr<Buffer> guarded; ///< Guard bytes, the data, and guard bytes again.
        BufferRange data;
        std::vector<std::byte> guard;
        Copy initial;
        Copy expected;
    };

    std::unique_ptr<Buffer> allocate(std::size_t bytes);
    Copy upload(std::span<const std::byte> bytes);
    static void restore(Slot& slot);
    static void writeGuards(Slot& slot);
    std::optional<std::string> overrun(Slot& slot);
    std::optional<std::string> wrongValues(Slot& slot);
    bool copiesIntact() const;
    void flushCaches();
    const Slot& slotOf(std::size_t argument) const;

    Journal& journal_;
    std::vector<ArgumentSpec> specs_;
    std::shared_ptr<Device> device_;
    Comparer comparer_;
    std::vector<Slot> slots_;
    bool flushCache_;
    std::unique_ptr<Buffer> ballast_;
    std::unique_ptr<Kernel> kernel_;
    Launch launch_;
    std::vector<Argument> arguments_;
    bool trustworthy_ = true;
};

} // namespace tutti

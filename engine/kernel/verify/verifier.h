// A kernel's buffers on a device, with all that is needed to run a variant repeatably and to judge what it did.
#pragma once

#include "kernel/variant.h"
#include "kernel/verify/guarded_buffer.h"
#include "store/records.h"

namespace tutti {

struct Verdict {
    Status status = Status::Ok;
    std::string text;
};

enum class Caches { Warm, Cold };

/// A verifier with its inputs and right answers, from which another process can make the same one quickly.
struct SavedVerifier {
    std::string file; ///< It has the bytes of the buffers' copies.
    std::vector<ArgumentSpec> specs;
    std::map<std::size_t, SavedBuffer> buffers;
    std::optional<Binary> comparison;

    TUTTI_FIELDS(file, specs, buffers, comparison)
};

class Verifier {
public:
    /// The device must outlive it. `comparison` is another verifier's on that device, which saves compiling it again.
    Verifier(Device& device, const DeviceInfo& info, std::vector<ArgumentSpec> arguments, Journal& journal,
             std::optional<Binary> comparison = std::nullopt);
    Verifier(Device& device, const DeviceInfo& info, const SavedVerifier& saved, Journal& journal);
    SavedVerifier save(const std::string& file);
    std::optional<Binary> comparison() const { return comparer_->code(); }

    /// Makes this the variant that is run, gives it the buffers of its configuration, and resets them all.
    void load(const Variant& variant, Inputs inputs = Inputs::First) { load(variant, inputs, device_, {}); }
    /// On a part of the device, and with `more` after the verifier's own arguments.
    void load(const Variant& variant, Inputs inputs, Device& part, const std::vector<Argument>& more);
    void unload() { variant_.reset(); }

    /// Puts every buffer back as it began. Outputs and scratch are poisoned, so that a missing write shows.
    void reset(Inputs inputs = Inputs::First);
    Inputs inputs() const { return inputs_; }
    /// Poisons those again, and leaves the others.
    void poison();
    /// Restores the buffers that a launch both reads and writes, and perhaps empties the caches.
    void rewind(Caches caches);

    /// These restore nothing. Only the time of measure() leaves out the launch. A short variant may be measured in a
    /// batch, but never straight after its buffers or the caches were changed.
    Nanoseconds launch(const std::string& name = {});
    Nanoseconds measure();
    std::optional<LauncherCall> latestCall() const { return variant_->latestCall(); }
    bool runWorkgroups(const Kernel::NextWorkgroup& next) { return variant_->runWorkgroups(arguments_, next); }

    /// Looks for writes outside the buffers or to read-only ones, and for wrong outputs.
    Verdict check();
    /// The recorded outputs and, if it is wanted, the largest difference between an output and its reference.
    Metrics metrics(bool withError) const;
    /// False once a kernel may have written where reset() does not reach. Later verdicts could then be unjust.
    bool trustworthy() const { return trustworthy_; }

    /// For the ReferenceRunner, which gives the buffers their right answers. Both are by the argument's place.
    std::vector<ArgumentSpec>& specs() { return specs_; }
    std::map<std::size_t, GuardedBuffer>& buffers() { return buffers_; }
    bool hasSecondInputs() const;

private:
    void adoptLayout(std::size_t place, const ArgumentSpec& spec);
    Nanoseconds noteLaunch(const std::string& name, std::int64_t asked, Nanoseconds time);

    Device& device_;
    Journal& journal_;
    std::vector<ArgumentSpec> specs_;
    std::optional<Comparer> comparer_; ///< Every constructor makes it.
    std::map<std::size_t, GuardedBuffer> buffers_;
    Inputs inputs_ = Inputs::First; ///< Those that the buffers hold.
    std::unique_ptr<Buffer> ballast_;
    std::unique_ptr<LoadedVariant> variant_;
    Queue* queue_ = nullptr; ///< On which the variant runs.
    std::vector<Argument> arguments_;
    std::optional<Nanoseconds> lastSample_; ///< While the buffers and the caches are as it left them.
    bool trustworthy_ = true;
};

} // namespace tutti

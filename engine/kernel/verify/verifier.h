// A kernel's arguments on a device, with all that is needed to run it repeatably and to judge what it did.
#pragma once

#include "kernel/verify/guarded_buffer.h"
#include "kernel/verify/right_answer.h"
#include "store/records.h"

namespace tutti {

struct Verdict {
    Status status = Status::Ok;
    std::string text;
};

enum class Caches { Warm, Cold };

class Verifier {
public:
    /// Unless it is given the device, it opens it.
    Verifier(const DeviceInfo& info, std::vector<ArgumentSpec> arguments, Journal& journal,
             std::shared_ptr<Device> device = nullptr);

    Device& device() { return *device_; }

    /// Makes this the kernel that is run, and fills its symbols.
    void load(const Binary& binary, Launch launch) { load(binary, std::move(launch), *device_, {}); }
    /// On a part of the device, and with `more` after its own arguments.
    void load(const Binary& binary, Launch launch, Device& part, const std::vector<Argument>& more);
    void unload() { kernel_.reset(); }

    /// Runs it, and keeps its outputs as the right answer wherever that is not given.
    void adoptAsReference();
    /// Makes a second set of inputs, with the reference's outputs as their answer. There is none if no input can vary,
    /// if the device lacks the room, or if that answer would prove nothing.
    void addSecondInputs(const Binary& reference, const Launch& launch);
    bool hasSecondInputs() const { return hasSecondInputs_; }
    void saveExpected(std::size_t argument, Inputs inputs, const std::string& path) const;
    /// Once the right answers are known.
    CheckReport report() const;

    /// Puts every buffer back as it began. Write-only buffers are poisoned, so that a missing write shows.
    void reset(Inputs inputs = Inputs::First);
    Inputs inputs() const { return inputs_; }
    void poisonOutputs();
    /// Restores the read-write buffers, and perhaps empties the caches.
    void rewind(Caches caches);

    /// These restore nothing. Only the time of measure() leaves out the launch. A short kernel may be measured in a
    /// batch, but never straight after its buffers or the caches were changed.
    Nanoseconds launch(const std::string& name = {});
    Nanoseconds measure();
    bool runWorkgroups(const Kernel::NextWorkgroup& next) { return kernel_->runWorkgroups(arguments_, next); }

    /// Looks for writes outside the buffers or to read-only ones, and for wrong outputs.
    Verdict check();
    /// The recorded outputs and, if it is wanted, the largest difference between an output and its reference.
    Metrics metrics(bool withError) const;
    /// False once a kernel may have written where reset() does not reach. Later verdicts could then be unjust.
    bool trustworthy() const { return trustworthy_; }

private:
    void setAnswer(GuardedBuffer& output, Inputs inputs, std::span<const std::byte> answer, SoundnessTest& test);
    /// Once the inputs are on the device, `prepare` says whether there is an answer, and `answerFor` gives it.
    void trySecondInputs(const std::function<bool()>& prepare,
                         const std::function<Bytes(const GuardedBuffer&)>& answerFor);
    /// `runReference` runs it on the second inputs, and says whether that went well.
    void noteLongSums(const std::function<bool()>& runReference);
    /// Of the second inputs.
    std::size_t thinning() const;
    /// Widens an output's tolerances by what the second inputs have shown of its rounding errors.
    void allowForRounding(GuardedBuffer& output);
    bool canHaveSecondInputs() const;
    void fillSymbols();
    Nanoseconds noteLaunch(const std::string& name, std::int64_t asked, Nanoseconds time);

    Journal& journal_;
    std::vector<ArgumentSpec> specs_;
    std::shared_ptr<Device> device_;
    std::uint64_t memoryBytes_;
    Comparer comparer_;
    std::map<std::size_t, GuardedBuffer> buffers_; ///< By the argument's place.
    SoundnessTest soundness_;
    Json sketches_ = Json::object();
    bool hasSecondInputs_ = false;
    Inputs inputs_ = Inputs::First; ///< Those that the buffers hold.
    std::unique_ptr<Buffer> ballast_;
    std::unique_ptr<Kernel> kernel_;
    Launch launch_;
    std::map<std::size_t, std::string> symbols_;
    std::vector<Argument> arguments_;
    std::optional<Nanoseconds> lastSample_; ///< While the buffers and the caches are as it left them.
    bool trustworthy_ = true;
};

} // namespace tutti

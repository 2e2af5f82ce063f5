// Gives a verifier's outputs their right answers and their tolerances, from data or from a reference.
//
// It is the one place where a reference is run: for sweeps and scenarios, on a device and on the host.
#pragma once

#include "kernel/verify/right_answer.h"
#include "kernel/verify/verifier.h"

#include <future>

namespace tutti {

class ReferenceRunner {
public:
    /// Sets the answers that the arguments give as data. `memoryBytes` is the device's.
    ReferenceRunner(Verifier& verifier, std::uint64_t memoryBytes);

    /// Runs it, and keeps its outputs as the right answer wherever that is not given.
    void run(const Variant& reference);
    /// Makes a second set of inputs, with the reference's outputs as their answer. There is none if no input can vary,
    /// if the device lacks the room, or if that answer would prove nothing.
    void addSecondInputs(const Variant& reference);
    /// The report is complete once the right answers are known.
    CheckReport report() const;

private:
    void setAnswer(GuardedBuffer& output, Inputs inputs, std::span<const std::byte> answer, SoundnessTest& test);
    /// Once the inputs are on the device, `prepare` says whether there is an answer, and `answerFor` gives it.
    void trySecondInputs(const std::function<bool()>& prepare,
                         const std::function<Bytes(const GuardedBuffer&)>& answerFor);
    /// `runReference` runs it on the second inputs, and says whether that went well.
    void noteLongSums(const std::function<bool()>& runReference);
    /// The largest thinning among the second inputs, or 1.
    std::size_t thinning() const;
    /// Widens an output's tolerances by what the second inputs have shown of its rounding errors.
    void allowForRounding(GuardedBuffer& output);
    bool canHaveSecondInputs() const;

    Verifier& verifier_;
    std::vector<ArgumentSpec>& specs_;
    std::map<std::size_t, GuardedBuffer>& buffers_;
    std::uint64_t memoryBytes_;
    SoundnessTest soundness_;
    /// By place. They are drawn while a reference in Python runs, which may begin with seconds of imports.
    std::future<std::map<std::size_t, Bytes>> secondInputs_;
    Json sketches_ = Json::object();
};

} // namespace tutti

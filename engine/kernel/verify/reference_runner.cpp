#include "kernel/verify/reference_runner.h"

#include "core/error.h"
#include "kernel/verify/buffer_contents.h"
#include "kernel/verify/long_sums.h"
#include "store/sketch.h"

#include <fmt/format.h>

#include <cmath>

namespace tutti {
namespace {

std::map<std::size_t, Bytes> drawSecondInputs(const std::vector<ArgumentSpec>& specs) {
    std::map<std::size_t, Bytes> inputs;
    for (const auto& [place, fill] : secondInputsOf(specs)) {
        inputs[place] = contentsOf(specs[place], fill);
    }
    return inputs;
}

} // namespace

ReferenceRunner::ReferenceRunner(Verifier& verifier, std::uint64_t memoryBytes)
    : verifier_(verifier), specs_(verifier.specs()), buffers_(verifier.buffers()), memoryBytes_(memoryBytes) {
    for (auto& [place, buffer] : buffers_) {
        if (const ArgumentSpec& spec = buffer.spec(); spec.expected) {
            setAnswer(buffer, Inputs::First, contentsOf(spec, *spec.expected), soundness_);
        }
    }
    if (std::ranges::any_of(specs_, [](const ArgumentSpec& spec) { return spec.secondExpected.has_value(); })) {
        trySecondInputs([] { return true; },
                        [](const GuardedBuffer& output) {
                            return contentsOf(output.spec(), output.spec().secondExpected.value());
                        });
    }
}

void ReferenceRunner::setAnswer(GuardedBuffer& output, Inputs inputs, std::span<const std::byte> answer,
                                SoundnessTest& test) {
    const ArgumentSpec& spec = output.spec();
    const double terms = termsOf(specs_, spec) / static_cast<double>(inputs == Inputs::Second ? thinning() : 1);
    Tolerance& tolerance = output.tolerance(inputs);
    tolerance = toleranceFor(spec, spec.tolerance.scaled ? typicalMagnitude(spec.type, answer) : 0, terms);
    auto tested = std::async(std::launch::async,
                             [&, initial = output.initial(inputs)] { test.add(spec, tolerance, initial, answer); });
    output.setExpected(inputs, answer);
    if (inputs == Inputs::First) {
        sketches_[spec.name] = sketchOf(spec.type, tolerance, answer);
    }
    tested.get();
}

void ReferenceRunner::run(const Variant& reference) {
    if (reference.spec.language == Language::Python && canHaveSecondInputs() && !mayHaveLongSums(specs_)) {
        secondInputs_ = std::async(std::launch::async, drawSecondInputs, specs_);
    }
    verifier_.load(reference);
    verifier_.launch("reference");
    if (const Verdict verdict = verifier_.check(); verdict.status != Status::Ok) {
        throw Error::badInput(verdict.text);
    }
    for (auto& [place, buffer] : buffers_) {
        const ArgumentSpec& spec = buffer.spec();
        if (!spec.isVerified() || spec.expected) {
            continue;
        }
        const Bytes answer = buffer.contents();
        if (spec.access == Access::Write && !spec.sparse && isPoison(spec.type, answer)) {
            throw Error::badInput(fmt::format("It wrote nothing to '{}', or it read it first: a buffer that is read "
                                              "needs the access \"read_write\".",
                                              spec.name));
        }
        setAnswer(buffer, Inputs::First, answer, soundness_);
    }
}

void ReferenceRunner::addSecondInputs(const Variant& reference) {
    const auto runReference = [&] {
        verifier_.load(reference, Inputs::Second); // Afresh, since it may keep state.
        verifier_.launch("reference");
        return verifier_.check().status == Status::Ok;
    };
    const auto contents = [](const GuardedBuffer& output) { return output.contents(); };
    if (canHaveSecondInputs() && mayHaveLongSums(specs_)) {
        noteLongSums(runReference);
    }
    trySecondInputs(runReference, contents);
    if (!verifier_.hasSecondInputs() && thinning() > 1) {
        for (ArgumentSpec& spec : specs_) {
            spec.longSum = {};
        }
        trySecondInputs(runReference, contents);
    }
    verifier_.reset();
}

void ReferenceRunner::noteLongSums(const std::function<bool()>& runReference) {
    SumProbe probe;
    for (const auto& [place, buffer] : buffers_) {
        if (buffer.spec().isVerified()) {
            probe.before[place] = buffer.initial(Inputs::First);
            probe.whole[place] = buffer.expected(Inputs::First);
        }
    }
    probe.answersFor = [&](const BufferContents& inputs) -> std::optional<BufferContents> {
        for (const auto& [place, bytes] : inputs) {
            buffers_.at(place).setInitial(Inputs::Second, bytes);
        }
        if (!runReference()) {
            return std::nullopt;
        }
        BufferContents answers = probe.whole;
        for (auto& [place, answer] : answers) {
            answer = buffers_.at(place).contents();
        }
        return answers;
    };
    for (const auto& [place, sum] : findLongSums(specs_, probe)) {
        specs_[place].longSum = sum;
    }
}

std::size_t ReferenceRunner::thinning() const {
    std::size_t most = 1;
    for (const ArgumentSpec& spec : specs_) {
        most = std::max(most, spec.longSum.thinning);
    }
    return most;
}

bool ReferenceRunner::canHaveSecondInputs() const {
    const std::map<std::size_t, Fill> inputs = secondInputsOf(specs_);
    std::size_t needed = 0;
    for (const auto& [place, buffer] : buffers_) {
        const ArgumentSpec& spec = buffer.spec();
        const std::size_t initials = spec.isPoisoned() ? 0 : 1 + inputs.count(place);
        needed += spec.bytes() * (1 + initials + (spec.isVerified() ? 2 : 0));
    }
    return !inputs.empty() && soundness_.flaw().empty() && needed <= memoryBytes_ / 4 * 3;
}

void ReferenceRunner::trySecondInputs(const std::function<bool()>& prepare,
                                      const std::function<Bytes(const GuardedBuffer&)>& answerFor) {
    if (!canHaveSecondInputs()) {
        return;
    }
    for (const auto& [place, bytes] : secondInputs_.valid() ? secondInputs_.get() : drawSecondInputs(specs_)) {
        buffers_.at(place).setInitial(Inputs::Second, bytes);
    }
    SoundnessTest test;
    const bool prepared = prepare();
    for (auto& [place, buffer] : buffers_) {
        if (prepared && buffer.spec().isVerified()) {
            setAnswer(buffer, Inputs::Second, answerFor(buffer), test);
        }
    }
    const bool sound = prepared && test.flaw().empty();
    for (auto& [place, buffer] : buffers_) {
        if (!sound) {
            buffer.dropSecondInputs();
        } else if (buffer.spec().isVerified()) {
            allowForRounding(buffer);
        }
    }
}

// A lone sum may cancel by chance, and then be far smaller than its rounding errors suggest.
void ReferenceRunner::allowForRounding(GuardedBuffer& output) {
    constexpr std::size_t fewElements = 16;
    const ArgumentSpec& spec = output.spec();
    Tolerance& first = output.tolerance(Inputs::First);
    Tolerance& second = output.tolerance(Inputs::Second);
    if (const auto thinned = static_cast<double>(thinning()); thinned > 1) {
        const double terms = termsOf(specs_, spec);
        const double chance = spec.longSum.chance;
        first.absolute = std::max(first.absolute, toleranceFor(spec, chance, terms).absolute);
        second.absolute =
            std::max(second.absolute, toleranceFor(spec, chance / std::sqrt(thinned), terms / thinned).absolute);
        if (spec.tolerance.scaled && first.relative == traitsOf(spec.type).defaultTolerance.relative) {
            first.relative = std::max(first.relative, spec.longSum.loss);
        }
    } else if (spec.length < fewElements) {
        first.absolute = second.absolute = std::max(first.absolute, second.absolute);
    }
}

CheckReport ReferenceRunner::report() const {
    CheckReport report{.flaw = soundness_.flaw(), .secondInputs = verifier_.hasSecondInputs(), .sketches = sketches_};
    for (const auto& [place, buffer] : buffers_) {
        if (buffer.hasExpected(Inputs::First)) {
            report.tolerances[buffer.spec().name] = buffer.tolerance(Inputs::First).describe();
        } else if (buffer.spec().isVerified()) {
            report.unchecked.push_back("'" + buffer.spec().name + "'");
        }
    }
    return report;
}

} // namespace tutti

#include "kernel/verify/verifier.h"

#include "core/error.h"
#include "device/backends.h"
#include "kernel/plan/argument_plan.h"
#include "kernel/verify/long_sums.h"
#include "store/sketch.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fstream>

namespace tutti {

Verifier::Verifier(const DeviceInfo& info, std::vector<ArgumentSpec> arguments, Journal& journal,
                   std::shared_ptr<Device> device)
    : journal_(journal), specs_(std::move(arguments)), device_(device ? std::move(device) : openDevice(info)),
      memoryBytes_(info.memoryBytes), comparer_(info.type == DeviceType::Cpu ? Comparer() : Comparer(*device_, info)) {
    for (std::size_t place = 0; place < specs_.size(); ++place) {
        const ArgumentSpec& spec = specs_[place];
        if (!spec.isBuffer()) {
            continue;
        }
        GuardedBuffer& buffer = buffers_.try_emplace(place, spec, buffers_.size(), *device_, journal_).first->second;
        if (spec.access != Access::Write) {
            buffer.setInitial(Inputs::First, contentsOf(spec, spec.fill));
        }
        if (spec.expected) {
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

void Verifier::setAnswer(GuardedBuffer& output, Inputs inputs, std::span<const std::byte> answer, SoundnessTest& test) {
    const ArgumentSpec& spec = output.spec();
    const double terms = termsOf(specs_, spec) / static_cast<double>(inputs == Inputs::Second ? thinning() : 1);
    Tolerance& tolerance = output.tolerance(inputs);
    tolerance = toleranceFor(spec, spec.tolerance.scaled ? typicalMagnitude(spec.type, answer) : 0, terms);
    test.add(spec, tolerance, output.initial(inputs), answer);
    output.setExpected(inputs, answer);
    if (inputs == Inputs::First) {
        sketches_[spec.name] = sketchOf(spec.type, tolerance, answer);
    }
}

void Verifier::load(const Binary& binary, Launch launch, Device& part, const std::vector<Argument>& more) {
    kernel_.reset();
    kernel_ = part.load(binary);
    launch_ = std::move(launch);
    symbols_ = binary.symbols;
    fillSymbols();
    arguments_.clear();
    for (std::size_t place = 0; place < specs_.size(); ++place) {
        const PassedValue& value = launch_.values.contains(place) ? launch_.values.at(place) : specs_[place].value;
        if (!symbols_.contains(place)) {
            arguments_.push_back(specs_[place].isBuffer() ? buffers_.at(place).data() : argumentOf(value));
        }
    }
    arguments_.insert(arguments_.end(), more.begin(), more.end());
}

void Verifier::fillSymbols() {
    for (const auto& [place, name] : symbols_) {
        const PassedValue& value = launch_.values.contains(place) ? launch_.values.at(place) : specs_.at(place).value;
        kernel_->setSymbol(name, specs_[place].isBuffer() ? buffers_.at(place).initial(inputs_) : value.bytes);
    }
}

void Verifier::adoptAsReference() {
    reset();
    launch("reference");
    if (const Verdict verdict = check(); verdict.status != Status::Ok) {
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

void Verifier::addSecondInputs(const Binary& reference, const Launch& launch) {
    const auto runReference = [&] {
        reset(Inputs::Second);
        load(reference, launch); // Afresh, since it may keep state.
        this->launch("reference");
        return check().status == Status::Ok;
    };
    const auto contents = [](const GuardedBuffer& output) { return output.contents(); };
    if (canHaveSecondInputs() && mayHaveLongSums(specs_)) {
        noteLongSums(runReference);
    }
    trySecondInputs(runReference, contents);
    if (!hasSecondInputs_ && thinning() > 1) {
        for (ArgumentSpec& spec : specs_) {
            spec.longSum = {};
        }
        trySecondInputs(runReference, contents);
    }
    reset();
}

void Verifier::noteLongSums(const std::function<bool()>& runReference) {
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

std::size_t Verifier::thinning() const {
    std::size_t most = 1;
    for (const ArgumentSpec& spec : specs_) {
        most = std::max(most, spec.longSum.thinning);
    }
    return most;
}

bool Verifier::canHaveSecondInputs() const {
    const std::map<std::size_t, Fill> inputs = secondInputsOf(specs_);
    std::size_t needed = 0;
    for (const auto& [place, buffer] : buffers_) {
        const ArgumentSpec& spec = buffer.spec();
        const std::size_t initials = spec.access == Access::Write ? 0 : 1 + inputs.count(place);
        needed += spec.bytes() * (1 + initials + (spec.isVerified() ? 2 : 0));
    }
    return !inputs.empty() && soundness_.flaw().empty() && needed <= memoryBytes_ / 4 * 3;
}

void Verifier::trySecondInputs(const std::function<bool()>& prepare,
                               const std::function<Bytes(const GuardedBuffer&)>& answerFor) {
    if (!canHaveSecondInputs()) {
        return;
    }
    for (const auto& [place, fill] : secondInputsOf(specs_)) {
        buffers_.at(place).setInitial(Inputs::Second, contentsOf(specs_[place], fill));
    }
    SoundnessTest test;
    const bool prepared = prepare();
    for (auto& [place, buffer] : buffers_) {
        if (prepared && buffer.spec().isVerified()) {
            setAnswer(buffer, Inputs::Second, answerFor(buffer), test);
        }
    }
    hasSecondInputs_ = prepared && test.flaw().empty();
    for (auto& [place, buffer] : buffers_) {
        if (!hasSecondInputs_) {
            buffer.dropSecondInputs();
        } else if (buffer.spec().isVerified()) {
            allowForRounding(buffer);
        }
    }
}

// A lone sum may cancel by chance, and then be far smaller than its rounding errors suggest.
void Verifier::allowForRounding(GuardedBuffer& output) {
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

void Verifier::saveExpected(std::size_t argument, Inputs inputs, const std::string& path) const {
    const Bytes bytes = buffers_.at(argument).expected(inputs);
    if (!std::ofstream(path).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush()) {
        throw Error::failure("cannot keep the reference's output: " + systemMessage(errno));
    }
}

CheckReport Verifier::report() const {
    CheckReport report{.flaw = soundness_.flaw(), .secondInputs = hasSecondInputs_, .sketches = sketches_};
    for (const auto& [place, buffer] : buffers_) {
        if (thinning() > 1) {
            report.longSums[buffer.spec().name] = toJson(buffer.spec().longSum);
        }
        if (buffer.hasExpected(Inputs::First)) {
            report.tolerances[buffer.spec().name] = buffer.tolerance(Inputs::First).describe();
        } else if (buffer.spec().isVerified()) {
            report.unchecked.push_back("'" + buffer.spec().name + "'");
        }
    }
    return report;
}

void Verifier::reset(Inputs inputs) {
    lastSample_.reset();
    for (auto& [place, buffer] : buffers_) {
        buffer.restore(inputs);
    }
    if (std::exchange(inputs_, inputs) != inputs) {
        fillSymbols();
    }
}

void Verifier::poisonOutputs() {
    lastSample_.reset();
    for (auto& [place, buffer] : buffers_) {
        if (buffer.spec().access == Access::Write) {
            buffer.restore(inputs_);
        }
    }
}

void Verifier::rewind(Caches caches) {
    for (auto& [place, buffer] : buffers_) {
        if (buffer.spec().access == Access::ReadWrite) {
            buffer.restore(inputs_);
            lastSample_.reset();
        }
    }
    if (caches == Caches::Warm) {
        return;
    }
    lastSample_.reset();
    const auto leave = [](auto& entry) { return entry.second.leaveCaches(); };
    if (!std::ranges::all_of(buffers_, leave)) {
        constexpr std::size_t ballastBytes = 256 * mebibyte; // No GPU's last cache is larger.
        if (!ballast_) {
            ballast_ = device_->allocate(ballastBytes);
        }
        ballast_->fill(0, ballastBytes, std::byte{0});
    }
}

Nanoseconds Verifier::launch(const std::string& name) {
    const std::int64_t asked = profiling::now();
    return noteLaunch(name, asked, kernel_->run(launch_, arguments_));
}

Nanoseconds Verifier::measure() {
    constexpr Nanoseconds shortKernel = std::chrono::microseconds(20);
    const std::int64_t asked = profiling::now();
    const bool inBatch = lastSample_ && *lastSample_ < shortKernel;
    lastSample_ = inBatch ? kernel_->measureInBatch(launch_, arguments_) : kernel_->measure(launch_, arguments_);
    return noteLaunch({}, asked, *lastSample_);
}

Nanoseconds Verifier::noteLaunch(const std::string& name, std::int64_t asked, Nanoseconds time) {
    // The device's timer gives the length, and the host's clock places the end.
    journal_.note(profiling::Operation::Kernel, name, std::max(asked, profiling::now() - time.count()));
    return time;
}

Metrics Verifier::metrics(bool withError) const {
    Metrics found;
    for (const auto& [place, buffer] : buffers_) {
        const ElementType type = buffer.spec().type;
        const std::size_t size = traitsOf(type).size;
        if (buffer.spec().recorded) {
            const Bytes first = buffer.contents(size);
            if (const auto value = static_cast<double>(loadElement(type, first.data()));
                std::isfinite(value) && !isPoison(type, first)) {
                found[buffer.spec().name] = value;
            }
        } else if (withError && buffer.hasExpected(inputs_)) {
            const Bytes values = buffer.contents();
            const Bytes expected = buffer.expected(inputs_);
            double& largest = found[errorColumn];
            for (std::size_t at = 0; at < values.size(); at += size) { // Matching NaNs and infinities count as equal.
                const long double gap = std::abs(loadElement(type, &values[at]) - loadElement(type, &expected[at]));
                largest = std::fmax(largest, static_cast<double>(gap));
            }
        }
    }
    return found;
}

Verdict Verifier::check() {
    Verdict verdict;
    for (auto& [place, buffer] : buffers_) { // All are looked at, since that also mends their guards.
        if (const auto overrun = buffer.findOverrun()) {
            verdict = {Status::RuntimeError, overrun->text};
            trustworthy_ = trustworthy_ && overrun->contained;
        }
    }
    for (auto& [place, buffer] : buffers_) {
        if (const auto complaint =
                verdict.status == Status::Ok ? buffer.findWrongValues(comparer_, inputs_) : std::nullopt) {
            verdict = {Status::WrongResult, *complaint};
        }
    }
    if (verdict.status != Status::Ok) {
        trustworthy_ = trustworthy_ &&
                       std::ranges::all_of(buffers_, [](const auto& entry) { return entry.second.copiesAreIntact(); });
    }
    return verdict;
}

} // namespace tutti

#include "kernel/verify/verifier.h"

#include "core/error.h"
#include "core/files.h"
#include "core/lists.h"
#include "kernel/kinds/kinds.h"
#include "kernel/verify/buffer_contents.h"
#include "kernel/verify/right_answer.h"

#include <cmath>
#include <fstream>
#include <future>

namespace tutti {

Verifier::Verifier(Device& device, const DeviceInfo& info, std::vector<ArgumentSpec> arguments, Journal& journal,
                   std::optional<Binary> comparison)
    : device_(device), journal_(journal), specs_(std::move(arguments)) {
    std::future<std::optional<Binary>> compiling;
    if (info.type != DeviceType::Cpu && !comparison) {
        // NVIDIA's compilers can work while the buffers are filled. LLVM in AMD's replaces its thread's signal stack.
        const std::launch when = info.isNvidiaGpu() ? std::launch::async : std::launch::deferred;
        compiling = std::async(when, Comparer::compileFor, info);
    }
    for (std::size_t place = 0; place < specs_.size(); ++place) {
        if (specs_[place].isBuffer()) {
            buffers_.try_emplace(place, specs_[place], place, device_, journal_);
        }
    }
    for (auto& [place, buffer] : buffers_) {
        if (const std::vector<std::size_t>& targets = buffer.spec().pointsInto; !targets.empty()) {
            buffer.link(listOf(targets, [this](std::size_t target) { return buffers_.at(target).data(); }));
        }
    }
    comparer_.emplace(device, info, compiling.valid() ? compiling.get() : std::move(comparison));
}

Verifier::Verifier(Device& device, const DeviceInfo& info, const SavedVerifier& saved, Journal& journal)
    : device_(device), journal_(journal), specs_(saved.specs),
      comparer_(std::in_place, device, info, saved.comparison) {
    std::ifstream copies(saved.file, std::ios::binary);
    for (const auto& [place, buffer] : saved.buffers) {
        buffers_.try_emplace(place, specs_.at(place), place, device_, journal_, buffer, copies);
    }
    if (!copies) {
        throw Error::failure("cannot read the buffers that an earlier worker saved");
    }
}

SavedVerifier Verifier::save(const std::string& file) {
    SavedVerifier saved{.file = file, .specs = specs_, .comparison = comparer_->code()};
    std::ofstream copies(file, std::ios::binary);
    for (auto& [place, buffer] : buffers_) {
        saved.buffers[place] = buffer.save(copies);
    }
    if (!copies.flush()) {
        throw Error::failure("cannot save the buffers: " + systemMessage(errno));
    }
    return saved;
}

bool Verifier::hasSecondInputs() const {
    return std::ranges::any_of(buffers_, [](const auto& entry) { return entry.second.hasExpected(Inputs::Second); });
}

void Verifier::adoptLayout(std::size_t place, const ArgumentSpec& spec) {
    if (buffers_.contains(place) && specs_[place].value.text == spec.value.text) {
        return;
    }
    buffers_.erase(place);
    specs_[place] = spec;
    GuardedBuffer buffer(specs_[place], place, device_, journal_);
    if (const auto second = secondInputsOf(specs_); hasSecondInputs() && second.contains(place)) {
        buffer.setInitial(Inputs::Second, contentsOf(spec, second.at(place)));
    }
    buffers_.emplace(place, std::move(buffer));
}

void Verifier::load(const Variant& variant, Inputs inputs, Device& part, const std::vector<Argument>& more) {
    variant_.reset();
    arguments_.clear();
    for (std::size_t place = 0; place < specs_.size(); ++place) {
        const ArgumentSpec& own = variant.spec.arguments.at(place);
        if (own.isBuffer() && own.varies) {
            adoptLayout(place, own);
        }
        arguments_.push_back(own.isBuffer() ? buffers_.at(place).data() : argumentOf(own.value));
    }
    append(arguments_, more);
    reset(inputs);
    variant_ = loadVariant(variant, part);
    variant_->setSymbols(device_.queue(), arguments_);
    queue_ = &part.queue();
    if (&part != &device_) { // Its queue is in no order with the resets.
        device_.queue().finish();
    }
}

void Verifier::reset(Inputs inputs) {
    lastSample_.reset();
    for (auto& [place, buffer] : buffers_) {
        buffer.restore(inputs);
    }
    if (std::exchange(inputs_, inputs) != inputs && variant_) {
        variant_->setSymbols(device_.queue(), arguments_);
    }
}

void Verifier::poison() {
    lastSample_.reset();
    for (auto& [place, buffer] : buffers_) {
        if (buffer.spec().isPoisoned()) {
            buffer.restore(inputs_);
        }
    }
}

void Verifier::rewind(Caches caches) {
    for (auto& [place, buffer] : buffers_) {
        if (buffer.spec().access == Access::ReadWrite || buffer.spec().filled) {
            buffer.restore(inputs_);
            lastSample_.reset();
        }
    }
    if (caches == Caches::Warm) {
        return;
    }
    lastSample_.reset();
    if (variant_) {
        variant_->expectColdCaches();
    }
    const auto leave = [](auto& entry) { return entry.second.leaveCaches(); };
    if (!std::ranges::all_of(buffers_, leave)) {
        constexpr std::size_t ballastBytes = 256 * mebibyte; // No GPU's last cache is larger.
        if (!ballast_) {
            ballast_ = device_.allocate(ballastBytes);
        }
        device_.queue().fill({ballast_.get(), 0, ballastBytes}, std::byte{0});
    }
}

Nanoseconds Verifier::launch(const std::string& name) {
    const std::int64_t asked = profiling::now();
    return noteLaunch(name, asked, variant_->enqueue(*queue_, arguments_, std::nullopt).duration());
}

Nanoseconds Verifier::measure() {
    constexpr Nanoseconds shortKernel = std::chrono::microseconds(20);
    const std::int64_t asked = profiling::now();
    const bool inBatch = lastSample_ && *lastSample_ < shortKernel;
    lastSample_ = variant_->measure(*queue_, arguments_, inBatch ? Batching::Allowed : Batching::Never);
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
            verdict = {Status::RuntimeError, "It " + overrun->text + "."};
            trustworthy_ = trustworthy_ && overrun->contained;
        }
    }
    for (auto& [place, buffer] : buffers_) {
        if (verdict.status != Status::Ok) {
            break;
        }
        if (const auto complaint = buffer.findWrongValues(*comparer_, inputs_)) {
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

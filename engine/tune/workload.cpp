#include "tune/workload.h"

#include "core/error.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/text.h"
#include "device/backends.h"
#include "tune/argument_plan.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

namespace tutti {
namespace {

constexpr std::size_t guardBytes = 4 * BufferRange::alignment;

/// All ones is a NaN in every floating type. For integers it would be -1, which is too often a right answer.
std::byte poisonOf(ElementType type) {
    return isFloating(type) ? std::byte{0xff} : std::byte{0xa5};
}

/// Ordinary numbers, different for each buffer, so that copying one guard onto another or adding to it shows.
std::vector<std::byte> guardPattern(ElementType type, std::size_t index) {
    std::vector<std::byte> bytes(guardBytes);
    for (std::size_t offset = 0; offset < guardBytes; offset += traitsOf(type).size) {
        storeElement(type, 37 + index % 80 + (isFloating(type) ? 1 / 3.0L : 0), &bytes[offset]);
    }
    return bytes;
}

std::vector<std::byte> download(const BufferRange& range) {
    std::vector<std::byte> bytes(range.size);
    range.buffer->read(range.offset, bytes);
    return bytes;
}

std::string hashOf(std::span<const std::byte> bytes) {
    return contentHash({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

bool allPoison(std::span<const std::byte> bytes, ElementType type) {
    return std::ranges::all_of(bytes, [poison = poisonOf(type)](std::byte byte) { return byte == poison; });
}

std::string show(long double value, ElementType type) {
    if (!isFloating(type)) {
        return fmt::format("{:.0f}", value);
    }
    return type == ElementType::Float64 ? fmt::format("{}", static_cast<double>(value))
                                        : fmt::format("{}", static_cast<float>(value));
}

} // namespace

Workload::Workload(const DeviceInfo& info, std::vector<ArgumentSpec> arguments, bool flushCache, Journal& journal,
                   std::shared_ptr<Device> device)
    : journal_(journal), specs_(std::move(arguments)), device_(device ? std::move(device) : openDevice(info)),
      comparer_(info.type == DeviceType::Cpu ? Comparer() : Comparer(*device_, info)), flushCache_(flushCache) {
    for (const ArgumentSpec& spec : specs_) {
        if (!spec.isBuffer()) {
            continue;
        }
        Slot slot{.spec = &spec,
                  .guarded = allocate(spec.bytes() + 2 * guardBytes),
                  .guard = guardPattern(spec.type, slots_.size()),
                  .initial = upload(spec.access == Access::Write ? Bytes(spec.bytes(), poisonOf(spec.type))
                                                                 : contentsOf(spec, spec.fill))};
        if (spec.expected) {
            slot.expected = upload(contentsOf(spec, *spec.expected));
        }
        slot.data = {slot.guarded.get(), guardBytes, spec.bytes()};
        writeGuards(slot);
        slots_.push_back(std::move(slot));
    }
}

const Workload::Slot& Workload::slotOf(std::size_t argument) const {
    return *std::ranges::find(slots_, &specs_.at(argument), &Slot::spec);
}

void Workload::load(const Binary& binary, Launch launch, Device& part, const std::vector<Argument>& more) {
    kernel_.reset();
    kernel_ = part.load(binary);
    launch_ = std::move(launch);
    arguments_.clear();
    for (std::size_t place = 0; place < specs_.size(); ++place) {
        const ArgumentSpec& spec = specs_[place];
        const PassedValue& value = launch_.values.contains(place) ? launch_.values.at(place) : spec.value;
        if (binary.symbols.contains(place)) {
            kernel_->setSymbol(binary.symbols.at(place),
                               spec.isBuffer() ? download(slotOf(place).initial.range) : value.bytes);
        } else {
            arguments_.push_back(spec.isBuffer() ? slotOf(place).data : argumentOf(value));
        }
    }
    arguments_.insert(arguments_.end(), more.begin(), more.end());
}

std::unique_ptr<Buffer> Workload::allocate(std::size_t bytes) {
    const std::int64_t start = profiling::now();
    std::unique_ptr<Buffer> buffer = device_->allocate(bytes);
    journal_.note(profiling::Operation::Allocate, "allocate", start, bytes);
    return buffer;
}

Workload::Copy Workload::upload(std::span<const std::byte> bytes) {
    Copy copy{.buffer = allocate(bytes.size()), .hash = hashOf(bytes)};
    const std::int64_t start = profiling::now();
    copy.buffer->write(0, bytes);
    journal_.note(profiling::Operation::Copy, "upload", start, bytes.size());
    copy.range = {copy.buffer.get(), 0, bytes.size()};
    return copy;
}

void Workload::restore(Slot& slot) {
    slot.guarded->copy(guardBytes, *slot.initial.buffer, 0, slot.data.size);
}

void Workload::writeGuards(Slot& slot) {
    slot.guarded->write(0, slot.guard);
    slot.guarded->write(guardBytes + slot.data.size, slot.guard);
}

void Workload::adoptAsReference() {
    reset();
    launch("reference");
    if (const Verdict verdict = check(); verdict.status != Status::Ok) {
        throw Error::badInput(verdict.text);
    }
    for (Slot& slot : slots_) {
        if (slot.spec->isVerified() && !slot.spec->expected) {
            const std::vector<std::byte> bytes = download(slot.data);
            if (slot.spec->access == Access::Write && allPoison(bytes, slot.spec->type)) {
                throw Error::badInput(
                    fmt::format("It wrote nothing to '{}', or it read it first: a buffer that is read "
                                "needs the access \"read_write\".",
                                slot.spec->name));
            }
            slot.expected = upload(bytes);
        }
    }
}

void Workload::saveExpected(std::size_t argument, const std::string& path) const {
    const std::vector<std::byte> bytes = download(slotOf(argument).expected.range);
    if (!std::ofstream(path).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush()) {
        throw Error::failure("cannot keep the reference's output: " + systemMessage(errno));
    }
}

void Workload::flushCaches() {
    constexpr std::size_t ballastBytes = 256 * mebibyte; // No GPU's last cache is larger.
    const auto leave = [](const Slot& slot) { return slot.guarded->leaveCaches(guardBytes + slot.data.size); };
    if (!std::ranges::all_of(slots_, leave)) {
        ballast_ = ballast_ ? std::move(ballast_) : allocate(ballastBytes);
        ballast_->fill(0, ballastBytes, std::byte{0});
    }
}

void Workload::reset() {
    std::ranges::for_each(slots_, restore);
}

void Workload::rewind() {
    for (Slot& slot : slots_) {
        if (slot.spec->access == Access::ReadWrite) {
            restore(slot);
        }
    }
    if (flushCache_) {
        flushCaches();
    }
}

Nanoseconds Workload::run() {
    rewind();
    return launch();
}

Nanoseconds Workload::launch(const std::string& name) {
    const std::int64_t asked = profiling::now();
    const Nanoseconds time = kernel_->run(launch_, arguments_);
    // The device's timer gives the length, and the host's clock places the end.
    journal_.note(profiling::Operation::Kernel, name, std::max(asked, profiling::now() - time.count()));
    return time;
}

std::optional<std::string> Workload::overrun(Slot& slot) {
    std::optional<std::string> complaint;
    for (const bool after : {false, true}) {
        const std::vector<std::byte> found =
            download({slot.guarded.get(), after ? guardBytes + slot.data.size : 0, guardBytes});
        if (std::memcmp(found.data(), slot.guard.data(), guardBytes) == 0) {
            continue;
        }
        const auto first = std::ranges::mismatch(found, slot.guard).in1 - found.begin();
        const auto last =
            std::mismatch(found.rbegin(), found.rend(), slot.guard.rbegin()).first.base() - found.begin() - 1;
        const auto size = static_cast<std::ptrdiff_t>(traitsOf(slot.spec->type).size);
        const std::ptrdiff_t index = after ? static_cast<std::ptrdiff_t>(slot.spec->length) + first / size
                                           : last / size - static_cast<std::ptrdiff_t>(guardBytes) / size;
        complaint = fmt::format("It wrote to {}[{}], outside the buffer's {}.", slot.spec->name, index,
                                counted(slot.spec->length, "element"));
        // Writes that reach the outer half of a guard may have gone on past it.
        constexpr std::ptrdiff_t half = guardBytes / 2;
        trustworthy_ = trustworthy_ && (after ? last < half : first >= half);
    }
    if (complaint) {
        writeGuards(slot);
    }
    return complaint;
}

std::optional<std::string> Workload::wrongValues(Slot& slot) {
    const ArgumentSpec& spec = *slot.spec;
    if (spec.access == Access::Read) {
        const auto changed = comparer_.compare(slot.data, slot.initial.range, spec.type, {});
        return changed ? std::optional(fmt::format("It changed {}[{}], which the project declares read-only.",
                                                   spec.name, changed->index))
                       : std::nullopt;
    }
    const auto wrong = slot.expected.buffer
                           ? comparer_.compare(slot.data, slot.expected.range, spec.type, spec.tolerance)
                           : std::nullopt;
    if (!wrong) {
        return std::nullopt;
    }
    const std::size_t size = traitsOf(spec.type).size;
    const bool unwritten = spec.access == Access::Write &&
                           allPoison(download({slot.guarded.get(), guardBytes + wrong->index * size, size}), spec.type);
    return fmt::format("{}[{}] {}, but the reference gives {}. Wrong: {} of {} (tolerance {}).", spec.name,
                       wrong->index, unwritten ? "was never written" : "is " + show(wrong->found, spec.type),
                       show(wrong->expected, spec.type), withThousands(wrong->count), counted(spec.length, "element"),
                       spec.tolerance.describe());
}

Metrics Workload::metrics(bool withError) const {
    Metrics found;
    for (const Slot& slot : slots_) {
        const ElementType type = slot.spec->type;
        const std::size_t size = traitsOf(type).size;
        if (slot.spec->recorded) {
            const Bytes first = download({slot.guarded.get(), guardBytes, size});
            if (const auto value = static_cast<double>(loadElement(type, first.data()));
                std::isfinite(value) && !allPoison(first, type)) {
                found[slot.spec->name] = value;
            }
        } else if (withError && slot.expected.buffer) {
            const Bytes values = download(slot.data);
            const Bytes expected = download(slot.expected.range);
            double& largest = found[errorColumn];
            for (std::size_t at = 0; at < values.size(); at += size) { // Matching NaNs and infinities count as equal.
                const long double gap = std::abs(loadElement(type, &values[at]) - loadElement(type, &expected[at]));
                largest = std::fmax(largest, static_cast<double>(gap));
            }
        }
    }
    return found;
}

bool Workload::copiesIntact() const {
    const auto intact = [](const Copy& copy) { return !copy.buffer || hashOf(download(copy.range)) == copy.hash; };
    return std::ranges::all_of(slots_, [&](const Slot& slot) { return intact(slot.initial) && intact(slot.expected); });
}

Verdict Workload::check() {
    Verdict verdict;
    for (Slot& slot : slots_) { // All are looked at, since that also mends their guards.
        if (const auto complaint = overrun(slot)) {
            verdict = {Status::RuntimeError, *complaint};
        }
    }
    for (Slot& slot : slots_) {
        if (const auto complaint = verdict.status == Status::Ok ? wrongValues(slot) : std::nullopt) {
            verdict = {Status::WrongResult, *complaint};
        }
    }
    if (verdict.status != Status::Ok) {
        trustworthy_ = trustworthy_ && copiesIntact();
    }
    return verdict;
}

} // namespace tutti

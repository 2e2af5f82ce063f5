#include "runtime/kernels/variant_executable.h"

#include "core/lists.h"
#include "device/stream.h"
#include "kernel/kinds/kinds.h"

namespace tutti::tasks {
namespace {

using Kind = runtime::Argument::Kind;

Launch launchOf(const runtime::Range& range) {
    Launch launch{.dimensions = range.dimensions, .offset = range.offset, .anyBlock = range.block[0] == 0};
    std::size_t room = 256;
    for (std::size_t i = 0; i < range.dimensions; ++i) {
        std::size_t& block = launch.block[i] = std::max<std::size_t>(range.block[i], 1);
        if (launch.anyBlock) { // A kernel that names no block may not check its bounds either.
            const std::size_t widest = i == 2 ? 64 : range.dimensions > 1 ? 32 : 256;
            block = std::min(room, widest);
            while (range.global[i] % block != 0) {
                --block;
            }
            room /= block;
        }
        launch.grid[i] = (range.global[i] + block - 1) / block;
    }
    return launch;
}

/// Whether the argument has a place in the spec. Only OpenCL passes local memory.
bool isPassed(const runtime::Argument& argument, const KernelSpec& spec) {
    return argument.kind != Kind::Local || spec.language == Language::OpenCl;
}

ArgumentSpec specOf(const runtime::Argument& argument) {
    if (argument.kind >= Kind::Local) {
        return {.access = argument.kind != Kind::Local ? Access::ReadWrite : Access::Local};
    }
    const char* family = argument.kind == Kind::Floating ? "float" : argument.kind == Kind::Signed ? "int" : "uint";
    const auto type = findElementType(family + std::to_string(8 * argument.size));
    return {.type = type.value_or(ElementType::UInt8),
            .value = {Bytes(argument.size)},
            .aggregate = argument.kind == Kind::Struct || !type};
}

bool startsThreads(const Binary& binary) {
    return std::ranges::any_of(std::array{"GOMP_parallel", "__kmpc_fork_call", "pthread_create"},
                               [&](const char* call) { return binary.code.find(call) != std::string::npos; });
}

/// Whether something must be copied or filled for the argument before each launch, which the host waits for.
bool needsPreparing(const ArgumentSpec& argument, const KernelSpec& spec) {
    const auto pointsAtValue = [&](const auto& pointer) { return !spec.arguments[pointer.second.argument].isBuffer(); };
    return argument.symbol || argument.filled || std::ranges::any_of(argument.value.pointers, pointsAtValue);
}

} // namespace

KernelSpec withArgumentsOf(const Step& step, KernelSpec spec, const std::string& function) {
    for (const runtime::Argument& argument : step.arguments) {
        if (isPassed(argument, spec)) {
            spec.arguments.push_back(specOf(argument));
        }
    }
    return spec.addStep(function);
}

VariantExecutable::VariantExecutable(DeviceContext& context, const Variant& variant, const Step& step,
                                     Launches launches)
    : context_(context), spec_(variant.spec), launches_(launches), loaded_(loadVariant(variant, context.device())) {
    const Binary& binary = variant.binary;
    warm = context.isHost() || (launches == Launches::AsSpecified && binary.sourceOptions);
    // A host function's globals are set anew for each call, so it cannot run beside itself either.
    wide = context.isHost() && (startsThreads(binary) || !binary.symbols.empty());
    std::size_t place = 0;
    for (const runtime::Argument& argument : step.arguments) {
        if (!isPassed(argument, spec_)) {
            continue;
        }
        if (spec_.arguments.at(place).isBuffer() && !argument.isMemory() && !argument.isPipe()) {
            ownPlaces_.push_back(place);
        }
        ++place;
    }
    if (!ownPlaces_.empty()) {
        idleBuffers_.push_back(takeOwnBuffers());
    }
    enqueues = context.streams && usesGrid(spec_.language) && (!spec_.launcher || spec_.takesStream) &&
               std::ranges::none_of(spec_.arguments, [this](const auto& one) { return needsPreparing(one, spec_); });
    // A launcher that takes a stream has promised that its calls may overlap. Triton may have scratch of its own.
    exclusive = enqueues && (!ownPlaces_.empty() || binary.launches.find("scratch") != std::string::npos ||
                             (!spec_.launcher && hasGlobalVariables(binary)));
    replayable = enqueues && !exclusive && !spec_.launcher;
}

std::optional<double> VariantExecutable::shareOfDevice(const Step& step) const {
    if (spec_.launcher || spec_.language == Language::Triton) {
        return std::nullopt;
    }
    const DeviceLimits& limits = context_.info.limits;
    double threads = 0;
    for (const KernelStep& own : spec_.steps) {
        const Launch launch = launches_ == Launches::FollowRange ? launchOf(step.range) : own.launch;
        threads = std::max(threads, static_cast<double>(launch.grid[0] * launch.grid[1] * launch.grid[2]) *
                                        static_cast<double>(launch.threadsPerBlock()));
    }
    const std::int64_t perUnit =
        limits.maxThreadsPerUnit != DeviceLimits::none ? limits.maxThreadsPerUnit : limits.maxThreadsPerBlock;
    return std::min(threads / static_cast<double>(std::max<std::int64_t>(limits.computeUnits * perUnit, 1)), 1.0);
}

bool VariantExecutable::accepts(const runtime::Range& range) const {
    return spec_.language == Language::OpenCl || !usesGrid(spec_.language) ||
           range.offset == std::array<std::size_t, 3>{};
}

VariantExecutable::OwnBuffers VariantExecutable::takeOwnBuffers() {
    OwnBuffers buffers;
    if (const std::scoped_lock lock(mutex_); !idleBuffers_.empty()) {
        buffers = std::move(idleBuffers_.back());
        idleBuffers_.pop_back();
    }
    for (const std::size_t place : ownPlaces_) {
        buffers.try_emplace(place, spec_.arguments[place], place, context_.device(), journal_);
    }
    return buffers;
}

Argument VariantExecutable::passing(const Invocation& invocation, std::size_t argument, std::size_t place) const {
    const runtime::Argument& given = invocation.step().arguments[argument];
    if (given.isPipe() || (given.isMemory() && !context_.isHost())) {
        return invocation.buffer(argument);
    }
    if (given.isMemory() && !spec_.arguments[place].symbol) {
        return scalarArgument(invocation.address(argument));
    }
    if (launches_ == Launches::AsSpecified && !given.isMemory() && given.bytes.empty()) {
        return argumentOf(spec_.arguments[place].value);
    }
    if (given.kind == Kind::Local) {
        return LocalMemory{given.size};
    }
    const auto* bytes = static_cast<const std::byte*>(invocation.address(argument));
    return Bytes(bytes, bytes + given.size);
}

void VariantExecutable::run(const Invocation& invocation) {
    start(invocation, context_.device().queue(), true);
}

void VariantExecutable::enqueue(const Invocation& invocation, Queue& queue) {
    start(invocation, queue, false);
}

// A launch that is not waited for gives its own buffers back at once. The next one follows it, being `exclusive`.
void VariantExecutable::start(const Invocation& invocation, Queue& queue, bool waits) {
    const Step& step = invocation.step();
    if (usesGrid(spec_.language) && contains(step.range.global, 0U)) {
        return;
    }
    std::optional<Launch> launch;
    if (launches_ == Launches::FollowRange) {
        launch = launchOf(step.range);
    }
    std::vector<Argument> arguments;
    arguments.reserve(step.arguments.size());
    for (std::size_t argument = 0; argument < step.arguments.size(); ++argument) {
        if (isPassed(step.arguments[argument], spec_)) {
            arguments.push_back(passing(invocation, argument, arguments.size()));
        } else if (launch) {
            launch->sharedBytes += step.arguments[argument].size;
        }
    }
    OwnBuffers own = ownPlaces_.empty() ? OwnBuffers() : takeOwnBuffers();
    for (auto& [place, buffer] : own) {
        if (buffer.spec().filled) {
            buffer.restore(Inputs::First);
        }
        arguments[place] = buffer.data();
    }
    if (waits) {
        loaded_->setSymbols(queue, arguments);
        loaded_->enqueue(queue, arguments, launch).wait();
    } else {
        loaded_->enqueue(queue, arguments, launch);
    }
    if (!own.empty()) {
        const std::scoped_lock lock(mutex_);
        idleBuffers_.push_back(std::move(own));
    }
}

void VariantExecutable::poison() {
    for (OwnBuffers& buffers : idleBuffers_) {
        Queue& queue = context_.device().queue();
        for (auto& [place, buffer] : buffers) {
            buffer.restore(Inputs::First);
        }
        queue.finish();
    }
}

std::optional<Overrun> VariantExecutable::findOverrun() {
    std::optional<Overrun> overrun;
    for (OwnBuffers& buffers : idleBuffers_) {
        context_.device();
        for (auto& [place, buffer] : buffers) { // All are looked at, since that also mends their guards.
            if (std::optional<Overrun> found = buffer.findOverrun()) {
                overrun = std::move(found);
            }
        }
    }
    return overrun;
}

} // namespace tutti::tasks

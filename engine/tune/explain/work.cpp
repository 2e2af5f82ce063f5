#include "tune/explain/work.h"

#include "core/hash.h"
#include "core/pattern.h"
#include "device/source_text.h"

#include <algorithm>

namespace tutti {
namespace {

/// That of the input with the most bytes, and of a floating one if there is any.
ElementType mainTypeOf(std::span<const ArgumentPlan> arguments) {
    const auto main = std::ranges::max_element(arguments, {}, [](const ArgumentPlan& plan) {
        return std::tuple(plan.spec.isBuffer(), isFloating(plan.spec.type), plan.spec.isInput(), plan.spec.bytes());
    });
    return main == arguments.end() ? ElementType::Float32 : main->spec.type;
}

/// A guess from the source, which `tutti explain` replaces by what it finds in the machine code.
bool seemsToUseTensorCores(const TuningTask& task, std::span<const StoredSource> sources, ElementType type) {
    static const Pattern sign(
        R"(\b(wmma::|wgmma\.|mma\.sync|tcgen05\.|rocwmma::|tl\.dot|__builtin_amdgcn_(mfma|wmma)))");
    const bool isHidden = task.kernel.launcher || languageOfCompiledCode(task.kernel.file);
    return task.kernel.language != Language::C && task.kernel.language != Language::Cpp &&
           ((isHidden && type != ElementType::Float32) || std::ranges::any_of(sources, [](const StoredSource& source) {
                return source.text && sign.find(*source.text);
            }));
}

} // namespace

std::vector<StoredSource> sourcesToStore(const TuningTask& task) {
    const Path folder = weakly_canonical(absolute(task.folder));
    std::vector<Path> files = task.kernel.files->files();
    const auto nameOfFile = [&](const Path& file) { return file.lexically_relative(folder).string(); };
    std::ranges::stable_sort(files, {}, [&](const Path& file) {
        return std::pair(file != weakly_canonical(folder / task.kernel.file), nameOfFile(file).starts_with(".."));
    });
    std::vector<StoredSource> sources;
    std::size_t room = 4 * mebibyte;
    for (const Path& file : files) {
        std::string text = readFile(file, maxSourceBytes);
        StoredSource& source = sources.emplace_back(StoredSource{nameOfFile(file), contentHash(text)});
        if (text.size() <= room && text.find('\0') == std::string::npos) {
            room -= text.size();
            source.text = std::move(text);
        }
    }
    return sources;
}

Roofline rooflineOf(const TuningTask& task, std::span<const StoredSource> sources, const Ceilings& ceilings,
                    const std::optional<Roofline>& before) {
    const ElementType type = mainTypeOf(task.arguments);
    Roofline roofline{.ceilings = ceilings, .bytes = {0, WorkSource::Buffers}, .type = traitsOf(type).name};
    roofline.usesTensorCores = seemsToUseTensorCores(task, sources, type);
    for (const ArgumentPlan& plan : task.arguments) {
        if (const ArgumentSpec& buffer = plan.spec; buffer.isInput() || buffer.isOutput()) {
            roofline.footprint += static_cast<double>(buffer.bytes());
            roofline.bytes.amount += static_cast<double>(buffer.bytes()) * (buffer.access == Access::ReadWrite ? 2 : 1);
        }
    }
    if (before) {
        roofline.usesTensorCores = before->usesTensorCores;
        roofline.mostlyComputes = before->mostlyComputes;
        roofline.busy = before->busy;
        roofline.type = before->type;
    }
    for (const auto& [work, given] : {std::pair(&Roofline::flops, task.flops), {&Roofline::bytes, task.bytes}}) {
        if (given > 0) {
            roofline.*work = {given, WorkSource::Project};
        } else if (before && (*before.*work).source == WorkSource::Counters) {
            roofline.*work = *before.*work;
        }
    }
    return roofline;
}

void addCountedWork(Roofline& roofline, const NamedValues& configuration, const Counts& counts) {
    if (counts.computeBusy && counts.memoryBusy) {
        roofline.busy = {configuration, *counts.computeBusy, *counts.memoryBusy, counts.busiestMemoryUnit};
    }
    // With warm caches, data that fits them never reaches the memory, and the buffers' sizes say more.
    if (counts.memoryBytes && roofline.bytes.source != WorkSource::Project &&
        (*counts.memoryBytes > roofline.footprint / 2 ||
         roofline.footprint > 1.5 * static_cast<double>(roofline.ceilings.cacheBytes()))) {
        roofline.bytes = {*counts.memoryBytes, WorkSource::Counters};
    }
    // The counters miss what the tensor cores do.
    if (counts.singleFlops && counts.doubleFlops && roofline.flops.source != WorkSource::Project &&
        !roofline.usesTensorCores) {
        const bool doubles = *counts.doubleFlops > *counts.singleFlops / 2;
        roofline.flops = {doubles ? *counts.doubleFlops : *counts.singleFlops, WorkSource::Counters};
        roofline.type = doubles ? "float64" : "float32";
    }
}

} // namespace tutti

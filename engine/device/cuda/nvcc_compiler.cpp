#include "device/cuda/nvcc_compiler.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/cuda/compiler_options.h"
#include "device/cuda/pruning.h"
#include "device/source_text.h"
#include "device/tools.h"

#include <elf.h>
#include <fmt/format.h>

namespace tutti::cuda {
namespace {

/// A variable that points at something, which instantiates a template and shows its mangled name in the PTX.
std::string markerName(std::size_t number) {
    return fmt::format("tutti_name_{}", number);
}

/// What the markers point at, by their numbers.
std::map<std::size_t, std::string> markedIn(const KernelSpec& spec) {
    std::map<std::size_t, std::string> names;
    for (std::size_t step = 0; step < spec.steps.size(); ++step) {
        names[step] = spec.steps[step].function;
    }
    for (const auto& [position, name] : spec.symbols()) {
        names[spec.steps.size() + position] = name;
    }
    return names;
}

/// Removes a marker's line, such as ".global .u64 tutti_name_3 = generic(_ZN2ns1wE);", and returns the name in it.
std::string takeName(std::string& ptx, std::size_t number) {
    const std::size_t found = ptx.find(" " + markerName(number) + " = ");
    if (found == std::string::npos) {
        throw Error::failure("nvcc's output does not name the kernel or one of its symbols");
    }
    const std::size_t start = ptx.rfind('\n', found) + 1;
    const std::size_t end = ptx.find(';', found);
    const std::size_t last = ptx.find_last_not_of(");", end);
    const std::size_t before = ptx.find_last_of(" (", last);
    std::string name = ptx.substr(before + 1, last - before);
    ptx.erase(start, end + 1 - start);
    return name;
}

/// The names of private things hold hashes of the temporary file's path, which would make equal code differ.
std::string withSteadyNames(const std::string& ptx) {
    static const Pattern hashes(R"((_INTERNAL_|_GLOBAL__N__)[0-9a-f]{8}(_\d+_kernel_cup_)(?:[0-9a-f]{8})?)");
    return hashes.replace(ptx, [](const Pattern::Match& match) {
        std::string name = fmt::format("{}00000000{}", match[1], match[2]);
        name.resize(match[0].size(), '0');
        return name;
    });
}

/// Whether the rest of the file could not have helped.
bool failsByItself(const std::string& log) {
    static const Pattern other(R"((?m)^\S.*\): (catastrophic )?error(?![^:]*: static assertion failed)|Unresolved)");
    return (log.find("static assertion failed") != std::string::npos || log.find("ptxas error") != std::string::npos) &&
           !other.find(log);
}

} // namespace

NvccCompiler::NvccCompiler(DeviceInfo device) : device_(std::move(device)), nvcc_(findNvcc(device_)) {}

CompileResult NvccCompiler::build(const KernelSpec& spec, bool ptx, Extent extent) {
    std::string source = readSource(spec) + "#line 1 \"(Tutti's use of the kernel)\"\n";
    std::vector<std::string> markers;
    for (const auto& [number, name] : markedIn(spec)) {
        markers.push_back(markerName(number));
        source +=
            fmt::format("extern \"C\" {{ __device__ const void* {} = (const void*)&{}; }}\n", markers.back(), name);
    }
    CompileResult preprocessed =
        run(spec, "kernel.cu", source, {"-E", "-I" + absolute(Path(spec.file)).parent_path().string()});
    if (!preprocessed.binary) {
        return preprocessed;
    }
    const std::string& whole = preprocessed.binary->code;
    std::optional<CompileResult> result;
    if (extent == Extent::Needed) {
        const std::string needed = pruned(whole, markers);
        const auto [entry, isNew] =
            done_.try_emplace(contentHash(needed) + (ptx ? "ptx" : "") + shellLine(spec.options));
        if (isNew || !entry->second.binary) {
            entry->second = translate(spec, needed, ptx, Extent::Needed);
        }
        if (entry->second.binary || failsByItself(entry->second.log)) {
            result = entry->second;
        }
    }
    if (!result) {
        result = translate(spec, whole, ptx, Extent::Whole);
    }
    result->log = trimmed(preprocessed.log + result->log);
    std::vector<Path> toolkit = nvcc_.headers;
    append(toolkit, {nvcc_.root / "include", nvcc_.root / "targets"});
    result->headers = hashFiles(headersInPreprocessed(whole), toolkit);
    return std::move(*result);
}

/// The binary's code is the file that nvcc writes.
CompileResult NvccCompiler::run(const KernelSpec& spec, const std::string& input, const std::string& text,
                                const std::vector<std::string>& words) const {
    const TemporaryFolder folder;
    const Path file = folder.path() / input;
    saveFile(file, text, AtomicFile::Sync::No);
    const CompilerOptions given(spec.options);
    std::vector<std::string> command =
        nvcc_.command(given.gencode(device_.architecture, nvcc_.version), given.forCubin());
    command.emplace_back("-Wno-deprecated-gpu-targets");
    append(command, words);
    append(command, {file, "-o", folder.path() / "output"});
    const Finished finished = runToEnd({command, {{"LC_ALL", "C"}}});
    CompileResult result{.log = replaced(finished.output, file.string(), input)};
    if (finished.exit.succeeded()) {
        std::string output = readRawFile(folder.path() / "output", 1024 * mebibyte);
        // Text must not depend on where it was made.
        result.binary = {output.starts_with(ELFMAG) ? std::move(output)
                                                    : replaced(std::move(output), file.string(), input)};
    }
    return result;
}

CompileResult NvccCompiler::translate(const KernelSpec& spec, const std::string& preprocessed, bool ptx,
                                      Extent extent) const {
    CompileResult result = run(spec, "kernel.cup", preprocessed, {"-ptx"});
    if (!result.binary) {
        return result;
    }
    static const Pattern trial(R"((?m)^ptxas .*\n?)"); // nvcc tries the PTX on no GPU in particular.
    result.log = trial.replace(result.log, [](const Pattern::Match& /*match*/) { return ""; });
    Binary& binary = *result.binary;
    if (extent == Extent::Needed && binary.code.find(".callprototype") != std::string::npos) {
        return {}; // A call through a pointer is compiled for all the functions in the file that it might reach.
    }
    binary.code = withSteadyNames(binary.code);
    for (const auto& [number, name] : markedIn(spec)) {
        if (number < spec.steps.size()) {
            binary.entries.push_back(takeName(binary.code, number));
        } else {
            binary.symbols[number - spec.steps.size()] = takeName(binary.code, number);
        }
    }
    if (ptx) {
        return result;
    }
    std::vector<std::string> words{"-cubin", "--ptxas-options=-v"};
    for (const std::string& entry : binary.entries) { // Another kernel may be slow to assemble, or fail to.
        addOnce(words, "--entries=" + entry);
    }
    CompileResult assembled = run(spec, "kernel.ptx", binary.code, words);
    result.log += assembled.log;
    result.resources = takePtxasReport(result.log, binary.entries);
    if (assembled.binary) {
        binary.code = std::move(assembled.binary->code);
    } else {
        result.binary.reset();
    }
    return result;
}

} // namespace tutti::cuda

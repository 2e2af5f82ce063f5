#include "device/cuda/nvrtc_compiler.h"

#include "core/cache.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/cuda/compiler_options.h"
#include "device/cuda/hip_on_nvidia.h"
#include "device/source_text.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace tutti::cuda {
namespace {

constexpr std::string_view standardHeaders =
#include "standard_headers.text"
    ;

/// They are files, since NVRTC would prefer a header in memory to the user's own of that name. Returns their folder.
Path keepStandIns() {
    Path folder = absolute(writableCache(cacheFolder("sources"))) / contentHash(standardHeaders).substr(0, 16);
    constexpr std::string_view mark = "\n//// ";
    for (std::size_t start = standardHeaders.find(mark); start != std::string_view::npos;) {
        const std::size_t body = standardHeaders.find('\n', start + 1);
        const std::size_t end = standardHeaders.find(mark, body);
        const auto names = wordsOf(standardHeaders.substr(start + mark.size(), body - start - mark.size()));
        for (const std::string& name : names) {
            const std::string text = name == names.front()
                                         ? fmt::format("#pragma once{}\n", standardHeaders.substr(body, end - body))
                                         : fmt::format("#include \"{}\"\n", (folder / names.front()).string());
            if (std::error_code absent; file_size(folder / name, absent) != text.size()) {
                create_directories((folder / name).parent_path());
                saveFile(folder / name, text, AtomicFile::Sync::No);
            }
        }
        start = end;
    }
    return folder;
}

/// `standIns` may be empty.
gpu::RuntimeCompiler::Dialect dialectOf(const Nvrtc& nvrtc, const Path& standIns) {
    std::vector<Path> folders = nvrtc.headers;
    if (!standIns.empty()) {
        folders.insert(folders.begin(), standIns);
        folders.push_back(standIns / "last");
    }
    std::vector<std::string> options = listOf(folders, [](const Path& folder) { return "-I" + folder.string(); });
    options.emplace_back("--ptxas-options=-v");
    // NVRTC's own cache starts the driver in every compile job, which takes longer than most kernels to compile.
    if (nvrtc.version >= Version(12, 9)) {
        options.emplace_back("--no-cache");
    }
    return {"nvrtc", "CUBIN", options, hipOnNvidia, {"--pre-include=hip/hip_runtime.h"}};
}

/// NVRTC precompiles nothing that does not fit this heap, and CUB's headers do not. Only what is used takes memory.
void enlargeHeapForHeaders(const SharedLibrary& nvrtc) {
    constexpr std::size_t wanted = 768 * mebibyte;
    int (*getSize)(std::size_t*) = nullptr;
    int (*setSize)(std::size_t) = nullptr;
    nvrtc.bind(getSize, "nvrtcGetPCHHeapSize");
    nvrtc.bind(setSize, "nvrtcSetPCHHeapSize");
    if (std::size_t size = 0; getSize(&size) == 0 && size < wanted) {
        setSize(wanted);
    }
}

} // namespace

NvrtcCompiler::NvrtcCompiler(const DeviceInfo& device)
    : nvrtc_(findNvrtc(device)), architecture_(device.architecture), standIns_(keepStandIns()),
      usual_(nvrtc_.library, dialectOf(nvrtc_, standIns_)), bare_(nvrtc_.library, dialectOf(nvrtc_, {})) {}

std::vector<std::string> NvrtcCompiler::optionsFor(const KernelSpec& spec, Mode mode) const {
    const CompilerOptions given(spec.options);
    std::vector<std::string> options = given.forNvrtc();
    std::erase_if(options, [&](const std::string& option) { // The toolkit's folders must follow the stand-ins.
        return option.starts_with("-I") && std::ranges::any_of(nvrtc_.headers, [&](const Path& folder) {
                   std::error_code absent;
                   return equivalent(folder, option.substr(2), absent);
               });
    });
    options.push_back("--gpu-architecture=" + given.target(architecture_, nvrtc_.version));
    const auto addDefault = [&](const std::string& flag, const char* value) {
        if (std::ranges::none_of(options, [&](const std::string& option) { return option.starts_with(flag); })) {
            options.push_back(flag + value);
        }
    };
    if (nvrtc_.version.first < 12) {
        addDefault("-std=", "c++17"); // As in later versions, and in nvcc.
    }
    if (nvrtc_.version >= Version(12, 9)) {
        addDefault("-frandom-seed=", "1"); // Or the names of private things would hold the process's id.
    }

    if (mode == Mode::Minimal && nvrtc_.version >= Version(12, 4)) {
        addOnce(options, "-minimal");
    } else if (mode == Mode::AsNvcc) {
        options.insert(options.begin(), "--pre-include=" + (standIns_ / "tutti/as_nvcc.h").string());
        addOnce(options, "-default-device");
        if (nvrtc_.version >= Version(11, 5)) {
            addOnce(options, "-device-int128");
        }
    }
    return options;
}

CompileResult NvrtcCompiler::build(const KernelSpec& spec, Mode mode, bool ptx) {
    KernelSpec adapted = spec;
    adapted.options = optionsFor(spec, mode);
    if (mode != Mode::Bare && nvrtc_.version >= Version(12, 8)) {
        // These take a second or more, where the others take less time than a precompiled header does to load.
        const auto isHeavy = [](const std::string& header) {
            return std::ranges::any_of(std::array{"<cooperative_groups", "<cuda/", "<cub/", "<thrust/", "<curand",
                                                  "<type_traits>", "<utility>", "<array>"},
                                       [&](const char* start) { return header.starts_with(start); });
        };
        if (const std::vector<std::string> headers = openingIncludes(adapted); std::ranges::any_of(headers, isHeavy)) {
            const std::string opening = "#include " + join(headers, "\n#include ") + "\n#pragma nv_hdrstop\n";
            if (precompile(adapted, opening)) {
                append(adapted.options,
                       {"--pch-messages=false", fmt::format("--use-pch=/proc/self/fd/{}", precompiled_.get())});
                return usual_.build(adapted, opening + readSource(adapted), ptx);
            }
        }
    }
    return (mode == Mode::Bare ? bare_ : usual_).build(adapted, readSource(adapted), ptx);
}

/// A precompiled header serves only the process that made it. It is made apart, since a #line would prevent it.
bool NvrtcCompiler::precompile(KernelSpec spec, const std::string& opening) {
    const std::string key =
        join({opening, spec.file, spec.sourceHash, nameOf(spec.language), shellLine(spec.options)}, "\n");
    if (key != precompiledKey_) {
        precompiledKey_ = key;
        precompiled_ = FileDescriptor(); // Its room is free before the next is written.
        const TemporaryFolder folder;
        // Each compile job has one of a few hundred megabytes, and they must not fill the disk.
        if (std::error_code unknown; space(folder.path(), unknown).available < 4096 * mebibyte) {
            return false;
        }
        enlargeHeapForHeaders(nvrtc_.library);
        const Path file = folder.path() / "opening.pch";
        spec.options.push_back("--create-pch=" + file.string());
        spec.steps = {{.function = "tutti_nothing"}};
        if (usual_.build(spec, opening + "__global__ void tutti_nothing() {}\n", true).binary) {
            precompiled_ = FileDescriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
        }
    }
    return precompiled_.get() >= 0;
}

} // namespace tutti::cuda

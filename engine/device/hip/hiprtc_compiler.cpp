// hiprtc begins each source with the whole kernel language, half precision and a few of the integer types. The real
// headers for those would declare them again, and differently, so stand-ins come first in the search.
#include "device/hip/hiprtc_compiler.h"

#include "core/error.h"
#include "core/files.h"
#include "device/gpu/runtime_compiler.h"

#include <fmt/format.h>

namespace tutti::hip {
namespace {

std::string stdintHeader() {
    struct Width {
        int bits;
        const char* type;
        const char* signedSuffix;
        const char* unsignedSuffix;
    };
    std::string text = "#pragma once\n";
    const auto declare = [&](const std::string& name, const std::string& type) {
        text += fmt::format("typedef signed {1} {0}_t;\ntypedef unsigned {1} u{0}_t;\n"
                            "namespace std {{ using ::{0}_t; using ::u{0}_t; }}\n",
                            name, type);
    };
    // hiprtc's own int64_t is a long long.
    for (const auto& [bits, type, signedSuffix, unsignedSuffix] : {Width{8, "char", "", ""},
                                                                   {16, "short", "", ""},
                                                                   {32, "int", "", "##U"},
                                                                   {64, "long long", "##LL", "##ULL"}}) {
        declare(fmt::format("int{}", bits), type);
        declare(fmt::format("int_least{}", bits), type);
        text += fmt::format("#define INT{0}_C(number) number{1}\n#define UINT{0}_C(number) number{2}\n"
                            "#define INT{0}_MAX INT{0}_C({3})\n#define INT{0}_MIN (-INT{0}_MAX - 1)\n"
                            "#define UINT{0}_MAX UINT{0}_C({4})\n",
                            bits, signedSuffix, unsignedSuffix, INT64_MAX >> (64 - bits), UINT64_MAX >> (64 - bits));
    }
    declare("intptr", "long");
    declare("intmax", "long");
    return text + "#define SIZE_MAX __SIZE_MAX__\n";
}

/// What these lack makes a source fail, and so sends it to hipcc.
void writeStandIns(const Path& folder) {
    const auto write = [&](const char* name, const std::string& text) {
        saveFile(folder / name, text, AtomicFile::Sync::No);
    };
    create_directory(folder / "hip");
    write("stdint.h", stdintHeader());
    write("cstdint", "#include <stdint.h>\n");
    write("cstddef", "typedef __SIZE_TYPE__ size_t;\ntypedef __PTRDIFF_TYPE__ ptrdiff_t;\n"
                     "namespace std { using ::size_t; using ::ptrdiff_t; }\n");
    for (const char* name :
         {"hip/hip_fp16.h", "hip/hip_vector_types.h", "hip/math_functions.h", "hip/device_functions.h"}) {
        write(name, "\n");
    }
}

/// Older releases of hiprtc abort on a processor that they do not know. Their compiler, comgr 2, can list those it
/// does.
void requireProcessor(const SharedLibrary& hiprtc, const DeviceInfo& device) {
    const Path folder = Path(hiprtc.path()).parent_path();
    if (std::error_code absent;
        !exists(folder / "libamd_comgr.so.2", absent) || exists(folder / "libamd_comgr.so.3", absent)) {
        return;
    }
    const SharedLibrary comgr({folder / "libamd_comgr.so.2"}, "hiprtc needs it");
    int (*countTargets)(std::size_t*) = nullptr;
    int (*nameTarget)(std::size_t, const char**) = nullptr;
    comgr.bind(countTargets, "amd_comgr_get_isa_count");
    comgr.bind(nameTarget, "amd_comgr_get_isa_name");
    const std::string processor = device.architecture.substr(0, device.architecture.find(':'));
    std::size_t count = 0;
    countTargets(&count);
    for (std::size_t target = 0; target < count; ++target) {
        if (const char* name = ""; nameTarget(target, &name) == 0 && std::string(name).ends_with("-" + processor)) {
            return;
        }
    }
    throw Error::failure(fmt::format("the hiprtc in {} is too old to compile for {}. Install a newer ROCm, and set "
                                     "ROCM_PATH to its folder",
                                     folder.string(), processor));
}

class HiprtcCompiler : public Compiler {
public:
    HiprtcCompiler(const SharedLibrary& library, const DeviceInfo& device)
        : hiprtc_(library, {"hiprtc", "Code", optionsFor(library, device),
                            "#ifndef __HIP_PLATFORM_AMD__\n#define __HIP_PLATFORM_AMD__\n#endif\n"}) {
        writeStandIns(standIns_.path());
    }

    CompileResult compile(const KernelSpec& spec) override { return hiprtc_.compile(spec); }
    std::string assembly(const KernelSpec& spec) override { return hiprtc_.assembly(spec); }

private:
    std::vector<std::string> optionsFor(const SharedLibrary& library, const DeviceInfo& device) const {
        std::vector<std::string> options{"--gpu-architecture=" + device.architecture, "-I" + standIns_.path().string()};
        // Newer releases write some headers for hiprtc too, such as hip_bf16.h, but do not tell it where they are.
        const Path headers = Path(library.path()).parent_path().parent_path() / "include";
        if (std::error_code absent; exists(headers / "hip", absent)) {
            options.push_back("-isystem" + headers.string());
        }
        return options;
    }

    TemporaryFolder standIns_;
    gpu::RuntimeCompiler hiprtc_;
};

} // namespace

std::unique_ptr<Compiler> makeHiprtcCompiler(const SharedLibrary& hiprtc, const DeviceInfo& device) {
    requireProcessor(hiprtc, device);
    return std::make_unique<HiprtcCompiler>(hiprtc, device);
}

} // namespace tutti::hip

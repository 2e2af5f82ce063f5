// CUDA as people write it: with standard headers, CCCL and host code.
#include "core/text.h"
#include "device/cuda/kernel_compiler.h"
#include "device/cuda/nvcc_compiler.h"
#include "device/cuda/nvrtc_compiler.h"
#include "device/cuda/pruning.h"
#include "device/elf_file.h"
#include "device/source_text.h"
#include "device/tools.h"
#include "support/support.h"

#include <cfloat>
#include <cmath>
#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

const DeviceInfo hopper{.backend = "cuda", .architecture = "sm_90"};

class Source {
public:
    explicit Source(const std::string& text, const std::string& function = "k") {
        spec.file = write("k.cu", text);
        spec.addStep(function);
    }

    Path write(const std::string& name, const std::string& text) const {
        saveFile(folder_.path() / name, text, AtomicFile::Sync::No);
        return folder_.path() / name;
    }

    const KernelSpec& with(const std::string& name, std::int64_t value) {
        spec.defines = {{name, value}};
        return spec;
    }

    KernelSpec spec{.language = Language::Cuda};

private:
    TemporaryFolder folder_;
    ScopedVariable cache_{"TUTTI_CACHE_DIR", folder_.path() / "cache"};
};

bool hasNvrtc() {
    return errorOf([] { cuda::findNvrtc(hopper); }) == "no error";
}

bool hasToolkit() {
    return hasNvrtc() && errorOf([] { cuda::findNvcc(hopper); }) == "no error" &&
           cuda::findNvcc(hopper).version.first >= 12;
}

constexpr const char* application = R"(#include <vector>
#include "scale.h"
namespace { __constant__ float table[8]; }
static __device__ __noinline__ float twice(float x) { return x * table[1]; }
template <int N> static __global__ void k(float* out) {
    static_assert(SIZE < 100, "too large");
    int idle;
    out[threadIdx.x] = twice(out[N]) * SCALE * SIZE;
}
__global__ void other(float* out) { __shared__ float room[OTHER]; room[threadIdx.x] = 1; *out = room[*(int*)out]; }
int main() { std::vector<float> v(1); k<1><<<1, 1>>>(v.data()); other<<<1, 1>>>(v.data()); }
)";

} // namespace

class CudaSourcesTest : public QObject {
    Q_OBJECT

private slots:
    void pruningKeepsAProgramsMeaning() {
        const Source source("");
        const std::string text = textOf(sourcePath("tests/data/subtle_names.txt"));
        const std::string whole = outputOf({{"c++", "-std=c++20", "-E", source.write("whole.cpp", text)}});
        const std::string needed = cuda::pruned(whole, {"main"});
        const Path program = source.write("program", "");
        outputOf({{"c++", "-std=c++20", source.write("needed.ii", needed), "-o", program}});
        const auto line =
            std::count(text.begin(), text.begin() + std::ssize(text.substr(0, text.find("__builtin_LINE"))), '\n') + 1;
        QCOMPARE(outputOf({{program}}), fmt::format("2 2 5 2 2 9 4 3 2 2 2 222 5 1 {} ", line));
        for (const char* gone : {"unusedOne", "unusedTwo", "UnusedThree", "Callback", "fopen"}) {
            QVERIFY2(needed.find(gone) == std::string::npos, gone);
        }
    }

    void pruningEndsOnAnyText() {
        const std::string text = textOf(sourcePath("tests/data/subtle_names.txt"));
        for (std::size_t size = 0; size < text.size(); size += 3) {
            QVERIFY(cuda::pruned(text.substr(0, size), {"main"}).size() <= 2 * size);
            QVERIFY(cuda::pruned("# 1 \"a\" 3\n" + text.substr(size), {}).size() <= 2 * text.size());
        }
    }

    void onlyHeadersThatNoVariantAffectsAreCompiledOnce() {
        const auto opening = [](const std::string& text, const std::string& parameter = "N") {
            Source source(text);
            source.write("own.h", "#ifndef OWN\n#define OWN\n#include <c>\n#endif\n");
            return join(openingIncludes(source.with(parameter, 1)), "");
        };
        QCOMPARE(opening("/* a\n b */\n#include <a> // c\n#ifndef N\n#define N 1\n#endif\n#include \"own.h\"\nint "
                         "x;\n#include <d>\n"),
                 "<a><c>");
        QCOMPARE(opening("#include <a>\n#define NDEBUG\n#include <b>\n"), "<a>");
        QCOMPARE(opening("#if N\n#include <a>\n#endif\n#include <b>\n"), "");
        QCOMPARE(opening("/* a */ namespace n { /* b */\n#include <a>\n}\n"), "");
        QCOMPARE(opening("#include <a>\n", "CUB_DEBUG"), "");
    }

    void nvrtcHasTheStandardHeaders() {
        if (!hasNvrtc() || cuda::findNvrtc(hopper).version.first < 12) {
            QSKIP("NVRTC is not installed.");
        }
        std::string text;
        for (const char* header : {"cuda.h", "cuda_runtime.h", "stdint.h", "cstdint", "float.h", "math.h", "cmath",
                                   "assert.h", "climits", "cstdio", "cstddef", "string.h"}) {
            text += fmt::format("#include <{}>\n", header);
        }
        const std::pair<const char*, double> constants[] = {{"FLT_MAX", FLT_MAX},
                                                            {"FLT_MIN", FLT_MIN},
                                                            {"FLT_EPSILON", FLT_EPSILON},
                                                            {"DBL_MAX", DBL_MAX},
                                                            {"DBL_MIN", DBL_MIN},
                                                            {"DBL_EPSILON", DBL_EPSILON},
                                                            {"M_PI", M_PI},
                                                            {"M_E", M_E},
                                                            {"M_LOG2E", M_LOG2E},
                                                            {"M_LN2", M_LN2},
                                                            {"M_2_SQRTPI", M_2_SQRTPI},
                                                            {"M_SQRT1_2", M_SQRT1_2},
                                                            {"INT_MIN", INT32_MIN},
                                                            {"UINT32_MAX", UINT32_MAX}};
        for (const auto& [name, value] : constants) {
            text += fmt::format("static_assert({} == {:a});\n", name, value);
        }
        Source source(text +
                      R"(static_assert(sizeof(CUtensorMap) == 128 && alignof(CUtensorMap) >= 64 && INFINITY > DBL_MAX);
            static_assert(offsetof(float4, z) == 8 && sizeof(std::uint16_t) == 2);
            __global__ void k(const __grid_constant__ CUtensorMap map, float* out) {
                asm volatile("wgmma.fence.sync.aligned;");
                *out = std::isnan(*out) ? NAN : std::exp(*out);
            })");
        source.spec.options =
            wordsOf("-O3 -gencode arch=compute_80,code=sm_80 -Xcompiler -fPIC -Xptxas -O2,-v -std c++17");
        cuda::NvrtcCompiler nvrtc(hopper);
        const CompileResult result = nvrtc.build(source.spec, cuda::NvrtcCompiler::Mode::Usual, false);
        QCOMPARE(result.log, "");
        QVERIFY(result.binary && result.resources.at(0).registers > 0);
    }

    void nvrtcTakesWhatNvccWould() {
        if (!hasNvrtc()) {
            QSKIP("NVRTC is not installed.");
        }
        for (const char* text : {"constexpr int next(int n) { return n + 1; }\n__global__ void k(uint32_t* n) { *n = "
                                 "next(*n) % INT_MAX; }",
                                 "__global__ void k(cudaTextureObject_t t, float* x) { *x = tex1Dfetch<float>(t, 0); }",
                                 "#include \"math.h\"\n__global__ void k(int* n) { *n = OWN; }"}) {
            Source source(std::string("#ifndef __CUDACC_RTC__\n#error\n#endif\n") + text);
            source.write("math.h", "#define OWN 1\n");
            const auto compiler = cuda::makeKernelCompiler(hopper);
            const CompileResult first = compiler->compile(source.with("UNUSED", 1));
            QVERIFY2(first.binary, first.log.c_str());
            QVERIFY(compiler->compile(source.with("UNUSED", 2)).binary.value().code == first.binary->code);
        }
    }

    void ccclIsFoundAndItsVariantsDiffer() {
        if (!hasToolkit()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        Source source("#include <cuda/ptx>\n#ifndef __CUDACC_RTC__\n#error\n#endif\n"
                      "__global__ void k(int* n) { static_assert(N > 0); *n = N; }\n");
        const auto compiler = cuda::makeKernelCompiler(hopper);
        CHECK_CONTAINS(compiler->assembly(source.with("N", 1234)), "1234");
        CHECK_CONTAINS(compiler->assembly(source.with("N", 4321)), "4321");
        QCOMPARE(compiler->compile(source.with("N", 1)).log, "");
        CHECK_CONTAINS(compiler->compile(source.with("N", 0)).log, "k.cu(5): error: static assertion failed");
    }

    void nvccCompilesOnlyWhatTheKernelNeeds() {
        if (!hasToolkit()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        Source source(application, "k<2>");
        const Path header = source.write("scale.h", "#define SCALE 3\n");
        const auto variant = [&](std::int64_t size, std::int64_t other) {
            source.spec.defines = {{"SIZE", size}, {"OTHER", other}};
            return source.spec;
        };
        const auto machineCode = [](const CompileResult& result) {
            return std::string(
                ElfFile(result.binary.value().code).section(".text." + result.binary->entries.at(0)).value());
        };
        const auto compiler = cuda::makeKernelCompiler(hopper);
        const CompileResult needed = compiler->compile(variant(7, 1));
        QVERIFY2(needed.binary, needed.log.c_str());
        CHECK_CONTAINS(needed.log, "k.cu(7): warning");
        QVERIFY(needed.headers.size() == 1 && needed.headers.contains(header));
        cuda::NvccCompiler nvcc(hopper);
        QVERIFY(machineCode(needed) ==
                machineCode(nvcc.build(variant(7, 1), false, cuda::NvccCompiler::Extent::Whole)));
        // The other kernel cannot compile with this value.
        QVERIFY(nvcc.build(variant(7, -1), false).binary.value().code == needed.binary->code);
        CHECK_CONTAINS(compiler->compile(variant(100, 1)).log, "k.cu(6): error: static assertion failed");
    }

    void theWholeFileIsTheFallBack() {
        if (!hasToolkit()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        // No name leads from the literal to its operator, and the stand-in for <cmath> lacks the constant.
        Source source("#include <cmath>\n# 3 \"library.h\" 3\n"
                      "__device__ float operator\"\"_km(long double) { return 1000; }\n# 5 \"k.cu\"\n"
                      "__global__ void k(float* x) { *x = 1.0_km + FP_ZERO; }\n");
        const CompileResult result = cuda::makeKernelCompiler(hopper)->compile(source.spec);
        QVERIFY2(result.binary, result.log.c_str());
    }
};

QTEST_GUILESS_MAIN(CudaSourcesTest)
#include "cuda_sources_test.moc"

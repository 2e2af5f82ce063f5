#include "kernel/ceilings/ceiling_kernels.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/openmp/processor.h"

#include <cstdlib>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::string_view cpuKernels =
#include "cpu_ceilings.text"
    ;
constexpr std::string_view gpuKernels =
#include "gpu_ceilings.text"
    ;

/// Such as 90 for sm_90, and 0 for any other vendor's device.
long nvidiaGeneration(const DeviceInfo& device) {
    return device.isNvidiaGpu() ? std::strtol(device.architecture.c_str() + 3, nullptr, 10) : 0;
}

Language gpuLanguageOf(const DeviceInfo& device) {
    return findBackend(device.backend).languages.front();
}

CeilingSource forCpu(const DeviceInfo& device) {
    const std::int64_t threads = device.limits.computeUnits;
    const std::int64_t vectorBytes = hostDevice(CompilerIs::Optional).limits.vectorBytes;
    const std::int64_t chains = vectorBytes < 64 && processorFamily() == "x86_64" ? 12 : 24; // What the registers hold.
    const auto operations = static_cast<double>(2 * chains * vectorBytes * threads);
    return {.language = Language::C,
            .text = fmt::format("#define THREADS {}\n#define VECTOR_BYTES {}\n#define CHAINS {}\n{}", threads,
                                vectorBytes, chains, cpuKernels),
            .kernels = {{"tutti_float32", "float32", operations / 4},
                        {"tutti_float64", "float64", operations / 8},
                        {"tutti_int32", "int32", operations / 4}},
            .tileBytes = static_cast<std::size_t>(threads) * 1024};
}

CeilingSource forGpu(const DeviceInfo& device) {
    constexpr std::size_t chunks = 4;
    constexpr std::size_t chains = 128;
    const auto width = static_cast<std::size_t>(std::min<std::int64_t>(256, device.limits.maxThreadsPerBlock));
    const auto operations = static_cast<double>(2 * chains * width);
    CeilingSource source{.language = gpuLanguageOf(device),
                         .text = fmt::format("#define WIDTH {}\n#define CHUNKS {}\n#define CHAINS {}\n{}", width,
                                             chunks, chains, gpuKernels),
                         .kernels = {{"tutti_float32", "float32", 2 * operations},
                                     {"tutti_int32", "int32", operations},
                                     {"tutti_float64", "float64", operations}},
                         .blockThreads = width,
                         .tileBytes = 16 * chunks * width};
    if (source.language != Language::OpenCl && (!device.isNvidiaGpu() || nvidiaGeneration(device) >= 53)) {
        source.kernels.push_back({"tutti_float16", "float16", 2 * operations});
    }
    return source;
}

/// "%0, %1, %2" and the like.
std::string repeated(std::size_t count, const std::string& pattern, std::size_t first = 0) {
    std::vector<std::string> parts;
    parts.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        parts.push_back(fmt::format(fmt::runtime(pattern), first + i));
    }
    return join(parts, ", ");
}

void addTensorKernel(CeilingSource& source, const std::string& type, double operations, const std::string& body) {
    const std::string function = "tutti_tensor_" + type;
    source.text += fmt::format("KERNEL void {}(unsigned* data, long bytes, long passes) {{\n{}\n}}\n", function, body);
    source.kernels.push_back({function, type, operations});
}

/// Hopper reaches its peak only with wgmma, by which four warps multiply tiles that lie in shared memory.
void addWarpGroupKernel(CeilingSource& source, const char* type, int depth, const char* types, const char* ending) {
    constexpr std::size_t sums = 128;
    const bool integer = std::string_view(type) == "int8";
    const std::string body = fmt::format(
        R"(__shared__ __align__(1024) unsigned tile[8192];
        for (int i = threadIdx.x; i < 8192; i += blockDim.x) tile[i] = 0;
        asm volatile("fence.proxy.async;" ::: "memory");
        __syncthreads();
        // The descriptor has the address, 1,024 bytes from one group of rows to the next, and a swizzle of 128 bytes.
        const unsigned long long place = (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62;
        {0} sum[{1}] = {{}};
        for (int pass = 0; pass < (int)passes; ++pass) {{
            asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
            _Pragma("unroll") for (int turn = 0; turn < 4; ++turn) {{
                asm volatile("{{ .reg .pred add; setp.eq.u32 add, 0, 0; wgmma.mma_async.sync.aligned.m64n256k{2}.{3} {{{4}}}, %{1}, %{1}, add{5}; }}" : {6} : "l"(place));
            }}
            asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : {6} :: "memory");
        }}
        if (bytes < 0) _Pragma("unroll") for (int i = 0; i < {1}; ++i) data[i] = sum[i];)",
        integer ? "int" : "float", sums, depth, types, repeated(sums, "%{}"), ending,
        repeated(sums, integer ? R"("+r"(sum[{}]))" : R"("+f"(sum[{}]))"));
    addTensorKernel(source, type, 2.0 * 64 * 256 * depth * 4 * static_cast<double>(source.blockThreads) / 128, body);
}

/// One of PTX's mma.sync instructions, by which a warp multiplies tiles in its registers.
struct WarpProduct {
    const char* type;
    const char* shapeAndTypes;
    double multiplications;
    std::size_t sums; ///< These three count each thread's registers.
    std::size_t left;
    std::size_t right;
    const char* sumType = "float";
    const char* sumConstraint = "f";
};

void addWarpKernel(CeilingSource& source, const WarpProduct& product) {
    const bool doubles = std::string_view(product.sumType) == "double";
    const std::string body = fmt::format(
        R"({0} sum[8][{1}] = {{}};
        const {2} operand = data[0] & 1;
        for (int pass = 0; pass < (int)passes; ++pass) {{
            _Pragma("unroll") for (int turn = 0; turn < 32; ++turn) {{
                asm volatile("mma.sync.aligned.{3} {{{4}}}, {{{5}}}, {{{6}}}, {{{4}}};" : {7} : "{8}"(operand));
            }}
        }}
        if (bytes < 0) _Pragma("unroll") for (int i = 0; i < 8; ++i) data[i] = sum[i][0];)",
        product.sumType, product.sums, doubles ? "double" : "unsigned", product.shapeAndTypes,
        repeated(product.sums, "%{}"), repeated(product.left, fmt::format("%{}", product.sums)),
        repeated(product.right, fmt::format("%{}", product.sums)),
        repeated(product.sums, fmt::format(R"("+{}"(sum[turn % 8][{{}}]))", product.sumConstraint)),
        doubles ? "d" : "r");
    addTensorKernel(source, product.type, 2 * product.multiplications * static_cast<double>(source.blockThreads), body);
}

void addNvidiaKernels(CeilingSource& source, long generation) {
    if (generation == 90) {
        addWarpGroupKernel(source, "float16", 16, "f32.f16.f16", ", 1, 1, 0, 0");
        addWarpGroupKernel(source, "bfloat16", 16, "f32.bf16.bf16", ", 1, 1, 0, 0");
        addWarpGroupKernel(source, "float32", 8, "f32.tf32.tf32", ", 1, 1");
        addWarpGroupKernel(source, "float8", 32, "f32.e4m3.e4m3", ", 1, 1");
        addWarpGroupKernel(source, "int8", 32, "s32.s8.s8", "");
        addWarpKernel(source, {"float64", "m16n8k8.row.col.f64.f64.f64.f64", 1024, 4, 4, 2, "double", "d"});
    } else if (generation == 75) {
        addWarpKernel(source, {"float16", "m16n8k8.row.col.f16.f16.f16.f16", 1024, 2, 2, 1, "unsigned", "r"});
        addWarpKernel(source, {"int8", "m8n8k16.row.col.s32.s8.s8.s32", 1024, 2, 1, 1, "int", "r"});
    } else if ((generation >= 80 && generation < 90) || generation >= 120) { // Those between need tcgen05.
        addWarpKernel(source, {"float16", "m16n8k16.row.col.f16.f16.f16.f16", 2048, 2, 4, 2, "unsigned", "r"});
        addWarpKernel(source, {"bfloat16", "m16n8k16.row.col.f32.bf16.bf16.f32", 2048, 4, 4, 2});
        addWarpKernel(source, {"float32", "m16n8k8.row.col.f32.tf32.tf32.f32", 1024, 4, 4, 2});
        addWarpKernel(source, {"int8", "m16n8k32.row.col.s32.s8.s8.s32", 4096, 4, 4, 2, "int", "r"});
        addWarpKernel(source, {"float64", "m8n8k4.row.col.f64.f64.f64.f64", 256, 2, 1, 1, "double", "d"});
        if (generation >= 89) {
            addWarpKernel(source, {"float8", "m16n8k32.row.col.f32.e4m3.e4m3.f32", 4096, 4, 4, 2});
        }
    }
}

/// One of AMD's MFMA instructions, by which a wavefront of 64 threads multiplies tiles of 16 by 16.
void addMatrixCoreKernel(CeilingSource& source, const char* type, const char* instruction, int depth,
                         const char* operandType, const char* sumType) {
    const std::string body = fmt::format(
        R"(typedef {0} Operand;
        typedef {1} Sums __attribute__((ext_vector_type(4)));
        const Operand operand = ((const Operand*)data)[0];
        Sums sum[8];
        _Pragma("unroll") for (int i = 0; i < 8; ++i) sum[i] = ((const Sums*)data)[i];
        for (int pass = 0; pass < (int)passes; ++pass) {{
            _Pragma("unroll") for (int turn = 0; turn < 32; ++turn) {{
                sum[turn % 8] = __builtin_amdgcn_mfma_{2}(operand, operand, sum[turn % 8], 0, 0, 0);
            }}
        }}
        if (bytes < 0) _Pragma("unroll") for (int i = 0; i < 8; ++i) ((Sums*)data)[i] = sum[i];)",
        operandType, sumType, instruction);
    addTensorKernel(source, type, 2.0 * 16 * 16 * depth * 32 * static_cast<double>(source.blockThreads) / 64, body);
}

void addAmdKernels(CeilingSource& source, const std::string& architecture) {
    const std::string processor = architecture.substr(0, architecture.find(':'));
    if (!isAnyOf(processor, {"gfx908", "gfx90a", "gfx942"})) {
        return;
    }
    addMatrixCoreKernel(source, "float16", "f32_16x16x16f16", 16, "_Float16 __attribute__((ext_vector_type(4)))",
                        "float");
    addMatrixCoreKernel(source, "float32", "f32_16x16x4f32", 4, "float", "float");
    if (processor != "gfx908") {
        addMatrixCoreKernel(source, "bfloat16", "f32_16x16x16bf16_1k", 16, "short __attribute__((ext_vector_type(4)))",
                            "float");
        addMatrixCoreKernel(source, "float64", "f64_16x16x4f64", 4, "double", "double");
    }
}

} // namespace

CeilingSource plainCeilingKernels(const DeviceInfo& device) {
    return device.hardware == hostHardware ? forCpu(device) : forGpu(device);
}

CeilingSource tensorCeilingKernels(const DeviceInfo& device) {
    CeilingSource source{.language = gpuLanguageOf(device), .blockThreads = 128};
    if (source.language == Language::Cuda || source.language == Language::Hip) {
        addNvidiaKernels(source, nvidiaGeneration(device));
        addAmdKernels(source, device.architecture);
    }
    return source;
}

} // namespace tutti

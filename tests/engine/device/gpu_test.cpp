// CUDA and HIP: real compilation, doubles of the vendors' drivers, and real GPUs where there are any.
#include "device/backends.h"
#include "device/cuda/cubin.h"
#include "device/cuda/cuda_constants.h"
#include "device/cuda/green_contexts.h"
#include "device/hip/code_object.h"
#include "device/opencl/opencl_timer.h"
#include "doctor/selftest.h"
#include "kernel/build/cached_compiler.h"
#include "project/plan/plan.h"
#include "support/test_project.h"
#include "worker/discovery.h"
#include "worker/worker.h"

#include <algorithm>
#include <elf.h>

#if __has_include(<cuda.h>)
#include <cuda.h>
#endif

using namespace tutti;
using namespace tutti::test;

namespace {

#ifdef HIP_DOUBLE
const std::string hipDouble = HIP_DOUBLE;
#else
const std::string hipDouble;
#endif

#ifdef CUDA_DOUBLE
const std::string cudaDouble = CUDA_DOUBLE;
#else
const std::string cudaDouble;
#endif

DeviceInfo absentGpu(const std::string& backend, const std::string& architecture) {
    return {.id = backend + ":0",
            .backend = backend,
            .type = DeviceType::Gpu,
            .architecture = architecture,
            .memoryBytes = 1UL << 34};
}

CompileResult compileGemm(const DeviceInfo& device) {
    const Project project = Project::load(sourcePath("projects/gemm"));
    const TuningTask task = planTasks(project, project.kernel(""), device, {}).at(0);
    KernelSpec spec = task.variant({128L, 128L, 8L, 8L, 8L, 4L, 8L, 2L, 2L});
    spec.defines.push_back({"depth", 8L}); // A word that the compilers' built-in headers use.
    const TemporaryFolder cache;
    const ScopedVariable ownCache("TUTTI_CACHE_DIR", cache.path());
    return CachedCompiler({project.folder()}).compile({device, spec, task.kernel.files});
}

/// The names of the cases that fail, with their causes.
std::string selftestFailures(const DeviceInfo& device, SelftestScope scope, const std::string& except = {}) {
    std::string failures;
    selftest(
        device,
        [&](const std::string& name, const std::optional<std::string>& failure) {
            failures += failure && name != except ? device.id + " " + name + ": " + *failure + "\n" : "";
        },
        scope);
    return failures;
}

/// Two steps, each of which makes y = 2x + 3y. The doubles' twin of the kernel does the same.
void sweepsTwoSteps(const std::string& device, const std::string& file) {
    TestProject project("FACTOR = ['3', 'undeclared']");
    project.write(file, "extern \"C\" __global__ void axpy(int n, float a, const float* x, float* y) {\n"
                        "    y[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x] * FACTOR;\n}\n");
    project.write("reference.c", "void axpy(int n, float a, const float* x, float* y) {\n"
                                 "    while (n--) y[n] = 4 * a * x[n] + 9 * y[n];\n}\n");
    project.edit([&](Json& kernel) {
        kernel["arguments"].insert(kernel["arguments"].begin() + 1,
                                   Json{{"name", "a"}, {"type", "float32"}, {"value", 2}});
        kernel["arguments"][3]["access"] = "read_write";
        kernel["implementations"][0] =
            Json::parse(R"({"function": "axpy", "space": "work.lanai", "block": [256], "grid": [1],
                                                       "steps": [{}, {}], "reference": {"source": "reference.c"}})");
        kernel["implementations"][0]["source"] = file;
    });
    project.request.sweep.devices = {device};
    const Summary summary = project.tune().devices.at(0).summary;
    QCOMPARE(summary.counts.describe(), "1 ok, 1 compile error");
    QVERIFY(summary.experiment.verified());
    QVERIFY(project.results().at(0).resources.registers > 0);
    CHECK_CONTAINS(project.results().at(1).log, file);
}

int machineOf(const Binary& binary) {
    Elf64_Ehdr header{};
    binary.code.copy(reinterpret_cast<char*>(&header), sizeof header);
    return header.e_machine;
}

} // namespace

class GpuTest : public QObject {
    Q_OBJECT

private slots:
    void nvrtcCompilesCudaAndHipSource() {
        if (errorOf([] { compileGemm(absentGpu("cuda", "sm_90")); }).find("Install") != std::string::npos) {
            QSKIP("NVRTC is not installed.");
        }
        for (const char* backend : {"cuda", "hip"}) {
            const CompileResult result = compileGemm(absentGpu(backend, "sm_90"));
            QVERIFY2(result.binary, result.log.c_str());
            QCOMPARE(machineOf(*result.binary), EM_CUDA);
        }
    }

    // NVRTC 13.0 made the file for sm_90 from `extern "C" __global__ void k(char, float*, short, Wide) {}` and
    // `other(double) {}`, where Wide holds 25 floats.
    void readsTheSizesOfArgumentsInACubin() {
        const std::string code = textOf(sourcePath("tests/data/arguments.cubin"));
        QCOMPARE(cuda::parameterSizes(code, "k").value(), (std::vector<std::size_t>{1, 8, 2, 100}));
        QCOMPARE(cuda::parameterSizes(code, "other").value(), std::vector<std::size_t>{8});
        QVERIFY(!cuda::parameterSizes(code, "absent"));
        for (std::size_t size = 0; size < code.size(); ++size) {
            const auto sizes = cuda::parameterSizes(code.substr(0, size), "k");
            QVERIFY(!sizes || sizes->size() == 4);
        }
    }

    // On a CPU the timer is not used, but its calls are the same.
    void theOpenClTimerGivesAtMostTheEventsTime() {
        const opencl::Session session(0);
        opencl::LaunchTimer timer(session);
        const Nanoseconds time = timer.time([] { return std::chrono::seconds(1); }, 1);
        QVERIFY(time <= std::chrono::seconds(1) && time > std::chrono::milliseconds(900));
    }

    void hiprtcCompilesForGfx90a() {
        if (hipDouble.empty()) {
            QSKIP("HIP is not installed.");
        }
        const CompileResult result = compileGemm(absentGpu("hip", "gfx90a"));
        QVERIFY2(result.binary, result.log.c_str());
        QCOMPARE(machineOf(*result.binary), EM_AMDGPU);
        CHECK_CONTAINS(result.binary->code, "amdgcn-amd-amdhsa--gfx90a");
        QCOMPARE(hip::parameterSizes(result.binary->code, "sgemm"), (std::vector<std::size_t>{4, 4, 4, 4, 8, 8, 4, 8}));
    }

    void hipConformsAgainstTheDouble() {
        if (hipDouble.empty()) {
            QSKIP("HIP is not installed.");
        }
        const ScopedVariable runtime("TUTTI_HIP_RUNTIME", hipDouble);
        const DeviceInfo device = findDevice("hip:0");
        QCOMPARE(device.architecture, "gfx90a:sramecc+:xnack-");
        QCOMPARE(device.limits.warpSize, 64);
        QCOMPARE(device.limits.computeUnits, 110);
        QCOMPARE(selftestFailures(device, SelftestScope::BackEnd), "");
        sweepsTwoSteps("hip:0", "axpy.hip");
    }

    void cudaConformsAgainstTheDouble() {
        if (cudaDouble.empty()) {
            QSKIP("The CUDA toolkit is not installed.");
        }
        const ScopedVariable driver("LD_LIBRARY_PATH",
                                    cudaDouble + ":" + environmentVariable("LD_LIBRARY_PATH").value_or("/"));
        const DeviceInfo device = findDevice("cuda:0");
        QCOMPARE(device.name, "Test double");
        QCOMPARE(device.architecture, "sm_90");
        QCOMPARE(device.limits.computeUnits, 132);
        QCOMPARE(selftestFailures(device, SelftestScope::BackEnd, "agrees with the driver on occupancy"), "");
        QCOMPARE(discoverParts("cuda:0/31+100").at(0).limits.computeUnits, 32);
        sweepsTwoSteps("cuda:0", "axpy.cu");
    }

    void realGpusConform() {
        std::vector<DeviceInfo> gpus = discoverDevices().devices;
        std::erase_if(gpus, [](const DeviceInfo& device) { return device.type != DeviceType::Gpu; });
        if (gpus.empty()) {
            QSKIP("There is no GPU.");
        }
        for (const DeviceInfo& gpu : gpus) {
            QCOMPARE(selftestFailures(gpu, SelftestScope::WithRuntime), "");
            if (std::ranges::count(findBackend(gpu.backend).languages, Language::Hip) > 0) {
                sweepsTwoSteps(gpu.id, "axpy.hip");
            }
        }
    }

    void numbersMatchTheCudaHeaders() {
#ifdef CUDA_VERSION
        const std::vector<int> expected{CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                                        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                                        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
                                        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
                                        CU_DEVICE_ATTRIBUTE_WARP_SIZE,
                                        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK,
                                        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
                                        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
                                        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
                                        CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
                                        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN};
        QVERIFY(std::ranges::equal(cuda::limitAttributes, expected, {}, &gpu::LimitAttribute::attribute));
        QCOMPARE(cuda::capabilityMajorAttribute, int{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR});
        QCOMPARE(cuda::capabilityMinorAttribute, int{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR});
        QCOMPARE(cuda::dynamicSharedBytesAttribute, int{CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES});
        QCOMPARE(sizeof(cuda::Resource), sizeof(CUdevResource));
        QCOMPARE(offsetof(cuda::Resource, smCount), offsetof(CUdevResource, sm.smCount));
        QCOMPARE(cuda::smResource, int{CU_DEV_RESOURCE_TYPE_SM});
        QCOMPARE(cuda::ignoreCoscheduling, unsigned{CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING});
        QCOMPARE(cuda::greenDefaultStream, unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
        QCOMPARE(cuda::invalidValueError, int{CUDA_ERROR_INVALID_VALUE});
        QCOMPARE(gpu::Driver::blockingEvent, unsigned{CU_EVENT_BLOCKING_SYNC});
        QCOMPARE(gpu::Driver::independentStream, unsigned{CU_STREAM_NON_BLOCKING});
        QCOMPARE(gpu::Driver::untimedEvent, unsigned{CU_EVENT_DISABLE_TIMING});
        QCOMPARE(gpu::Driver::notReady, int{CUDA_ERROR_NOT_READY});
        QCOMPARE(gpu::Driver::mappedMemory, unsigned{CU_MEMHOSTALLOC_DEVICEMAP});
        QCOMPARE(gpu::Driver::relaxedCapture, int{CU_STREAM_CAPTURE_MODE_RELAXED});
#else
        QSKIP("The CUDA toolkit is not installed.");
#endif
    }
};

QTEST_GUILESS_MAIN(GpuTest)
#include "gpu_test.moc"

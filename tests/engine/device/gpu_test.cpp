// CUDA and HIP without a GPU: real compilation, a double of AMD's runtime, and the vendors' own headers.
#include "device/backends.h"
#include "device/cuda/cubin.h"
#include "device/cuda/cuda_constants.h"
#include "device/cuda/green_contexts.h"
#include "device/hip/code_object.h"
#include "device/hip/hip_constants.h"
#include "device/opencl/opencl_timer.h"
#include "doctor/selftest.h"
#include "kernel/discovery.h"
#include "project/plan/plan.h"
#include "support/test_project.h"
#include "worker/worker.h"

#include <algorithm>
#include <elf.h>

#ifdef HIP_DOUBLE
#include <hip/hip_runtime_api.h>
#endif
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

DeviceInfo absentGpu(const std::string& backend, const std::string& architecture) {
    return {.id = backend + ":0",
            .backend = backend,
            .type = DeviceType::Gpu,
            .architecture = architecture,
            .memoryBytes = 1UL << 34};
}

CompileResult compileGemm(const DeviceInfo& device) {
    const Project project = Project::load(sourcePath("projects/gemm"));
    KernelSpec spec =
        planTasks(project, project.kernel(""), device, {}).at(0).variant({128L, 128L, 8L, 8L, 8L, 4L, 8L, 2L, 2L});
    spec.defines.push_back({"depth", 8L}); // A word that the compilers' built-in headers use.
    Worker worker(project.folder(), {});
    return compileResultFromJson(worker.ask({{"do", "compile"}, {"device", toJson(device)}, {"kernel", toJson(spec)}}));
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
        const Nanoseconds time = timer.time([] { return std::chrono::seconds(1); });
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
        selftest(device, [](const std::string& name, const std::optional<std::string>& failure) {
            QCOMPARE(name + failure.value_or(""), name);
        });
    }

    void aSweepRunsOnTheDouble() {
        if (hipDouble.empty()) {
            QSKIP("HIP is not installed.");
        }
        const ScopedVariable runtime("TUTTI_HIP_RUNTIME", hipDouble);
        TestProject project("FACTOR = ['3', 'undeclared']");
        project.write("axpy.hip", "#include <hip/hip_runtime.h>\n"
                                  "extern \"C\" __global__ void axpy(int n, float a, const float* x, float* y) {\n"
                                  "    y[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x] * FACTOR;\n}\n");
        project.edit([](Json& kernel) {
            kernel["arguments"].insert(kernel["arguments"].begin() + 1,
                                       Json{{"name", "a"}, {"type", "float32"}, {"value", 2}});
            kernel["arguments"][3]["access"] = "read_write";
            kernel["implementations"][0] =
                Json::parse(R"({"source": "axpy.hip", "function": "axpy", "space": "work.lanai",
                                                           "block": [256], "grid": [1], "reference": {}})");
        });
        project.request.sweep.devices = {"hip:0"};
        QCOMPARE(project.tune().devices.at(0).summary.counts.describe(), "1 ok, 1 compile error");
        CHECK_CONTAINS(project.results().at(1).log, "axpy.hip:3");
    }

    void numbersMatchTheHipHeaders() {
#ifdef HIP_DOUBLE
        const std::vector<int> expected{hipDeviceAttributeMaxThreadsPerBlock,
                                        hipDeviceAttributeMaxBlockDimX,
                                        hipDeviceAttributeMaxBlockDimY,
                                        hipDeviceAttributeMaxBlockDimZ,
                                        hipDeviceAttributeMaxSharedMemoryPerBlock,
                                        hipDeviceAttributeWarpSize,
                                        hipDeviceAttributeMaxRegistersPerBlock,
                                        hipDeviceAttributeMultiprocessorCount,
                                        hipDeviceAttributeMaxThreadsPerMultiProcessor,
                                        hipDeviceAttributeMaxSharedMemoryPerMultiprocessor};
        QVERIFY(std::ranges::equal(hip::limitAttributes, expected, {}, &gpu::LimitAttribute::attribute));
        QCOMPARE(hip::architectureOffset, offsetof(hipDeviceProp_t, gcnArchName));
        QVERIFY(hip::propertiesRoom >= sizeof(hipDeviceProp_t));
        QCOMPARE(gpu::Driver::blockingEvent, unsigned{hipEventBlockingSync});
        QCOMPARE(gpu::Driver::independentStream, unsigned{hipStreamNonBlocking});
        QCOMPARE(gpu::Driver::relaxedCapture, int{hipStreamCaptureModeRelaxed});
#else
        QSKIP("HIP's headers are not installed.");
#endif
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
        QCOMPARE(gpu::Driver::relaxedCapture, int{CU_STREAM_CAPTURE_MODE_RELAXED});
#else
        QSKIP("CUDA's headers are not installed.");
#endif
    }
};

QTEST_GUILESS_MAIN(GpuTest)
#include "gpu_test.moc"

// HIP sources as people write them, on both vendors' compilers, and AMD's GPUs as a double of the runtime plays them.
#include "core/lists.h"
#include "core/shared_library.h"
#include "device/backends.h"
#include "device/division.h"
#include "device/hip/hipcc.h"
#include "kernel/build/cached_compiler.h"
#include "kernel/source/source_files.h"
#include "support/support.h"
#include "worker/discovery.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

#ifdef HIP_DOUBLE
const std::string hipDouble = HIP_DOUBLE;
#else
const std::string hipDouble;
#endif

const std::string withSmallTypes = R"(#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <cstdint>
#include <stdint.h>
static_assert(sizeof(int16_t) == 2 && int8_t(-1) < 0 && UINT64_MAX == ~0ULL && INT32_MIN + 1 == -2147483647, "");
extern "C" __global__ void scale(__half* x, const std::uint8_t* by, uint64_t n) {
    x[n] = __float2half(__shfl_down(__half2float(x[n]), 1) * by[n] + __all(*by));
})";

const std::string withHostCode = R"(#include <hip/hip_runtime.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <stdio.h>
#include <vector>
namespace mine {
static __constant__ int table[2];
template <int size, typename T>
static __global__ void stage(T* x) {
    __shared__ T staged[size];
    staged[threadIdx.x] = x[threadIdx.x] + float(hip_bfloat16(float(table[1])));
    cooperative_groups::this_thread_block().sync();
    x[threadIdx.x] = __any(*x > 0) + __shfl_xor(staged[size - 1 - threadIdx.x], 1);
}
}
hipError_t run(float* x) {
    hipLaunchKernelGGL(HIP_KERNEL_NAME(mine::stage<128, float>), dim3(1), dim3(128), 0, 0, x);
    return hipGetLastError();
}
int main() {
    std::vector<float> values(512);
    float* x;
    hipStream_t stream;
    hipEvent_t done;
    hipDeviceProp_t properties;
    hipError_t error = hipGetDeviceProperties(&properties, 0);
    error = hipMalloc(&x, 2048);
    error = hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
    error = hipEventCreate(&done);
    error = hipMemcpyAsync(x, values.data(), 2048, hipMemcpyHostToDevice, stream);
    mine::stage<512><<<1, 512, 0, stream>>>(x);
    error = hipEventRecord(done, stream);
    error = hipHostMalloc(&x, 4);
    printf("%s\n", hipGetErrorString(error));
})";

/// A source in a folder with an awkward name, and a cache of its own.
class Source {
public:
    Source(const std::string& text, const std::string& function, const std::vector<std::string>& options = {}) {
        create_directory(folder_);
        saveFile(folder_ / "kernel.hip", text);
        spec = {.language = Language::Hip, .file = "kernel.hip", .options = options};
        spec.addStep(function);
    }

    BuildJob jobFor(const DeviceInfo& device) const {
        return {device, spec, std::make_shared<SourceFiles>(folder_, spec.file, spec.options)};
    }
    Compiled compile(const DeviceInfo& device) const { return CachedCompiler({folder_}).compile(jobFor(device)); }
    Compiled fromCache(const DeviceInfo& device) const {
        return CachedCompiler({folder_}).find(jobFor(device)).value();
    }

    void addSymbol(const std::string& name) {
        spec.steps.front().arguments.push_back(spec.arguments.size());
        spec.arguments.push_back({.name = name, .symbol = true});
    }

    KernelSpec spec;

private:
    TemporaryFolder root_;
    Path folder_ = root_.path() / "it's a $folder";
    ScopedVariable cache_{"TUTTI_CACHE_DIR", root_.path() / "cache"};
};

void addCompilers() {
    QTest::addColumn<QString>("preset");
    QTest::newRow("AMD") << "mi250x";
    QTest::newRow("NVIDIA") << "h100";
}

/// The reason to skip a test that compiles for the device, or null.
const char* lackOf(const DeviceInfo& device) {
    if (device.isNvidiaGpu()) {
        return errorOf([&] { withCompiler(device); }) == "no error" &&
                       withCompiler(device).compiler.find("nvcc") != std::string::npos
                   ? nullptr
                   : "The CUDA toolkit is not installed.";
    }
    return hipDouble.empty() || hip::describeHipcc().empty() ? "HIP is not installed." : nullptr;
}

} // namespace

class HipTest : public QObject {
    Q_OBJECT

    const ScopedVariable runtime_{"TUTTI_HIP_RUNTIME", hipDouble};

private slots:
    void init() {
        if (hipDouble.empty()) {
            QSKIP("HIP is not installed.");
        }
    }

    void aRealGpuHasItsPresetsLimits() {
        for (const char* preset : {"mi250x", "mi300x", "rx6900xt"}) {
            for (const char* release : {"50221153", "60342134"}) {
                const ScopedVariable gpu("DOUBLE_GPU", presetDevice(preset).architecture);
                const ScopedVariable rocm("DOUBLE_ROCM", release);
                QCOMPARE(toJson(findDevice("hip:0"))["limits"].dump(), toJson(presetDevice(preset))["limits"].dump());
            }
        }
    }

    void unpairedCusHoldHalfAsMuch() {
        const ScopedVariable gpu("DOUBLE_GPU", "gfx1030");
        const ScopedVariable mode("GPU_ENABLE_WGP_MODE", "0");
        const DeviceInfo device = findDevice("hip:0");
        QCOMPARE(device.limits.computeUnits, 80);
        QCOMPARE(device.limits.maxThreadsPerUnit, 1024);
        QCOMPARE(occupancyOf(ComputeUnit::of(device.architecture, device.limits).value(), {}, 256).blocks, 4);
    }

    void aPartGetsItsOwnCus_data() {
        QTest::addColumn<QString>("architecture");
        QTest::addColumn<QString>("release");
        QTest::addColumn<QString>("pairs");
        QTest::addColumn<int>("cusPerUnit");
        for (const char* release : {"50221153", "50631062", "50731921", "60342134"}) {
            QTest::addRow("CDNA, %s", release) << "gfx90a" << release << "1" << 1;
            QTest::addRow("RDNA, %s", release) << "gfx1030" << release << "1" << 2;
            QTest::addRow("RDNA without pairs, %s", release) << "gfx1030" << release << "0" << 1;
        }
    }

    void aPartGetsItsOwnCus() {
        QFETCH(QString, architecture);
        QFETCH(QString, release);
        QFETCH(QString, pairs);
        QFETCH(int, cusPerUnit);
        const ScopedVariable gpu("DOUBLE_GPU", architecture.toStdString());
        const ScopedVariable rocm("DOUBLE_ROCM", release.toStdString());
        const ScopedVariable mode("GPU_ENABLE_WGP_MODE", pairs.toStdString());
        bool (*usesCu)(int) = nullptr;
        SharedLibrary({hipDouble}, "").bind(usesCu, "usesCu");
        const std::unique_ptr<Device> device = openDevice({.id = "hip:0", .backend = "hip"});
        device->divide(std::vector<std::int64_t>{15, 20})->open(1);
        for (int cu = 0; cu < 128; ++cu) {
            QCOMPARE(usesCu(cu), cu >= 15 * cusPerUnit && cu < 35 * cusPerUnit);
        }
    }

    void copiesDoNotStallTheParts() {
        Source source("__constant__ int table[2];\nextern \"C\" __global__ void lookup(int* x) { *x = table[1]; }",
                      "lookup");
        source.addSymbol("table");
        const Binary binary = source.compile(presetDevice("mi250x")).binary.value();
        const std::unique_ptr<Device> whole = openDevice({.id = "hip:0", .backend = "hip"});
        const std::unique_ptr<Division> division = whole->divide(std::vector<std::int64_t>{10, 100});
        const std::unique_ptr<Device> part = division->open(0);
        const std::unique_ptr<Buffer> buffer = whole->allocate(16);
        const BufferRange front{buffer.get(), 0, 8};
        const BufferRange back{buffer.get(), 8, 8};
        const std::unique_ptr<Queue> further = whole->openQueue();
        for (Queue* queue : {&whole->queue(), &part->queue(), further.get()}) {
            std::array<std::byte, 8> bytes{std::byte{7}};
            queue->write(front, bytes.data()).wait();
            queue->copy(back, front);
            queue->fill(front, std::byte{0});
            bytes = {};
            queue->read(back, bytes.data()).wait();
            queue->finish();
            QCOMPARE(bytes[0], std::byte{7});
        }
        for (Device* device : {whole.get(), part.get()}) {
            device->load(binary)->setSymbol("table", Bytes(8));
        }
        int (*stallsOfParts)() = nullptr;
        SharedLibrary({hipDouble}, "").bind(stallsOfParts, "stallsOfParts");
        QCOMPARE(stallsOfParts(), 0);
    }

    void hiprtcAloneTakesSmallTypesAndNamesHipcc() {
        const TemporaryFolder empty;
        const ScopedVariable path("PATH", empty.path());
        if (!hip::describeHipcc().empty()) {
            QSKIP("ROCm's hipcc cannot be hidden here.");
        }
        const Compiled small = Source(withSmallTypes, "scale").compile(presetDevice("mi250x"));
        QVERIFY2(small.binary, small.log.c_str());
        CHECK_CONTAINS(Source(withHostCode, "mine::stage<64, float>").compile(presetDevice("mi250x")).log,
                       "Debian: hipcc");
    }

    void anUnknownProcessorIsNamed() {
        DeviceInfo device = presetDevice("mi300x");
        device.architecture = "gfx999";
        std::string log;
        const std::string error = errorOf([&] { log = Source(withSmallTypes, "scale").compile(device).log; });
        CHECK_CONTAINS(error + log, "gfx999");
    }

    void nvrtcTakesSmallTypes() {
        if (const char* lack = lackOf(presetDevice("h100"))) {
            QSKIP(lack);
        }
        const Compiled small = Source(withSmallTypes, "scale").compile(presetDevice("h100"));
        QVERIFY2(small.binary, small.log.c_str());
    }

    void aKernelIsFoundAmongHostCode_data() { addCompilers(); }

    void aKernelIsFoundAmongHostCode() {
        QFETCH(QString, preset);
        const DeviceInfo device = presetDevice(preset.toStdString());
        if (const char* lack = lackOf(device)) {
            QSKIP(lack);
        }
        Source source(withHostCode, "mine::stage<64, float>");
        source.addSymbol("mine::table");
        const Compiled compiled = source.compile(device);
        QVERIFY2(compiled.binary, compiled.log.c_str());
        CHECK_CONTAINS(compiled.binary->entries.at(0), "5stageILi64EfEEvPT0_");
        CHECK_CONTAINS(compiled.binary->symbols.at(0), "5tableE");
        QCOMPARE(compiled.resources.at(0).sharedBytes.value(), 64 * 4);
    }

    void aLauncherIsBuilt_data() { addCompilers(); }

    // The larger kernel that main() launches does not count.
    void aLauncherIsBuilt() {
        QFETCH(QString, preset);
        const DeviceInfo device = presetDevice(preset.toStdString());
        if (const char* lack = lackOf(device)) {
            QSKIP(lack);
        }
        Source source(withHostCode, "run");
        source.spec.launcher = true;
        source.spec.arguments.push_back({.name = "x", .access = Access::ReadWrite, .length = 128});
        source.spec.steps.front().arguments = {0};
        const Compiled compiled = source.compile(device);
        QVERIFY2(compiled.binary, compiled.log.c_str());
        QCOMPARE(compiled.resources.at(0).sharedBytes.value_or(0), 128 * 4);
        QVERIFY(compiled.resources.at(0).registers > 0);
    }

    void theWavefrontsSizeOutlastsTheCache() {
        const DeviceInfo device = presetDevice("rx6900xt");
        for (const auto& [option, lanes] : {std::pair("-mno-wavefrontsize64", 32), {"-mwavefrontsize64", 64}}) {
            const Source source("extern \"C\" __global__ void k(int* x) { *x = 1; }", "k", {option});
            const Compiled compiled = source.compile(device);
            QVERIFY2(compiled.binary, compiled.log.c_str());
            QCOMPARE(mostOf(source.fromCache(device).resources).lanes.value(), lanes);
        }
    }
};

QTEST_GUILESS_MAIN(HipTest)
#include "hip_test.moc"

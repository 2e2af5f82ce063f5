#include "device/cuda/hip_on_nvidia.h"

#include <fmt/format.h>
#include <sstream>

namespace tutti::cuda {
namespace {

/// The names of the host's interface that differ from CUDA's only in their prefix.
constexpr const char* runtimeNames = R"(
Error_t Success GetLastError PeekAtLastError GetErrorString GetErrorName ErrorInvalidValue ErrorMemoryAllocation
ErrorInvalidConfiguration ErrorInvalidDevice ErrorInvalidDevicePointer ErrorInvalidDeviceFunction ErrorInvalidSymbol
ErrorInvalidResourceHandle ErrorNoDevice ErrorNotReady ErrorNotSupported ErrorIllegalAddress ErrorLaunchFailure
ErrorLaunchOutOfResources ErrorCooperativeLaunchTooLarge ErrorPeerAccessAlreadyEnabled ErrorUnknown
GetDevice SetDevice GetDeviceCount GetDeviceProperties DeviceGetAttribute DeviceSynchronize DeviceReset SetDeviceFlags
DeviceScheduleAuto DeviceScheduleSpin DeviceScheduleYield DeviceScheduleBlockingSync DeviceMapHost DeviceGetPCIBusId
DeviceSetLimit DeviceGetLimit LimitMallocHeapSize LimitStackSize DeviceSetCacheConfig DeviceCanAccessPeer
DeviceEnablePeerAccess DeviceDisablePeerAccess DeviceGetStreamPriorityRange DriverGetVersion RuntimeGetVersion
Malloc MallocManaged MallocPitch Malloc3D MallocAsync MallocHost HostAlloc Free FreeAsync FreeHost MemGetInfo
HostRegister HostUnregister HostRegisterDefault HostRegisterMapped HostRegisterPortable HostGetDevicePointer
MemAttachGlobal MemAttachHost CpuDeviceId PointerGetAttributes MemoryTypeHost MemoryTypeDevice MemoryTypeManaged
Memcpy MemcpyAsync Memcpy2D Memcpy2DAsync Memcpy3D Memcpy3DAsync Memcpy3DParms MemcpyPeer MemcpyPeerAsync MemcpyKind
MemcpyHostToHost MemcpyHostToDevice MemcpyDeviceToHost MemcpyDeviceToDevice MemcpyDefault Extent PitchedPtr Pos
MemcpyToSymbol MemcpyToSymbolAsync MemcpyFromSymbol MemcpyFromSymbolAsync GetSymbolAddress GetSymbolSize
Memset MemsetAsync Memset2D Memset2DAsync
Stream_t StreamCreate StreamCreateWithFlags StreamCreateWithPriority StreamDestroy StreamSynchronize StreamQuery
StreamWaitEvent StreamGetFlags StreamGetPriority StreamAddCallback StreamDefault StreamNonBlocking StreamPerThread
StreamLegacy LaunchHostFunc StreamBeginCapture StreamEndCapture StreamIsCapturing StreamCaptureStatus
StreamCaptureStatusNone StreamCaptureModeGlobal StreamCaptureModeThreadLocal StreamCaptureModeRelaxed
Graph_t GraphNode_t GraphExec_t GraphCreate GraphInstantiate GraphInstantiateWithFlags GraphLaunch GraphDestroy
GraphExecDestroy
Event_t EventCreate EventCreateWithFlags EventDestroy EventRecord EventSynchronize EventQuery EventElapsedTime
EventDefault EventBlockingSync EventDisableTiming
LaunchKernel LaunchCooperativeKernel FuncAttributes FuncGetAttributes FuncSetAttribute FuncSetCacheConfig
FuncAttributeMaxDynamicSharedMemorySize FuncAttributePreferredSharedMemoryCarveout FuncCachePreferNone
FuncCachePreferShared FuncCachePreferL1 FuncCachePreferEqual OccupancyMaxActiveBlocksPerMultiprocessor
OccupancyMaxPotentialBlockSize)";

/// Those that are hipDeviceAttribute... in HIP and cudaDevAttr... in CUDA.
constexpr const char* attributeNames = R"(
WarpSize MaxThreadsPerBlock MaxBlockDimX MaxBlockDimY MaxBlockDimZ MaxGridDimX MaxGridDimY MaxGridDimZ
MaxSharedMemoryPerBlock MaxSharedMemoryPerMultiprocessor MaxRegistersPerBlock MaxThreadsPerMultiProcessor L2CacheSize
ClockRate MemoryClockRate ComputeCapabilityMajor ComputeCapabilityMinor CooperativeLaunch ManagedMemory)";

/// Those that are hip... in HIP and cu... in CUDA.
constexpr const char* complexNames = R"(
Complex FloatComplex DoubleComplex Creal Crealf Cimag Cimagf Conj Conjf Cadd Caddf Csub Csubf Cmul Cmulf Cdiv Cdivf
Cabs Cabsf Cfma Cfmaf ComplexDoubleToFloat ComplexFloatToDouble)";

std::string renaming(const char* names, const char* hipPrefix, const char* cudaPrefix) {
    std::string text;
    std::istringstream words(names);
    for (std::string name; words >> name;) {
        text += fmt::format("#define {1}{0} {2}{0}\n", name, hipPrefix, cudaPrefix);
    }
    return text;
}

class HipOnNvidiaCompiler : public Compiler {
public:
    explicit HipOnNvidiaCompiler(std::unique_ptr<Compiler> compiler) : compiler_(std::move(compiler)) {}

    CompileResult compile(const KernelSpec& spec) override { return compiler_->compile(asCuda(spec)); }
    std::string assembly(const KernelSpec& spec) override { return compiler_->assembly(asCuda(spec)); }

private:
    KernelSpec asCuda(KernelSpec spec) {
        if (spec.language == Language::Hip) {
            if (!headers_) {
                writeHipHeaders(headers_.emplace().path());
            }
            spec.language = Language::Cuda;
            // These go first, since the user's folders may hold ROCm's headers.
            spec.options.insert(spec.options.begin(),
                                {"-I" + headers_->path().string(), "--pre-include=hip/hip_runtime.h"});
        }
        return spec;
    }

    std::unique_ptr<Compiler> compiler_;
    std::optional<TemporaryFolder> headers_;
};

} // namespace

void writeHipHeaders(const Path& folder) {
    create_directories(folder / "hip");
    const auto write = [&](const char* name, const std::string& text) {
        saveFile(folder / "hip" / name, "#pragma once\n" + text, AtomicFile::Sync::No);
    };
    saveFile(folder / "hip/hip_runtime.h", hipOnNvidia, AtomicFile::Sync::No);
    write("tutti_host_names.h",
          renaming(runtimeNames, "hip", "cuda") + renaming(attributeNames, "hipDeviceAttribute", "cudaDevAttr"));
    for (const char* name : {"hip_runtime_api.h", "hip_common.h", "hip_vector_types.h", "device_functions.h",
                             "math_functions.h", "driver_types.h"}) {
        write(name, "#include <hip/hip_runtime.h>\n");
    }
    write("hip_fp16.h", "#include <cuda_fp16.h>\n");
    write("hip_bf16.h",
          "#include <cuda_bf16.h>\n" + renaming("bfloat16 bfloat162 bfloat16_raw bfloat162_raw", "__hip_", "__nv_"));
    write("hip_bfloat16.h", "#include <cuda_bf16.h>\ntypedef __nv_bfloat16 hip_bfloat16;\n");
    write("hip_fp8.h", "#include <cuda_fp8.h>\n" +
                           renaming("fp8_e4m3 fp8_e5m2 fp8x2_e4m3 fp8x2_e5m2 fp8x4_e4m3 fp8x4_e5m2 fp8_storage_t "
                                    "fp8x2_storage_t fp8x4_storage_t cvt_float_to_fp8 cvt_float2_to_fp8x2 "
                                    "cvt_fp8_to_halfraw cvt_fp8x2_to_halfraw2",
                                    "__hip_", "__nv_") +
                           renaming("E4M3 E5M2 NOSAT SATFINITE", "__HIP_", "__NV_"));
    write("hip_cooperative_groups.h", "#include <cooperative_groups.h>\n");
    write("hip_complex.h", "#include <cuComplex.h>\n" + renaming(complexNames, "hip", "cu") +
                               renaming("Complex FloatComplex DoubleComplex", "make_hip", "make_cu"));
    write("hip_math_constants.h",
          "#include <math_constants.h>\n" +
              renaming("INF_F NAN_F MAX_NORMAL_F PI_F PIO2_F SQRT_TWO_F SQRT_HALF_F LN2_F L2E_F INF NAN PI LN2 L2E",
                       "HIP_", "CUDART_"));
}

std::unique_ptr<Compiler> takingHip(std::unique_ptr<Compiler> compiler) {
    return std::make_unique<HipOnNvidiaCompiler>(std::move(compiler));
}

} // namespace tutti::cuda

// Stands in for <hip/hip_runtime.h> under NVRTC and nvcc. HIP's kernel language is CUDA's, apart from what follows.
#ifndef TUTTI_HIP_ON_NVIDIA
#define TUTTI_HIP_ON_NVIDIA
#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIP_PLATFORM_NVCC__ 1
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name

// CUDA has dropped the warp functions that take no mask, but declares them still where nvcc reads the host's code.
// The macros take no arguments, since CUDA's own headers have a class called __any.
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#if __CUDA_ARCH__ >= 700
#define __shfl tutti_hip_shfl
#define __shfl_up tutti_hip_shfl_up
#define __shfl_down tutti_hip_shfl_down
#define __shfl_xor tutti_hip_shfl_xor
#define __ballot tutti_hip_ballot
#define __any tutti_hip_any
#define __all tutti_hip_all
#define TUTTI_HIP_SHUFFLE(name) \
    template <typename T> \
    __device__ __forceinline__ T tutti_hip_##name(T value, int lane, int width = 32) { \
        return __##name##_sync(0xffffffffu, value, lane, width); \
    }
TUTTI_HIP_SHUFFLE(shfl)
TUTTI_HIP_SHUFFLE(shfl_up)
TUTTI_HIP_SHUFFLE(shfl_down)
TUTTI_HIP_SHUFFLE(shfl_xor)
__device__ __forceinline__ unsigned __ballot(int holds) { return __ballot_sync(0xffffffffu, holds); }
__device__ __forceinline__ int __any(int holds) { return __any_sync(0xffffffffu, holds); }
__device__ __forceinline__ int __all(int holds) { return __all_sync(0xffffffffu, holds); }
#endif
#endif

// The host's interface.
#ifndef __CUDACC_RTC__
#include <cuda_runtime.h>
#include <hip/tutti_host_names.h>
#include <stdint.h>
#define hipDeviceProp_t cudaDeviceProp
#define hipDeviceAttribute_t cudaDeviceAttr
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributeSharedMemPerBlockOptin cudaDevAttrMaxSharedMemoryPerBlockOptin
#define hipPointerAttribute_t cudaPointerAttributes
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipHostFree cudaFreeHost
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostMallocWriteCombined cudaHostAllocWriteCombined
#define hipHostMallocCoherent cudaHostAllocDefault
#define hipHostMallocNonCoherent cudaHostAllocDefault
#define hipLaunchKernelGGL(kernel, grid, block, sharedBytes, stream, ...) \
    (kernel)<<<grid, block, sharedBytes, stream>>>(__VA_ARGS__)

typedef void* hipDeviceptr_t;

template <typename T>
inline cudaError_t hipHostMalloc(T** address, size_t bytes, unsigned flags = cudaHostAllocDefault) {
    return cudaHostAlloc((void**)address, bytes, flags);
}
inline cudaError_t hipMemcpyHtoD(void* to, const void* from, size_t bytes) {
    return cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice);
}
inline cudaError_t hipMemcpyDtoH(void* to, const void* from, size_t bytes) {
    return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost);
}
inline cudaError_t hipMemcpyDtoD(void* to, const void* from, size_t bytes) {
    return cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}
inline cudaError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
    const cudaError_t started = cudaMemcpyAsync(to, from, bytes, kind, stream);
    return started != cudaSuccess ? started : cudaStreamSynchronize(stream);
}
#endif
#endif

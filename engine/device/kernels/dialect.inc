// Lets one kernel source compile as OpenCL C, CUDA and HIP.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD(axis, name) get_local_id(axis)
#define THREADS(axis, name) get_local_size(axis)
#define BLOCK(axis, name) get_group_id(axis)
#define BLOCKS(axis, name) get_num_groups(axis)
#else
#define KERNEL extern "C" __global__
#define FUNCTION static __device__ inline
#define GLOBAL
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define THREAD(axis, name) ((unsigned long)threadIdx.name)
#define THREADS(axis, name) ((unsigned long)blockDim.name)
#define BLOCK(axis, name) ((unsigned long)blockIdx.name)
#define BLOCKS(axis, name) ((unsigned long)gridDim.name)
#endif
#define INDEX(axis, name) (BLOCK(axis, name) * THREADS(axis, name) + THREAD(axis, name))
#define EXTENT(axis, name) (BLOCKS(axis, name) * THREADS(axis, name))

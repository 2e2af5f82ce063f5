// Lets one source be an OpenCL, a CUDA or an OpenMP kernel. EACH_ITEM runs its body for every work-item of the launch;
// on the host, a workgroup is one step of for_each_workgroup, and its work-items are a loop.
#if defined(__OPENCL_VERSION__)
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP get_group_id(0)
#define LOCAL_ITEM get_local_id(0)
#define EACH_ITEM(item, groups, size) for (int item = get_global_id(0), once = 1; once; once = 0)
#elif defined(__CUDACC__) || defined(__HIP__)
#define KERNEL extern "C" __global__
#define GLOBAL
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define GROUP blockIdx.x
#define LOCAL_ITEM threadIdx.x
#define EACH_ITEM(item, groups, size) for (int item = blockIdx.x * blockDim.x + threadIdx.x, once = 1; once; once = 0)
#else
#define KERNEL
#define GLOBAL
#define EACH_ITEM(item, groups, size) \
    for_each_workgroup(group, groups) for (int item = group * (size); item < (group + 1) * (size); item++)
#endif

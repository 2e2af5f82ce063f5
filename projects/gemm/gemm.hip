// SGEMM for HIP. The kernel itself is in tiled.h.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS, MIN_BLOCKS)
#include "tiled.h"

// SGEMM for CUDA. The kernel itself is in tiled.h.
#define KERNEL extern "C" __global__ __launch_bounds__(THREADS, MIN_BLOCKS)
#include "tiled.h"

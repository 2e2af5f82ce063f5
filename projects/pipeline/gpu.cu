#define KERNEL extern "C" __global__ void
#define GLOBAL
#define COLUMN (blockIdx.x * blockDim.x + threadIdx.x)
#define LINE (blockIdx.y * blockDim.y + threadIdx.y)
#include "gpu.h"

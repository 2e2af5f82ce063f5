#define KERNEL extern "C" __global__
#define HELPER __device__
#define GLOBAL
#define SHARED __shared__
#define IN_SHARED
#define BARRIER __syncthreads()
#define THREAD(axis) (int)((axis) == 0 ? threadIdx.x : threadIdx.y)
#define BLOCK(axis) (int)((axis) == 0 ? blockIdx.x : blockIdx.y)
#include "tiles.h"

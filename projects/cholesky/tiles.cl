#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL __kernel
#define HELPER
#define GLOBAL __global
#define SHARED __local
#define IN_SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define THREAD(axis) (int)get_local_id(axis)
#define BLOCK(axis) (int)get_group_id(axis)
#include "tiles.h"

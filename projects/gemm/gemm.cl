// SGEMM for OpenCL GPUs. The kernel itself is in tiled.h.
#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#include "tiled.h"

#define KERNEL __kernel void
#define GLOBAL __global
#define COLUMN get_global_id(0)
#define LINE get_global_id(1)
#include "gpu.h"

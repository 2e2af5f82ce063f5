// N-body for CUDA. The kernels are in nbody.h.
#include "nbody.h"

// N-body for OpenCL. The kernels are in nbody.h.
#include "nbody.h"

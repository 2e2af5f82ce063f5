/* What the source of a kernel.openmp.so uses. */
#ifndef IRIS_IRIS_OPENMP_H
#define IRIS_IRIS_OPENMP_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IRIS_SUCCESS 0
#define IRIS_ERROR (-1)
#define IRIS_WARNING (-2)

#define __kernel
#define __global
#define __constant
#define __local

#define IRIS_OPENMP_KERNEL_ARGS size_t *_off, size_t *_bws
#define IRIS_OPENMP_KERNEL_BEGIN(i) for (i = _off[0]; i < _off[0] + _bws[0]; i++) {
#define IRIS_OPENMP_KERNEL_END }
#define IRIS_OPENMP_KERNEL_BEGIN2D(i, j)                                                                               \
    for (i = _off[1]; i < _off[1] + _bws[1]; i++) {                                                                    \
        for (j = _off[0]; j < _off[0] + _bws[0]; j++) {
#define IRIS_OPENMP_KERNEL_END2D                                                                                       \
    }                                                                                                                  \
    }

/* Weak, so that a library's files share one. */
__attribute__((weak, visibility("hidden"))) int iris_openmp_kernel_idx;

/* The runtime calls the library from one thread at a time, so these have nothing to do. */
static inline void iris_openmp_lock(void) {}
static inline void iris_openmp_unlock(void) {}

#endif

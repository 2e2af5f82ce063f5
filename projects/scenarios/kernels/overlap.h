// A kernel that only moves memory, and one that only computes.
#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__) && !defined(__HIP__)
#define ON_HOST
#include <tutti/workgroups.h>
#endif
#include "dialect.h"

// Each walker tosses a coin `steps` times, and counts its heads.
KERNEL void walks(int walkers, int steps, GLOBAL unsigned* heads) {
    EACH_ITEM(walker, walkers / 256, 256) {
        unsigned state = 2654435761u * (walker + 1), count = 0;
        for (int step = 0; step < steps; step++) {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            count += state >> 31;
        }
        heads[walker] = count;
    }
}

// The sum of the squares of each row. A workgroup takes one row.
#if defined(LOADS) && defined(ON_HOST)
void norms(int rows, int columns, const float* matrix, float* sums) {
    for_each_workgroup(row, rows) {
        float own[LOADS] = {0}, sum = 0;
        for (int first = 0; first < columns; first += LOADS) {
            for (int load = 0; load < LOADS; load++) {
                const float value = matrix[row * columns + first + load];
                own[load] += value * value;
            }
        }
        for (int load = 0; load < LOADS; load++) sum += own[load];
        sums[row] = sum;
    }
}
#elif defined(LOADS)
typedef struct __attribute__((aligned(4 * WIDTH))) {
    float values[WIDTH];
} Pack;

KERNEL void norms(int rows, int columns, GLOBAL const float* matrix, GLOBAL float* sums) {
    SHARED float partial[THREADS];
    GLOBAL const Pack* row = (GLOBAL const Pack*)(matrix + (size_t)GROUP * columns);
    float sum = 0;
#pragma unroll 1
    for (int first = LOCAL_ITEM; first < columns / WIDTH; first += THREADS * LOADS) {
        Pack held[LOADS];
#pragma unroll
        for (int load = 0; load < LOADS; load++) held[load] = row[first + load * THREADS];
#pragma unroll
        for (int load = 0; load < LOADS; load++) {
            for (int lane = 0; lane < WIDTH; lane++) sum += held[load].values[lane] * held[load].values[lane];
        }
    }
    partial[LOCAL_ITEM] = sum;
    for (int apart = THREADS / 2; apart > 0; apart /= 2) {
        BARRIER();
        if (LOCAL_ITEM < apart) partial[LOCAL_ITEM] += partial[LOCAL_ITEM + apart];
    }
    if (LOCAL_ITEM == 0) sums[GROUP] = partial[0];
}
#endif

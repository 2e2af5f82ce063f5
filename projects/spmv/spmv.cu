#include "problem.h"

__global__ void spmv(Problem problem, const int* __restrict__ starts, const int* __restrict__ columns,
                     const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y) {
    const int row = (blockIdx.x * THREADS + threadIdx.x) / LANES;
    const int lane = threadIdx.x % LANES;
    float sum = 0;
    if (row < problem.rows) {
#pragma unroll UNROLL
        for (int entry = starts[row] + lane; entry < starts[row + 1]; entry += LANES) {
            sum += values[entry] * x[columns[entry]];
        }
    }
    for (int gap = LANES / 2; gap > 0; gap /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, gap);
    }
    if (row < problem.rows && lane == 0) {
        y[row] = problem.scale * sum;
    }
}

__global__ void plain(Problem problem, const int* starts, const int* columns, const float* values, const float* x,
                      float* y) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < problem.rows) {
        double sum = 0;
        for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
            sum += static_cast<double>(values[entry]) * x[columns[entry]];
        }
        y[row] = problem.scale * sum;
    }
}

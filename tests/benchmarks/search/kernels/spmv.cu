// A sparse matrix in CSR form, with rows of uneven length, times a vector. LANES threads share a row.
extern "C" __global__ void spmv(const int* __restrict__ starts, const int* __restrict__ columns,
                                const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y,
                                int rowsPerGroup) {
    const int groups = blockDim.x / LANES;
    const int lane = threadIdx.x % LANES;
    for (int turn = 0; turn < rowsPerGroup; ++turn) {
        const int row = (blockIdx.x * rowsPerGroup + turn) * groups + threadIdx.x / LANES;
        const int end = starts[min(row + 1, N)];
        float sum = 0;
#pragma unroll 1
        for (int start = starts[min(row, N)] + lane; start < end; start += LANES * ITEMS) {
#pragma unroll
            for (int item = 0; item < ITEMS; ++item) {
                const int i = start + item * LANES;
                if (i < end) {
                    sum += STREAMING ? __ldcs(values + i) * x[__ldcs(columns + i)] : values[i] * x[columns[i]];
                }
            }
        }
        for (int gap = LANES / 2; gap > 0; gap /= 2) {
            sum += __shfl_xor_sync(~0u, sum, gap);
        }
        if (lane == 0 && row < N) {
            y[row] = sum;
        }
    }
}

extern "C" __global__ void reference(const int* starts, const int* columns, const float* values, const float* x,
                                     float* y, int rowsPerGroup) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; ++i) {
        sum += values[i] * x[columns[i]];
    }
    y[row] = sum;
}

// A row vector times a matrix. The rows are split between blocks, which add their sums atomically.
typedef struct __align__(4 * VECTOR) {
    float lanes[VECTOR];
}
Pack;

extern "C" __global__ void gemv(const Pack* __restrict__ matrix, const float* __restrict__ x, float* y) {
    __shared__ float parts[1024 * VECTOR];
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int rows = HEIGHT / gridDim.y;
    const int end = (blockIdx.y + 1) * rows;
    float sums[VECTOR] = {0};
    const int unroll = UNROLL;
#pragma unroll unroll
    for (int row = end - rows + threadIdx.y; row < end; row += blockDim.y) {
        const Pack pack = matrix[row * (WIDTH / VECTOR) + column];
#pragma unroll
        for (int lane = 0; lane < VECTOR; ++lane) {
            sums[lane] += x[row] * pack.lanes[lane];
        }
    }
    for (int lane = 0; lane < VECTOR; ++lane) {
        parts[(threadIdx.y * VECTOR + lane) * blockDim.x + threadIdx.x] = sums[lane];
    }
    __syncthreads();
    for (int lane = threadIdx.y; lane < VECTOR; lane += blockDim.y) {
        float sum = 0;
        for (int part = 0; part < blockDim.y; ++part) {
            sum += parts[(part * VECTOR + lane) * blockDim.x + threadIdx.x];
        }
        atomicAdd(&y[column * VECTOR + lane], sum);
    }
}

extern "C" __global__ void reference(const float* matrix, const float* x, float* y) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int row = 0; row < HEIGHT; ++row) {
        sum += x[row] * matrix[row * WIDTH + column];
    }
    y[column] += sum;
}

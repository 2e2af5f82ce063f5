// The min-plus product of two matrices, which is a step of all-pairs shortest paths.
#define SPAN_X (BLOCK_X * TILE_X)
#define SPAN_Y (BLOCK_Y * TILE_Y)

extern "C" __global__ void minplus(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c) {
    __shared__ float left[SPAN_Y][DEPTH + PAD];
    __shared__ float right[DEPTH][SPAN_X];
    const int thread = threadIdx.y * BLOCK_X + threadIdx.x;
    const int row = blockIdx.y * SPAN_Y;
    const int column = blockIdx.x * SPAN_X;
    float least[TILE_X * TILE_Y];
#pragma unroll
    for (int i = 0; i < TILE_X * TILE_Y; ++i) {
        least[i] = 1e30f;
    }
#pragma unroll 1
    for (int start = 0; start < K; start += DEPTH) {
        for (int i = thread; i < SPAN_Y * DEPTH; i += BLOCK_X * BLOCK_Y) {
            left[i / DEPTH][i % DEPTH] = a[min(row + i / DEPTH, N - 1) * K + start + i % DEPTH];
        }
        for (int i = thread; i < SPAN_X * DEPTH; i += BLOCK_X * BLOCK_Y) {
            right[i / SPAN_X][i % SPAN_X] = b[(start + i / SPAN_X) * N + min(column + i % SPAN_X, N - 1)];
        }
        __syncthreads();
#pragma unroll 4
        for (int k = 0; k < DEPTH; ++k) {
#pragma unroll
            for (int i = 0; i < TILE_X * TILE_Y; ++i) {
                least[i] = fminf(least[i], left[threadIdx.y + i / TILE_X * BLOCK_Y][k] +
                                               right[k][threadIdx.x + i % TILE_X * BLOCK_X]);
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TILE_X * TILE_Y; ++i) {
        const int x = column + threadIdx.x + i % TILE_X * BLOCK_X;
        const int y = row + threadIdx.y + i / TILE_X * BLOCK_Y;
        if (x < N && y < N) {
            c[y * N + x] = least[i];
        }
    }
}

extern "C" __global__ void reference(const float* a, const float* b, float* c) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float least = 1e30f;
    for (int k = 0; k < K; ++k) {
        least = fminf(least, a[point / N * K + k] + b[k * N + point % N]);
    }
    c[point] = least;
}

// Many products of 24 by 24 matrices. A block takes MATRICES of them, and a thread TILE_X by TILE_Y elements of one.
#define SIDE 24
#define AREA (SIDE * SIDE)
#define ACROSS (SIDE / TILE_X)
#define THREADS (AREA / (TILE_X * TILE_Y))

extern "C" __global__ void batched(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c) {
    __shared__ float left[MATRICES * SIDE][SIDE + PAD];
    __shared__ float right[MATRICES * SIDE][SIDE];
    const int first = blockIdx.x * MATRICES * AREA;
    for (int i = threadIdx.x; i < MATRICES * AREA; i += MATRICES * THREADS) {
        left[i / SIDE][i % SIDE] = a[first + i];
        right[i / SIDE][i % SIDE] = b[first + i];
    }
    __syncthreads();
    const int top = threadIdx.x / THREADS * SIDE;
    const int row = threadIdx.x / ACROSS * TILE_Y;
    const int column = threadIdx.x % ACROSS;
    float sums[TILE_X * TILE_Y] = {0};
    const int unroll = UNROLL;
#pragma unroll unroll
    for (int k = 0; k < SIDE; ++k) {
#pragma unroll
        for (int i = 0; i < TILE_X * TILE_Y; ++i) {
            sums[i] += left[row + i / TILE_X][k] * right[top + k][column + i % TILE_X * ACROSS];
        }
    }
#pragma unroll
    for (int i = 0; i < TILE_X * TILE_Y; ++i) {
        c[first + (row + i / TILE_X) * SIDE + column + i % TILE_X * ACROSS] = sums[i];
    }
}

extern "C" __global__ void reference(const float* a, const float* b, float* c) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < SIDE; ++k) {
        sum += a[point / SIDE * SIDE + k] * b[point / AREA * AREA + k * SIDE + point % SIDE];
    }
    c[point] = sum;
}

// A block of TILE x ROWS threads turns one tile over in shared memory. PAD moves its columns onto different banks.
// With TILE=128 that is more shared memory than a kernel may declare, so those variants fail to build.
extern "C" __global__ void transpose(int n, const float* in, float* out) {
    __shared__ float tile[TILE][TILE + PAD];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;
#pragma unroll
    for (int step = 0; step < TILE; step += ROWS) {
        const int y = step + threadIdx.y;
        if (left + x < n && top + y < n) tile[y][x] = in[(size_t)(top + y) * n + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += ROWS) {
        const int y = step + threadIdx.y;
        if (top + x < n && left + y < n) out[(size_t)(left + y) * n + top + x] = tile[x][y];
    }
}

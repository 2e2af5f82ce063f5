// A 5 by 5 bilateral filter of an image that has a border. A thread computes TILE_X by TILE_Y pixels.
#define PITCH (N + 4)
#define SPAN_X (BLOCK_X * TILE_X + 4)
#define SPAN_Y (BLOCK_Y * TILE_Y + 4)
#define WEIGHT(gap, dy, dx) __expf(-4 * (gap) * (gap)-0.2f * ((dy) * (dy) + (dx) * (dx)))

extern "C" __global__ void bilateral(const float* __restrict__ in, float* __restrict__ out) {
    const int left = blockIdx.x * BLOCK_X * TILE_X;
    const int top = blockIdx.y * BLOCK_Y * TILE_Y;
#if SHARED
    __shared__ float tile[SPAN_Y][SPAN_X];
    for (int i = threadIdx.y * BLOCK_X + threadIdx.x; i < SPAN_X * SPAN_Y; i += BLOCK_X * BLOCK_Y) {
        tile[i / SPAN_X][i % SPAN_X] = in[min(top + i / SPAN_X, N + 3) * PITCH + min(left + i % SPAN_X, N + 3)];
    }
    __syncthreads();
#define AT(y, x) tile[y][x]
#else
#define AT(y, x) in[(top + (y)) * PITCH + left + (x)]
#endif
#pragma unroll
    for (int k = 0; k < TILE_X * TILE_Y; ++k) {
        const int x = threadIdx.x * TILE_X + k % TILE_X;
        const int y = threadIdx.y * TILE_Y + k / TILE_X;
        if (left + x < N && top + y < N) {
            float sum = 0;
            float weights = 0;
#pragma unroll
            for (int i = 0; i < 25; ++i) {
                const float value = AT(y + i / 5, x + i % 5);
                const float weight = WEIGHT(value - AT(y + 2, x + 2), i / 5 - 2, i % 5 - 2);
                sum += weight * value;
                weights += weight;
            }
            out[(top + y) * N + left + x] = sum / weights;
        }
    }
}

extern "C" __global__ void reference(const float* in, float* out) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    const float* centre = in + (point / N + 2) * PITCH + point % N + 2;
    float sum = 0;
    float weights = 0;
    for (int dy = -2; dy <= 2; ++dy) {
        for (int dx = -2; dx <= 2; ++dx) {
            const float weight = WEIGHT(centre[dy * PITCH + dx] - *centre, dy, dx);
            sum += weight * centre[dy * PITCH + dx];
            weights += weight;
        }
    }
    out[point] = sum / weights;
}

// A star stencil of radius 3 on a grid that has a border. A thread computes TILE_X by TILE_Y points.
#define RADIUS 3
#define PITCH (WIDTH + 2 * RADIUS)
#define SPAN_X (BLOCK_X * TILE_X + 2 * RADIUS)
#define SPAN_Y (BLOCK_Y * TILE_Y + 2 * RADIUS)

extern "C" __global__ void stencil2d(const float* __restrict__ in, float* __restrict__ out) {
    const int left = blockIdx.x * BLOCK_X * TILE_X;
    const int top = blockIdx.y * BLOCK_Y * TILE_Y;
#if SHARED
    __shared__ float tile[SPAN_Y][SPAN_X];
    for (int y = threadIdx.y; y < SPAN_Y; y += BLOCK_Y) {
        for (int x = threadIdx.x; x < SPAN_X; x += BLOCK_X) {
            tile[y][x] = in[min(top + y, HEIGHT + 2 * RADIUS - 1) * PITCH + min(left + x, PITCH - 1)];
        }
    }
    __syncthreads();
#define AT(y, x) tile[y][x]
#else
#define AT(y, x) in[(top + (y)) * PITCH + left + (x)]
#endif
#pragma unroll
    for (int i = 0; i < TILE_X; ++i) {
#pragma unroll
        for (int j = 0; j < TILE_Y; ++j) {
            const int x = threadIdx.x + i * BLOCK_X + RADIUS;
            const int y = threadIdx.y * TILE_Y + j + RADIUS;
            if (left + x < WIDTH + RADIUS && top + y < HEIGHT + RADIUS) {
                float sum = AT(y, x);
#pragma unroll
                for (int r = 1; r <= RADIUS; ++r) {
                    sum += (AT(y - r, x) + AT(y + r, x) + AT(y, x - r) + AT(y, x + r)) * (0.25f / r);
                }
                out[(top + y - RADIUS) * WIDTH + left + x - RADIUS] = sum;
            }
        }
    }
}

extern "C" __global__ void reference(const float* in, float* out) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    const int at = (point / WIDTH + RADIUS) * PITCH + point % WIDTH + RADIUS;
    float sum = in[at];
    for (int r = 1; r <= RADIUS; ++r) {
        sum += (in[at - r * PITCH] + in[at + r * PITCH] + in[at - r] + in[at + r]) * (0.25f / r);
    }
    out[point] = sum;
}

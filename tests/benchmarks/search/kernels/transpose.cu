// Transposes a matrix through tiles in shared memory. Blocks go down a strip of tiles before they move right.
extern "C" __global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int strip) {
    __shared__ float tile[TILE_Y][TILE_X + PAD];
    const int across = (WIDTH + TILE_X - 1) / TILE_X;
    const int down = (HEIGHT + TILE_Y - 1) / TILE_Y;
    const int first = (int)blockIdx.x / (strip * across) * strip;
    const int within = (int)blockIdx.x - first * across;
    const int tall = min(down - first, strip);
    const int top = (first + within % tall) * TILE_Y;
    const int left = within / tall * TILE_X;
#pragma unroll
    for (int start = 0; start < TILE_X * TILE_Y; start += BLOCK) {
        const int x = (start + threadIdx.x) % TILE_X;
        const int y = (start + threadIdx.x) / TILE_X;
        if (y < TILE_Y && left + x < WIDTH && top + y < HEIGHT) {
            tile[y][x] = in[(top + y) * WIDTH + left + x];
        }
    }
    __syncthreads();
#pragma unroll
    for (int start = 0; start < TILE_X * TILE_Y; start += BLOCK) {
        const int x = (start + threadIdx.x) / TILE_Y;
        const int y = (start + threadIdx.x) % TILE_Y;
        if (x < TILE_X && left + x < WIDTH && top + y < HEIGHT) {
            out[(left + x) * HEIGHT + top + y] = tile[y][x];
        }
    }
}

extern "C" __global__ void reference(const float* in, float* out, int strip) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    out[point % WIDTH * HEIGHT + point / WIDTH] = in[point];
}

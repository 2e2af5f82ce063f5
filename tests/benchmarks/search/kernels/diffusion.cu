// STEPS steps of diffusion on a torus in one launch. A block recomputes a halo, which shrinks with each step.
#define STEPS 3
#define SPAN_X (BLOCK_X * TILE_X)
#define SPAN_Y (BLOCK_Y * TILE_Y)

extern "C" __global__ void diffusion(const float* __restrict__ in, float* __restrict__ out) {
    __shared__ float tile[SPAN_Y + 2][SPAN_X + 2];
    const int left = (int)blockIdx.x * (SPAN_X - 2 * STEPS) - STEPS;
    const int top = (int)blockIdx.y * (SPAN_Y - 2 * STEPS) - STEPS;
    float own[TILE_X * TILE_Y];
#define X(k) ((int)threadIdx.x + (k) % TILE_X * BLOCK_X)
#define Y(k) (ADJACENT_ROWS ? (int)threadIdx.y * TILE_Y + (k) / TILE_X : (int)threadIdx.y + (k) / TILE_X * BLOCK_Y)
#pragma unroll
    for (int k = 0; k < TILE_X * TILE_Y; ++k) {
        own[k] = in[((top + Y(k)) & (N - 1)) * N + ((left + X(k)) & (N - 1))];
    }
#pragma unroll 1
    for (int step = 0; step < STEPS; ++step) {
#pragma unroll
        for (int k = 0; k < TILE_X * TILE_Y; ++k) {
            tile[Y(k) + 1][X(k) + 1] = own[k];
        }
        __syncthreads();
        // The tile's border is never written. What is computed from it stays within the halo.
#pragma unroll
        for (int k = 0; k < TILE_X * TILE_Y; ++k) {
            const int x = X(k) + 1;
            const int y = Y(k) + 1;
            own[k] = 0.2f * (own[k] + tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1]);
        }
        __syncthreads();
    }
#pragma unroll
    for (int k = 0; k < TILE_X * TILE_Y; ++k) {
        const bool inside = X(k) >= STEPS && X(k) < SPAN_X - STEPS && Y(k) >= STEPS && Y(k) < SPAN_Y - STEPS;
        if (inside && left + X(k) < N && top + Y(k) < N) {
            out[(top + Y(k)) * N + left + X(k)] = own[k];
        }
    }
}

// Sums over every walk of three steps, each of which stays or moves to a neighbour.
extern "C" __global__ void reference(const float* in, float* out) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int walk = 0; walk < 125; ++walk) {
        int x = point % N;
        int y = point / N;
        for (int step = 0, moves = walk; step < STEPS; ++step, moves /= 5) {
            x += (moves % 5 == 1) - (moves % 5 == 2);
            y += (moves % 5 == 3) - (moves % 5 == 4);
        }
        sum += in[(y & (N - 1)) * N + (x & (N - 1))];
    }
    out[point] = sum / 125;
}

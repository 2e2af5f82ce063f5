// Divides each row by its root mean square. THREADS threads share a row, which they keep in registers or read twice.
#define PACKS (WIDTH / VECTOR)
#define TURNS ((PACKS + THREADS - 1) / THREADS)

typedef struct __align__(4 * VECTOR) {
    float lanes[VECTOR];
}
Pack;

extern "C" __global__ void rmsnorm(const Pack* __restrict__ in, Pack* __restrict__ out) {
    __shared__ float warpSums[32];
    const int first = (blockIdx.x * blockDim.y + threadIdx.y) * PACKS;
    const int unroll = KEEP ? TURNS : UNROLL;
    Pack kept[KEEP ? TURNS : 1];
    float sum = 0;
#pragma unroll unroll
    for (int turn = 0; turn < TURNS; ++turn) {
        if (turn * THREADS + threadIdx.x < PACKS) {
            const Pack pack = kept[KEEP ? turn : 0] = in[first + turn * THREADS + threadIdx.x];
            for (int lane = 0; lane < VECTOR; ++lane) {
                sum += pack.lanes[lane] * pack.lanes[lane];
            }
        }
    }
    for (int gap = 16; gap > 0; gap /= 2) {
        sum += __shfl_xor_sync(~0u, sum, gap);
    }
    if (THREADS > 32) {
        if (threadIdx.x % 32 == 0) {
            warpSums[(threadIdx.y * THREADS + threadIdx.x) / 32] = sum;
        }
        __syncthreads();
        sum = 0;
        for (int warp = 0; warp < THREADS / 32; ++warp) {
            sum += warpSums[threadIdx.y * THREADS / 32 + warp];
        }
    }
    const float scale = rsqrtf(sum / WIDTH);
#pragma unroll unroll
    for (int turn = 0; turn < TURNS; ++turn) {
        if (turn * THREADS + threadIdx.x < PACKS) {
            Pack pack = KEEP ? kept[KEEP ? turn : 0] : in[first + turn * THREADS + threadIdx.x];
            for (int lane = 0; lane < VECTOR; ++lane) {
                pack.lanes[lane] *= scale;
            }
            out[first + turn * THREADS + threadIdx.x] = pack;
        }
    }
}

extern "C" __global__ void reference(const float* in, float* out) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * WIDTH;
    double sum = 0;
    for (int i = first; i < first + WIDTH; ++i) {
        sum += in[i] * in[i];
    }
    for (int i = first; i < first + WIDTH; ++i) {
        out[i] = in[i] / sqrt(sum / WIDTH);
    }
}

// Sums bags of rows that are gathered from a table. LANES threads share a bag.
#define WIDTH 128
#define BAG 24

typedef struct __align__(4 * VECTOR) {
    float lanes[VECTOR];
}
Pack;

extern "C" __global__ void embedding(const Pack* __restrict__ table, const int* __restrict__ rows,
                                     Pack* __restrict__ out, int bagsPerGroup) {
    const int group = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    const int unroll = UNROLL;
    for (int bag = group * bagsPerGroup; bag < min((group + 1) * bagsPerGroup, N); ++bag) {
#pragma unroll 1
        for (int column = threadIdx.x % LANES; column < WIDTH / VECTOR; column += LANES) {
            Pack sum = {0};
#pragma unroll unroll
            for (int i = 0; i < BAG; ++i) {
                const Pack pack = table[rows[bag * BAG + i] * (WIDTH / VECTOR) + column];
#pragma unroll
                for (int lane = 0; lane < VECTOR; ++lane) {
                    sum.lanes[lane] += pack.lanes[lane];
                }
            }
            out[bag * (WIDTH / VECTOR) + column] = sum;
        }
    }
}

extern "C" __global__ void reference(const float* table, const int* rows, float* out, int bagsPerGroup) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < BAG; ++i) {
        sum += table[rows[point / WIDTH * BAG + i] * WIDTH + point % WIDTH];
    }
    out[point] = sum;
}

// A 3 by 3 layer of a neural network, computed directly. A thread has ROWS pixels of FILTERS output channels.
#define PITCH (N + 2)

extern "C" __global__ void layer(const float* __restrict__ in, const float* __restrict__ weights,
                                 float* __restrict__ out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    const int filter = blockIdx.z * FILTERS;
#if SHARED
    __shared__ float own[FILTERS * CHANNELS * 9];
    for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < FILTERS * CHANNELS * 9; i += blockDim.x * blockDim.y) {
        own[i] = weights[filter * CHANNELS * 9 + i];
    }
    __syncthreads();
#else
    const float* own = weights + filter * CHANNELS * 9;
#endif
    if (x >= N || top >= N) {
        return;
    }
    float sums[FILTERS * ROWS] = {0};
    const int unroll = UNROLL;
#pragma unroll unroll
    for (int channel = 0; channel < CHANNELS; ++channel) {
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
#pragma unroll
            for (int i = 0; i < FILTERS * ROWS; ++i) {
                sums[i] += own[(i / ROWS * CHANNELS + channel) * 9 + tap] *
                           in[(channel * PITCH + top + i % ROWS + tap / 3) * PITCH + x + tap % 3];
            }
        }
    }
#pragma unroll
    for (int i = 0; i < FILTERS * ROWS; ++i) {
        out[((filter + i / ROWS) * N + top + i % ROWS) * N + x] = sums[i];
    }
}

extern "C" __global__ void reference(const float* in, const float* weights, float* out) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < CHANNELS * 9; ++i) {
        sum += weights[point / (N * N) * CHANNELS * 9 + i] *
               in[(i / 9 * PITCH + point / N % N + i % 9 / 3) * PITCH + point % N + i % 3];
    }
    out[point] = sum;
}

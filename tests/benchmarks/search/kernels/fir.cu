// A filter with TAPS taps along a signal. A thread computes ITEMS outputs, which lie together or a block apart.
#define OFFSET(item) (ADJACENT ? (int)threadIdx.x * ITEMS + (item) : (int)threadIdx.x + (item) * (int)blockDim.x)

extern "C" __global__ void fir(const float* __restrict__ signal, const float* __restrict__ taps,
                               float* __restrict__ out) {
    const int first = blockIdx.x * blockDim.x * ITEMS;
#if SHARED
    extern __shared__ float window[];
    for (int i = threadIdx.x; i < blockDim.x * ITEMS + TAPS; i += blockDim.x) {
        window[i] = signal[first + i];
    }
    __syncthreads();
#else
    const float* window = signal + first;
#endif
    float sums[ITEMS] = {0};
    const int unroll = UNROLL;
#pragma unroll unroll
    for (int tap = 0; tap < TAPS; ++tap) {
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            sums[item] += taps[tap] * window[OFFSET(item) + tap];
        }
    }
#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
        if (first + OFFSET(item) < N) {
            out[first + OFFSET(item)] = sums[item];
        }
    }
}

extern "C" __global__ void reference(const float* signal, const float* taps, float* out) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int tap = 0; tap < TAPS; ++tap) {
        sum += taps[tap] * signal[point + tap];
    }
    out[point] = sum;
}

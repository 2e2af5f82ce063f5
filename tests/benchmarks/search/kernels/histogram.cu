// A histogram of skewed bytes. A block counts in COPIES copies of it, so that fewer threads meet at a bin.
#define BINS 256
#define BIN_OF(word, byte) ((((word) >> 8 * (byte)) & 255) * (((word) >> 8 * (byte)) & 255) >> 8)
#define PLACE(bin, copy) (INTERLEAVED ? (bin)*COPIES + (copy) : (copy)*BINS + (bin))

extern "C" __global__ void histogram(const unsigned* __restrict__ words, unsigned* counts) {
    __shared__ unsigned own[BINS * COPIES];
    for (int i = threadIdx.x; i < BINS * COPIES; i += blockDim.x) {
        own[i] = 0;
    }
    __syncthreads();
    const int copy = threadIdx.x % COPIES;
    const int stride = gridDim.x * blockDim.x;
    for (int start = blockIdx.x * blockDim.x + threadIdx.x; start < N; start += stride * ITEMS) {
        unsigned loaded[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            loaded[item] = start + item * stride < N ? words[start + item * stride] : 0;
        }
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            for (int byte = 0; byte < 4 && start + item * stride < N; ++byte) {
                atomicAdd(&own[PLACE(BIN_OF(loaded[item], byte), copy)], 1u);
            }
        }
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
        unsigned sum = 0;
        for (int i = 0; i < COPIES; ++i) {
            sum += own[PLACE(bin, (i + copy) % COPIES)];
        }
        atomicAdd(&counts[bin], sum);
    }
}

extern "C" __global__ void reference(const unsigned* words, unsigned* counts) {
    const unsigned word = words[blockIdx.x * blockDim.x + threadIdx.x];
    for (int byte = 0; byte < 4; ++byte) {
        atomicAdd(&counts[BIN_OF(word, byte)], 1u);
    }
}

// The dot product of two vectors of integers, which is exact in any order.
typedef struct __align__(4 * VECTOR) {
    unsigned lanes[VECTOR];
}
Pack;

extern "C" __global__ void dot_product(const Pack* __restrict__ a, const Pack* __restrict__ b, unsigned* total) {
    const int stride = gridDim.x * blockDim.x;
    unsigned sum = 0;
    for (int start = blockIdx.x * blockDim.x + threadIdx.x; start < N / VECTOR; start += stride * ITEMS) {
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            if (start + item * stride < N / VECTOR) {
                const Pack left = a[start + item * stride];
                const Pack right = b[start + item * stride];
#pragma unroll
                for (int lane = 0; lane < VECTOR; ++lane) {
                    sum += left.lanes[lane] * right.lanes[lane];
                }
            }
        }
    }
    __shared__ unsigned sums[1024];
#if FINISH == 0 // A tree in shared memory.
    sums[threadIdx.x] = sum;
    for (int gap = 512; gap > 0; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap && threadIdx.x + gap < blockDim.x) {
            sums[threadIdx.x] += sums[threadIdx.x + gap];
        }
    }
    if (threadIdx.x == 0) {
        atomicAdd(total, sums[0]);
    }
#else
    for (int gap = 16; gap > 0; gap /= 2) {
        sum += __shfl_xor_sync(~0u, sum, gap);
    }
#if FINISH == 1 // Each warp adds its own sum.
    if (threadIdx.x % 32 == 0) {
        atomicAdd(total, sum);
    }
#else           // One thread adds the warps' sums.
    if (threadIdx.x % 32 == 0) {
        sums[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < blockDim.x / 32; ++warp) {
            sum += sums[warp];
        }
        atomicAdd(total, sum);
    }
#endif
#endif
}

extern "C" __global__ void reference(const unsigned* a, const unsigned* b, unsigned* total) {
    unsigned sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x) {
        sum += a[i] * b[i];
    }
    atomicAdd(total, sum);
}

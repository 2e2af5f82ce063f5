template <int Threads, int Loads>
__global__ void __launch_bounds__(Threads) sum(int quads, const uint4* __restrict__ numbers, unsigned* total) {
    unsigned own = 0;
    for (int first = blockIdx.x * Threads * Loads + threadIdx.x; first < quads; first += gridDim.x * Threads * Loads) {
        uint4 loaded[Loads];
#pragma unroll
        for (int load = 0; load < Loads; ++load) {
            loaded[load] = first + load * Threads < quads ? numbers[first + load * Threads] : uint4{};
        }
#pragma unroll
        for (int load = 0; load < Loads; ++load) {
            own += loaded[load].x + loaded[load].y + loaded[load].z + loaded[load].w;
        }
    }
    for (int gap = 16; gap > 0; gap /= 2) {
        own += __shfl_down_sync(0xffffffff, own, gap);
    }

    __shared__ unsigned ofWarps[Threads / 32];
    if (threadIdx.x % 32 == 0) {
        ofWarps[threadIdx.x / 32] = own;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < Threads / 32; ++warp) {
            own += ofWarps[warp];
        }
        atomicAdd(total, own);
    }
}

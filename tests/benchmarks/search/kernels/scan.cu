// The running sum along each row of a matrix. A block takes its rows in pieces of ITEMS for each thread.
#define PLACE(i) ((i) + (PADDED ? (i) / 32 : 0))

extern "C" __global__ void scan(const unsigned* __restrict__ in, unsigned* __restrict__ out, int rowsPerBlock) {
    __shared__ unsigned piece[STAGED ? PLACE(BLOCK * ITEMS) : 1];
    __shared__ unsigned warpSums[BLOCK / 32];
    const int thread = threadIdx.x;
    for (int row = blockIdx.x * rowsPerBlock; row < (blockIdx.x + 1) * rowsPerBlock; ++row) {
        unsigned carried = 0;
#pragma unroll 1
        for (int start = 0; start < WIDTH; start += BLOCK * ITEMS) {
            const int first = row * WIDTH + start;
#pragma unroll
            for (int item = 0; item < (STAGED ? ITEMS : 0); ++item) {
                const int i = item * BLOCK + thread;
                piece[PLACE(i)] = start + i < WIDTH ? in[first + i] : 0;
            }
            __syncthreads();
            unsigned own[ITEMS];
            unsigned sum = 0;
#pragma unroll
            for (int item = 0; item < ITEMS; ++item) {
                const int i = thread * ITEMS + item;
                sum += STAGED ? piece[PLACE(i)] : start + i < WIDTH ? in[first + i] : 0;
                own[item] = sum;
            }
            for (int gap = 1; gap < 32; gap *= 2) {
                const unsigned lower = __shfl_up_sync(~0u, sum, gap);
                sum += thread % 32 >= gap ? lower : 0;
            }
            if (thread % 32 == 31) {
                warpSums[thread / 32] = sum;
            }
            __syncthreads();
            unsigned before = carried + sum - own[ITEMS - 1];
            for (int warp = 0; warp < BLOCK / 32; ++warp) {
                before += warp < thread / 32 ? warpSums[warp] : 0;
                carried += warpSums[warp];
            }
#pragma unroll
            for (int item = 0; item < ITEMS; ++item) {
                const int i = thread * ITEMS + item;
                if (STAGED) {
                    piece[PLACE(i)] = before + own[item];
                } else if (start + i < WIDTH) {
                    out[first + i] = before + own[item];
                }
            }
#if STAGED
            __syncthreads();
#pragma unroll
            for (int item = 0; item < ITEMS; ++item) {
                const int i = item * BLOCK + thread;
                if (start + i < WIDTH) {
                    out[first + i] = piece[PLACE(i)];
                }
            }
#endif
        }
    }
}

extern "C" __global__ void reference(const unsigned* in, unsigned* out, int rowsPerBlock) {
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * WIDTH;
    unsigned sum = 0;
    for (int i = first; i < first + WIDTH; ++i) {
        sum += in[i];
        out[i] = sum;
    }
}

// Eight kernels that each have one cause of slowness when PLANTED is 1, and lack it when PLANTED is 0.
#define KERNEL extern "C" __global__

// Uncoalesced access: neighbouring threads lie 64 floats apart.
KERNEL void strided_scale(int n, const float* in, float* out) {
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int i = PLANTED ? thread % (n / 64) * 64 + thread / (n / 64) : thread;
    out[i] = 2 * in[i];
}

// Uncoalesced access: each thread walks along a stretch of its own.
KERNEL void stretch_scale(int n, const float* in, float* out) {
    const int start = blockIdx.x * blockDim.x * 32;
#pragma unroll 1
    for (int k = 0; k < 32; ++k) {
        const int i = start + (PLANTED ? threadIdx.x * 32 + k : k * blockDim.x + threadIdx.x);
        out[i] = 2 * in[i];
    }
}

// Bank conflicts: a tile without padding is read down its columns.
KERNEL void transpose(int n, const float* in, float* out) {
    constexpr int side = 8192;
    __shared__ float tile[32][PLANTED ? 32 : 33];
    for (int row = threadIdx.y; row < 32; row += 8) {
        tile[row][threadIdx.x] = in[(blockIdx.y * 32 + row) * side + blockIdx.x * 32 + threadIdx.x];
    }
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8) {
        out[(blockIdx.x * 32 + row) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][row];
    }
}

// Bank conflicts: the threads' elements lie 8 words apart.
KERNEL void window_sum(int n, const float* in, float* out) {
    constexpr int spread = PLANTED ? 8 : 1;
    __shared__ float window[256 * spread];
    const int i = blockIdx.x * 256 + threadIdx.x;
    window[threadIdx.x * spread] = in[i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 16; ++k) {
        sum += window[(threadIdx.x + k) % 256 * spread];
    }
    out[i] = sum;
}

// Spills: the bound on the launch leaves 32 registers for 64 sums.
KERNEL void __launch_bounds__(256, PLANTED ? 8 : 1) many_sums(int n, const float* in, float* out) {
    const int i = blockIdx.x * 256 + threadIdx.x;
    const float x = in[i];
    float sums[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        sums[k] = x + k;
    }
#pragma unroll 1
    for (int turn = 0; turn < 16; ++turn) {
#pragma unroll
        for (int k = 0; k < 64; ++k) {
            sums[k] = 0.5f * sums[k] + x;
        }
    }
    float total = 0;
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        total += sums[k];
    }
    out[i] = total;
}

// Spills: a loop that is not unrolled indexes the array, which therefore lives in local memory.
KERNEL void running_sums(int n, const float* in, float* out) {
    const int i = blockIdx.x * 256 + threadIdx.x;
    float sums[48];
    constexpr int unrolled = PLANTED ? 1 : 48;
#pragma unroll unrolled
    for (int k = 0; k < 48; ++k) {
        sums[k] = (k == 0 ? in[i] : 0.5f * sums[k - 1]) + 1;
    }
    float total = 0;
#pragma unroll unrolled
    for (int k = 0; k < 48; ++k) {
        total += sums[k] * sums[47 - k];
    }
    out[i] = total;
}

// Too few blocks: the project launches 24 of them.
KERNEL void sparse_grid(int n, const float* in, float* out) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        out[i] = 2 * in[i];
    }
}

// Too few blocks: the project launches 64 of them.
KERNEL void polynomial(int n, const float* in, float* out) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const float x = in[i];
        float value = 0;
#pragma unroll
        for (int k = 0; k < 256; ++k) {
            value = value * x * 0.5f + 1;
        }
        out[i] = value;
    }
}

// Three compute-bound kernels, four memory-bound ones, and one between. The last five go round their buffers, which exceed any cache.
#define KERNEL(name) extern "C" __global__ void name(int n, int rounds, const float4* x, const float4* y, float4* z)
#define ITEM ((size_t)blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(multiply) {
    float4 v = x[ITEM % n];
    for (int i = 0; i < rounds; i++) v = make_float4(v.x * v.y + 1, v.y * v.z - 1, v.z * v.w + 1, v.w * v.x - 1);
    z[ITEM % n] = v;
}

KERNEL(waves) {
    float v = x[ITEM % n].x + threadIdx.x;
    for (int i = 0; i < rounds; i++) v = __sinf(v) + __expf(-v * v);
    z[ITEM % n].x = v;
}

KERNEL(tiles) {
    __shared__ float tile[10240];
    for (int i = threadIdx.x; i < 10240; i += blockDim.x) tile[i] = i;
    __syncthreads();
    float sum = x[ITEM % n].x;
    for (int i = 0; i < rounds; i++) sum += tile[(threadIdx.x + 32 * i) & 8191] * tile[i & 8191];
    z[ITEM % n].x = sum;
}

KERNEL(triad) {
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (n - 1);
        const float4 a = x[at], b = y[at];
        z[at] = make_float4(2 * a.x + b.x, 2 * a.y + b.y, 2 * a.z + b.z, 2 * a.w + b.w);
    }
}

KERNEL(total) {
    float sum = 0;
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (n - 1);
        sum += x[at].x * y[at].w;
    }
    if (sum < 0 || ITEM < 256) z[ITEM % n].x = sum;
}

KERNEL(stencil) {
    const float* from = (const float*)x;
    const size_t mask = 4 * (size_t)n - 1;
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & mask;
        ((float*)z)[at] = from[at] + from[(at + 1) & mask] + from[(at + 8192) & mask] + from[(at + 16384) & mask];
    }
}

KERNEL(gather) {
    float sum = 0;
    for (int i = 0; i < rounds; i++) sum += x[((ITEM / 8 * rounds + i) * 2654435761u * 8 + ITEM % 8) & (n - 1)].y;
    if (sum < 0 || ITEM < 256) z[ITEM % n].x = sum;
}

KERNEL(blend) {
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (n - 1);
        float4 v = x[at];
        for (int k = 0; k < 100; k++) v = make_float4(v.x * v.y + 1, v.y * v.z - 1, v.z * v.w + 1, v.w * v.x - 1);
        z[at] = v;
    }
}

// The kernels below took no part in choosing the memory model. The first two compute, and the others move much too.
KERNEL(horner) {
    double t = x[ITEM % n].x + 1e-6 * threadIdx.x, p = 1, q = 2;
    for (int i = 0; i < rounds; i++) p = p * t + 0.25, q = q * t - 0.125;
    z[ITEM % n].x = p + q;
}

KERNEL(product) {
    __shared__ float a[16][17], b[16][17];
    const int row = threadIdx.x / 16, column = threadIdx.x % 16;
    float sum = 0;
    for (int i = 0; i < rounds; i++) {
        a[row][column] = ((const float*)x)[((size_t)(blockIdx.x / 64 * 16 + row) * 4096 + i * 16 + column) & (4 * (size_t)n - 1)];
        b[row][column] = ((const float*)y)[((size_t)(i * 16 + row) * 1024 + blockIdx.x % 64 * 16 + column) & (4 * (size_t)n - 1)];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += a[row][k] * b[k][column];
        __syncthreads();
    }
    ((float*)z)[ITEM % n] = sum;
}

KERNEL(normalize) {
    __shared__ float sums[8];
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (n - 1);
        const float4 v = x[at];
        float sum = v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
        for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0u, sum, apart);
        sums[threadIdx.x / 32] = sum;
        __syncthreads();
        const float scale = rsqrtf(sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]);
        __syncthreads();
        z[at] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
    }
}

KERNEL(update) {
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (n - 1);
        const float4 m = x[at], v = y[at], w = z[at];
        z[at] = make_float4(w.x - m.x / sqrtf(v.x), w.y - m.y / sqrtf(v.y), w.z - m.z / sqrtf(v.z), w.w - m.w / sqrtf(v.w));
    }
}

KERNEL(lookup) {
    for (int i = 0; i < rounds; i++) {
        const size_t at = ((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x;
        z[at & (n - 1)] = x[(at / 64 * 2246822519u * 64 + at % 64) & (n - 1)];
    }
}

KERNEL(histogram) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (4 * (size_t)n - 1);
        atomicAdd(&bins[(__float_as_uint(((const float*)x)[at]) + (unsigned)at) * 2654435761u >> 24], 1);
    }
    __syncthreads();
    atomicAdd(&z[threadIdx.x].x, bins[threadIdx.x]);
}

KERNEL(activate) {
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (4 * (size_t)n - 1);
        const float v = ((const float*)x)[at];
        ((float*)z)[at] = 0.5f * v * (1 + erff(v * 0.7071f)) + log1pf(expf(v));
    }
}

KERNEL(filter) {
    const float* from = (const float*)x;
    for (int i = 0; i < rounds; i++) {
        const size_t at = (((size_t)blockIdx.x * rounds + i) * blockDim.x + threadIdx.x) & (4 * (size_t)n - 1);
        float sum = 0;
        for (int tap = 0; tap < 16; tap++) sum += from[(at + tap) & (4 * (size_t)n - 1)] * (tap + 1);
        ((float*)z)[at] = sum;
    }
}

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

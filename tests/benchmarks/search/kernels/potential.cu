// The electric potential of a list of charges, on a plane. A thread's points share parts of each distance.
extern "C" __global__ void potential(const float4* __restrict__ charges, float* __restrict__ out) {
    const int left = blockIdx.x * blockDim.x * TILE_X + threadIdx.x;
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * TILE_Y;
#if SHARED
    __shared__ float4 list[CHARGES];
    for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < CHARGES; i += blockDim.x * blockDim.y) {
        list[i] = charges[i];
    }
    __syncthreads();
#else
    const float4* list = charges;
#endif
    float sums[TILE_X * TILE_Y] = {0};
    const int unroll = UNROLL;
#pragma unroll unroll
    for (int i = 0; i < CHARGES; ++i) {
        const float4 charge = list[i];
#pragma unroll
        for (int k = 0; k < TILE_X * TILE_Y; ++k) {
            const float dx = (left + k % TILE_X * (int)blockDim.x) * (1.0f / N) - charge.x;
            const float dy = (top + k / TILE_X) * (1.0f / N) - charge.y;
            sums[k] += charge.w * rsqrtf(dx * dx + (dy * dy + charge.z * charge.z));
        }
    }
#pragma unroll
    for (int k = 0; k < TILE_X * TILE_Y; ++k) {
        const int x = left + k % TILE_X * blockDim.x;
        const int y = top + k / TILE_X;
        if (x < N && y < N) {
            out[y * N + x] = sums[k];
        }
    }
}

extern "C" __global__ void reference(const float4* charges, float* out) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < CHARGES; ++i) {
        const float dx = point % N * (1.0f / N) - charges[i].x;
        const float dy = point / N * (1.0f / N) - charges[i].y;
        sum += charges[i].w / sqrtf(dx * dx + dy * dy + charges[i].z * charges[i].z);
    }
    out[point] = sum;
}

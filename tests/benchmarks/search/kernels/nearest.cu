// The squared distance from each point to its nearest centre, as in a step of k-means. A thread has POINTS points.
#define DIMENSIONS 8

extern "C" __global__ void nearest(const float* __restrict__ points, const float* __restrict__ centres,
                                   float* __restrict__ distances) {
    const int first = blockIdx.x * blockDim.x * POINTS + threadIdx.x;
    float own[POINTS][DIMENSIONS];
    float least[POINTS];
#pragma unroll
    for (int p = 0; p < POINTS; ++p) {
        least[p] = 1e30f;
#pragma unroll
        for (int d = 0; d < DIMENSIONS; ++d) {
            own[p][d] = points[d * N + min(first + p * (int)blockDim.x, N - 1)];
        }
    }
#if CHUNK
    __shared__ float chunk[CHUNK * DIMENSIONS];
#endif
    const int step = CHUNK ? CHUNK : CENTRES;
    const int unroll = UNROLL;
#pragma unroll 1
    for (int start = 0; start < CENTRES; start += step) {
#if CHUNK
        __syncthreads();
        for (int i = threadIdx.x; i < CHUNK * DIMENSIONS; i += blockDim.x) {
            chunk[i] = centres[start * DIMENSIONS + i];
        }
        __syncthreads();
#else
        const float* chunk = centres;
#endif
#pragma unroll unroll
        for (int centre = 0; centre < step; ++centre) {
#pragma unroll
            for (int p = 0; p < POINTS; ++p) {
                float sum = 0;
#pragma unroll
                for (int d = 0; d < DIMENSIONS; ++d) {
                    const float gap = own[p][d] - chunk[centre * DIMENSIONS + d];
                    sum += gap * gap;
                }
                least[p] = fminf(least[p], sum);
            }
        }
    }
#pragma unroll
    for (int p = 0; p < POINTS; ++p) {
        if (first + p * blockDim.x < N) {
            distances[first + p * blockDim.x] = least[p];
        }
    }
}

extern "C" __global__ void reference(const float* points, const float* centres, float* distances) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    float least = 1e30f;
    for (int centre = 0; centre < CENTRES; ++centre) {
        float sum = 0;
        for (int d = 0; d < DIMENSIONS; ++d) {
            const float gap = points[d * N + point] - centres[centre * DIMENSIONS + d];
            sum += gap * gap;
        }
        least = fminf(least, sum);
    }
    distances[point] = least;
}

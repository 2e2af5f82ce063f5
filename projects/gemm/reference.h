// The plain product that GPU and OpenCL variants are verified against: one thread for each element of C.
#ifdef __OPENCL_VERSION__
__kernel void sgemm(int M, int N, int K, float alpha, __global const float* A, __global const float* B, float beta,
                    __global float* C) {
    const size_t column = get_global_id(0), row = get_global_id(1);
#else
extern "C" __global__ void sgemm(int M, int N, int K, float alpha, const float* A, const float* B, float beta,
                                 float* C) {
    const size_t column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
#endif
    if (row < M && column < N) {
        float sum = 0;
        for (size_t k = 0; k < K; ++k) {
            sum += A[row * K + k] * B[k * N + column];
        }
        C[row * N + column] = alpha * sum + beta * C[row * N + column];
    }
}

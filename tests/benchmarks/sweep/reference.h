// The answer that Tutti verifies against. Kernel Tuner is given NumPy's.
#ifdef __OPENCL_VERSION__
__kernel void product(int n, __global const float* a, __global const float* b, __global float* c) {
    const int column = get_global_id(0), row = get_global_id(1);
#else
extern "C" __global__ void product(int n, const float* a, const float* b, float* c) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
#endif
    float sum = 0;
    for (int k = 0; k < n; ++k) {
        sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
}

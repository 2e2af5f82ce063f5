extern "C" __global__ void scale(int* out, const int* in, int factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = factor * in[i];
}

extern "C" __global__ void sum(int* out, const int* a, const int* b) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + b[i];
}

extern "C" __global__ void grid(int* out, int width) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * width + x] = 100 * y + x;
}

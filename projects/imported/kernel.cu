extern "C" __global__ void scale(int* out, const int* in, int factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = factor * in[i];
}

extern "C" __global__ void sum(int* out, const int* a, const int* b) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + b[i];
}

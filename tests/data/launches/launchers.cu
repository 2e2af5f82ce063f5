// Host functions that launch kernels in the ways that applications do.
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

__constant__ float factor;

__global__ void scale(int n, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = factor * x[i];
    }
}

// No launcher reaches it, so its shared memory must not be counted.
__global__ void unrelated(float* y) {
    __shared__ float room[4096];
    room[threadIdx.x] = y[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = room[4095 - threadIdx.x];
}

__global__ void linger(int microseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(start));
    do {
        asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
    } while (now - start < 1000ull * microseconds);
}

void run_scale(int n, const float* x, float* y, int threads, cudaStream_t stream) {
    scale<<<(n + threads - 1) / threads, threads, 0, stream>>>(n, x, y);
    if (cudaGetLastError() != cudaSuccess) {
        exit(1);
    }
}

// Whatever the way, the GPU works for 300 microseconds from first to last, and the host for longer.
cudaError_t run_on_streams(int n, const float* x, float* y, int way) {
    static cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) {
        if (stream == nullptr) {
            cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        }
    }
    if (way == 3) {
        usleep(2000);
    }
    scale<<<(n + 255) / 256, 256, 0, way == 0 ? nullptr : streams[0]>>>(n, x, y);
    linger<<<1, 1, 0, way == 0 ? nullptr : streams[0]>>>(way == 2 ? 100 : 300);
    if (way == 2) {
        linger<<<1, 1, 0, streams[1]>>>(300);
    }
    if (way == 3) {
        cudaDeviceSynchronize();
        usleep(2000);
    }
    return way == 4 ? cudaErrorNotSupported : cudaSuccess;
}

void defined_in_another_file();

int main() {
    defined_in_another_file();
    unrelated<<<1, 1024>>>(nullptr);
}

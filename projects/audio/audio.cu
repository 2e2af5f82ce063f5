#define HELPER __device__
#define GLOBAL
#include "audio.h"

extern "C" __global__ void filter(int n, int taps, const int* weights, const int* raw, int* samples) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) samples[i] = filtered(taps, weights, raw + i);
}

extern "C" __global__ void encode(int n, const int* __restrict__ samples, unsigned char* __restrict__ codes) {
    encodeAll(n, samples, codes);
}

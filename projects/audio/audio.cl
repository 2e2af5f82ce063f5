#define HELPER
#define GLOBAL __global
#include "audio.h"

__kernel void filter(int n, int taps, __global const int* weights, __global const int* raw, __global int* samples) {
    const int i = get_global_id(0);
    if (i < n) samples[i] = filtered(taps, weights, raw + i);
}

__kernel void encode(int n, __global const int* restrict samples, __global unsigned char* restrict codes) {
    encodeAll(n, samples, codes);
}

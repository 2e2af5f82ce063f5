#if defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL __kernel
#define GLOBAL __global
#define LAST , __constant int* table, __local int* room
#define HALF(values, i) vload_half(i, values)
#define BRAIN(values, i) as_float((uint)values[i] << 16)
typedef ushort brain;
#elif defined(__CUDACC__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KERNEL __global__
#define GLOBAL
#define LAST
#define HALF(values, i) __half2float(values[i])
#define BRAIN(values, i) __bfloat162float(values[i])
typedef __nv_bfloat16 brain;
__constant__ int table[4];
extern __shared__ int room[];
#else
#define KERNEL
#define GLOBAL
#define LAST
#define HALF(values, i) values[i]
#define BRAIN(values, i) ((union { unsigned bits; float real; }){(unsigned)values[i] << 16}).real
typedef unsigned short brain;
typedef _Float16 half;
typedef struct __attribute__((aligned(16))) { float x, y, z, w; } float4;
int table[4];
int room[room_items];
#endif

struct Mixed {
    unsigned char small;
    double real;
    short several[3];
    float4 vector;
};

KERNEL void gather(signed char a, unsigned short b, long c, double d, int items, float4 vector, struct Mixed mixed,
                   GLOBAL const half* halves, GLOBAL const brain* brains, GLOBAL const unsigned long* pairs,
                   GLOBAL double* out LAST) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = items - ITEMS, out[5] = vector.w;
    out[6] = mixed.small, out[7] = mixed.real, out[8] = mixed.several[2], out[9] = mixed.vector.z;
    out[10] = HALF(halves, 3), out[11] = BRAIN(brains, 3), out[12] = pairs[5] - (1UL << 62), out[13] = table[3];
    room[room_items - 1] = 77;
    out[14] = room[room_items - 1 + items - ITEMS];
}

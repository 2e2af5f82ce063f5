// The kernels that the conformance cases run: plain C for OpenMP, or the dialect for the rest.
struct Mixed {
    char small;
    float real;
    long large;
};

#ifdef HOST
int table[2];

void lookup(struct Mixed mixed, long* out) {
    out[0] = mixed.small, out[1] = (long)mixed.real, out[2] = mixed.large, out[3] = table[1];
}

void axpy(int n, float a, const float* x, float* y) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
        y[i] = a * x[i] + y[i] * FACTOR;
    }
}

void widths(signed char a, short b, int c, long d, float e, long* out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = (long)e;
}

void spin(int rounds, unsigned* state) {
    unsigned x = state[0];
    for (int i = 0; i < rounds; ++i) {
        x = (x ^ (x >> 7)) * 1664525u + 1013904223u;
    }
    state[0] = x;
}
#else
KERNEL void axpy(int n, float a, GLOBAL const float* x, GLOBAL float* y) {
    const int i = (int)INDEX(0, x);
    if (i < n) {
        y[i] = a * x[i] + y[i] * FACTOR;
    }
}

KERNEL void widths(signed char a, short b, int c, long d, float e, GLOBAL long* out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = (long)e;
}

KERNEL void spin(int rounds, GLOBAL unsigned* state) {
    unsigned x = state[0];
    for (int i = 0; i < rounds; ++i) {
        x = (x ^ (x >> 7)) * 1664525u + 1013904223u;
    }
    state[0] = x;
}

KERNEL void coordinates(GLOBAL int* out) {
    out[(INDEX(2, z) * EXTENT(1, y) + INDEX(1, y)) * EXTENT(0, x) + INDEX(0, x)] =
        (int)(BLOCK(0, x) + 10 * BLOCK(1, y) + 100 * BLOCK(2, z));
}

#ifdef __OPENCL_VERSION__
KERNEL void lookup(struct Mixed mixed, GLOBAL long* out, __constant int* table) {
#else
__constant__ int table[2];

KERNEL void lookup(struct Mixed mixed, GLOBAL long* out) {
#endif
    out[0] = mixed.small, out[1] = (long)mixed.real, out[2] = mixed.large, out[3] = table[1];
}

#ifdef __OPENCL_VERSION__
KERNEL void roomy(int last, GLOBAL int* data, SHARED int* room) {
#else
KERNEL void roomy(int last, GLOBAL int* data) {
    extern SHARED int room[];
#endif
    room[last - THREAD(0, x)] = data[INDEX(0, x)];
    BARRIER();
    data[INDEX(0, x)] = room[last - 1 + THREAD(0, x)];
}

#if defined(__CUDACC__) && defined(LIVE)
// Keeps about LIVE values in registers.
KERNEL void hungry(GLOBAL float* data) {
    float live[LIVE];
    for (int i = 0; i < LIVE; ++i) {
        live[i] = data[i];
    }
    for (int round = 0; round < data[0]; ++round) {
#pragma unroll
        for (int i = 0; i < LIVE; ++i) {
            live[i] = live[i] * live[(i + 1) % LIVE] + 1;
        }
    }
    for (int i = 0; i < LIVE; ++i) {
        data[i * EXTENT(0, x) + INDEX(0, x)] = live[i];
    }
}
#endif

KERNEL void mirror(GLOBAL int* data) {
    SHARED int tile[64];
    tile[THREAD(0, x)] = data[INDEX(0, x)];
    BARRIER();
    data[INDEX(0, x)] = tile[63 - THREAD(0, x)];
}
#endif

// C = alpha * A * B + beta * C on row-major matrices, for OpenCL on a CPU.
//
// A CPU runs a group's work-items one after another, so each is given much to do: ROWS x VECTORS vectors of sums, kept
// in registers. The group shares one strip of B, and with PANEL_K > 0 copies it to local memory, that many rows at a
// time, where it is contiguous and stays in the cache.
#define PASTE(a, b) a##b
#define WIDE(name, lanes) PASTE(name, lanes)
#define Vector WIDE(float, LANES)
#define LOAD WIDE(vload, LANES)
#define STORE WIDE(vstore, LANES)
#define UNROLLED _Pragma("unroll") for

#if PANEL_K > 0
#define DEPTH PANEL_K
#define STRIP_SPACE __local
#define STRIP (__local const float*)panel, VECTORS * LANES
#else
#define DEPTH K
#define STRIP_SPACE __global
#define STRIP B, N
#endif

static void multiply(size_t K, size_t N, int depth, float alpha, __global const float* A, STRIP_SPACE const float* strip,
                     size_t pitch, float beta, __global float* C) {
    Vector sums[ROWS][VECTORS] = {{0}};
    for (int k = 0; k < depth; ++k) {
        UNROLLED (int i = 0; i < ROWS; ++i) {
            UNROLLED (int j = 0; j < VECTORS; ++j) {
                sums[i][j] += A[i * K + k] * LOAD(j, strip + k * pitch);
            }
        }
    }
    UNROLLED (int i = 0; i < ROWS; ++i) {
        UNROLLED (int j = 0; j < VECTORS; ++j) {
            STORE(alpha * sums[i][j] + beta * LOAD(j, C + i * N), j, C + i * N);
        }
    }
}

__kernel void sgemm(int M, int N, int K, float alpha, __global const float* A, __global const float* B, float beta,
                    __global float* C) {
    A += get_global_id(1) * ROWS * K;
    B += get_global_id(0) * VECTORS * LANES;
    C += get_global_id(1) * ROWS * N + get_global_id(0) * VECTORS * LANES;
#if PANEL_K > 0
    __local Vector panel[PANEL_K][VECTORS];
#endif

    for (int first = 0; first < K; first += DEPTH) {
#if PANEL_K > 0
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = get_local_id(1); k < PANEL_K; k += ITEMS) {
            UNROLLED (int j = 0; j < VECTORS; ++j) {
                panel[k][j] = LOAD(j, B + (size_t)(first + k) * N);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        multiply(K, N, DEPTH, alpha, A + first, STRIP, first == 0 ? beta : 1.0f, C);
    }
}

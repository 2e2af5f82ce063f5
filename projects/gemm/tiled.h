// C = alpha * A * B + beta * C on row-major matrices, in the subset that CUDA, HIP and OpenCL C share.
//
// A block computes a BLOCK_M x BLOCK_N tile of C. It walks along K in steps of BLOCK_K, staging both operands in local
// memory, and each thread keeps THREAD_M x THREAD_N sums in registers. With BUFFERS = 2, the next step's loads are in
// flight while this step's products are computed, and one barrier a step is enough.

#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#define LOCAL __local
#define IN_LOCAL __local
#define THREAD ((int)get_local_id(0))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define GLOBAL
#define LOCAL __shared__
#define IN_LOCAL
#define THREAD ((int)threadIdx.x)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BARRIER() __syncthreads()
#endif

// VECTOR floats that move in one instruction.
typedef struct __attribute__((aligned(4 * VECTOR))) {
    float at[VECTOR];
} Pack;

#define THREADS_M (BLOCK_M / THREAD_M)
#define THREADS_N (BLOCK_N / THREAD_N)
#define THREADS (THREADS_M * THREADS_N)
#define LOADS_A (BLOCK_M * BLOCK_K / VECTOR / THREADS)
#define LOADS_B (BLOCK_N * BLOCK_K / VECTOR / THREADS)
#define PITCH_A (BLOCK_M + 4) // A is stored transposed; the padding spreads those stores over the banks.
#define UNROLLED _Pragma("unroll") for

// Global memory to registers, for the step that starts at column `first` of A.
#define FETCH(first)                                                                                                   \
    UNROLLED (int i = 0; i < LOADS_A; ++i) {                                                                           \
        nextA[i] = *(GLOBAL const Pack*)(fromA + (size_t)i * (THREADS * VECTOR / BLOCK_K) * K + (first));              \
    }                                                                                                                  \
    UNROLLED (int i = 0; i < LOADS_B; ++i) {                                                                           \
        nextB[i] = *(GLOBAL const Pack*)(fromB + (size_t)((first) + i * (THREADS * VECTOR / BLOCK_N)) * N);            \
    }

// Registers to local memory.
#define STAGE(buffer)                                                                                                  \
    UNROLLED (int i = 0; i < LOADS_A; ++i) {                                                                           \
        UNROLLED (int v = 0; v < VECTOR; ++v) {                                                                        \
            tileA[buffer][columnA + v][rowA + i * (THREADS * VECTOR / BLOCK_K)] = nextA[i].at[v];                      \
        }                                                                                                              \
    }                                                                                                                  \
    UNROLLED (int i = 0; i < LOADS_B; ++i) {                                                                           \
        *(IN_LOCAL Pack*)&tileB[buffer][rowB + i * (THREADS * VECTOR / BLOCK_N)][columnB] = nextB[i];                  \
    }

// Local memory to registers: the thread's operands for one k. Its rows and columns are spread over the tile in packs,
// so that neighbouring threads read neighbouring packs.
#define READ(slot, buffer, k)                                                                                          \
    UNROLLED (int i = 0; i < THREAD_M / VECTOR; ++i) {                                                                 \
        a[slot][i] = *(IN_LOCAL const Pack*)&tileA[buffer][k][(i * THREADS_M + y) * VECTOR];                           \
    }                                                                                                                  \
    UNROLLED (int j = 0; j < THREAD_N / VECTOR; ++j) {                                                                 \
        b[slot][j] = *(IN_LOCAL const Pack*)&tileB[buffer][k][(j * THREADS_N + x) * VECTOR];                           \
    }

#define MULTIPLY(slot)                                                                                                 \
    UNROLLED (int i = 0; i < THREAD_M; ++i) {                                                                          \
        UNROLLED (int j = 0; j < THREAD_N; ++j) {                                                                      \
            sums[i][j] += a[slot][i / VECTOR].at[i % VECTOR] * b[slot][j / VECTOR].at[j % VECTOR];                     \
        }                                                                                                              \
    }

KERNEL void sgemm(int M, int N, int K, float alpha, GLOBAL const float* __restrict__ A,
                  GLOBAL const float* __restrict__ B, float beta, GLOBAL float* __restrict__ C) {
    LOCAL float tileA[BUFFERS][BLOCK_K][PITCH_A] __attribute__((aligned(16)));
    LOCAL float tileB[BUFFERS][BLOCK_K][BLOCK_N] __attribute__((aligned(16)));

    // Threads fill the tile in strips WARP_COLUMNS wide, which sets how many distinct packs a warp reads.
    const int x = THREAD / (WARP_COLUMNS * THREADS_M) * WARP_COLUMNS + THREAD % WARP_COLUMNS;
    const int y = THREAD / WARP_COLUMNS % THREADS_M;

    const int rowA = THREAD * VECTOR / BLOCK_K, columnA = THREAD * VECTOR % BLOCK_K;
    const int rowB = THREAD * VECTOR / BLOCK_N, columnB = THREAD * VECTOR % BLOCK_N;
    GLOBAL const float* fromA = A + (size_t)(BLOCK_Y * BLOCK_M + rowA) * K + columnA;
    GLOBAL const float* fromB = B + (size_t)rowB * N + BLOCK_X * BLOCK_N + columnB;

    Pack nextA[LOADS_A], nextB[LOADS_B];
    Pack a[BUFFERS][THREAD_M / VECTOR], b[BUFFERS][THREAD_N / VECTOR];
    float sums[THREAD_M][THREAD_N] = {{0}};

#if BUFFERS == 1
    for (int first = 0; first < K; first += BLOCK_K) {
        FETCH(first)
        BARRIER();
        STAGE(0)
        BARRIER();
        UNROLLED (int k = 0; k < BLOCK_K; ++k) {
            READ(0, 0, k)
            MULTIPLY(0)
        }
    }
#else
    FETCH(0)
    STAGE(0)
    BARRIER();
    READ(0, 0, 0)
    for (int first = 0, buffer = 0; first < K; first += BLOCK_K, buffer ^= 1) {
        const int next = first + BLOCK_K < K ? first + BLOCK_K : first; // The last step's fetch goes unused.
        FETCH(next)
        UNROLLED (int k = 0; k < BLOCK_K - 1; ++k) {
            READ((k + 1) % 2, buffer, k + 1)
            MULTIPLY(k % 2)
        }
        STAGE(buffer ^ 1)
        BARRIER();
        READ(0, buffer ^ 1, 0)
        MULTIPLY(1)
    }
#endif

    UNROLLED (int i = 0; i < THREAD_M; ++i) {
        const int row = BLOCK_Y * BLOCK_M + (i / VECTOR * THREADS_M + y) * VECTOR + i % VECTOR;
        UNROLLED (int j = 0; j < THREAD_N / VECTOR; ++j) {
            GLOBAL Pack* place = (GLOBAL Pack*)(C + (size_t)row * N + BLOCK_X * BLOCK_N + (j * THREADS_N + x) * VECTOR);
            Pack c = *place;
            UNROLLED (int v = 0; v < VECTOR; ++v) {
                c.at[v] = alpha * sums[i][j * VECTOR + v] + beta * c.at[v];
            }
            *place = c;
        }
    }
}

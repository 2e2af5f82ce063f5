// C = alpha * A * B + beta * C on row-major matrices of any size, with OpenMP.
//
// The threads copy a BLOCK_K x BLOCK_N panel of B into contiguous strips. Each then takes blocks of BLOCK_M rows of A,
// copies them likewise, and multiplies strip by strip, keeping ROWS x VECTORS vectors of sums in registers. B has two
// panels, so a thread that finishes early can fill the next while the others still read this one.
#include <stdlib.h>
#include <string.h>

#define COLUMNS (VECTORS * LANES)
#define ROUND_UP(count, step) (((count) + (step) - 1) / (step) * (step))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED(times) PRAGMA(GCC unroll times) for

typedef float Vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// A strip holds ROWS values for each k. Rows past the end repeat the last one, and their sums are dropped.
static void packA(long rows, long depth, const float* A, long pitch, float* strip) {
    const float* from[ROWS];
    for (long i = 0; i < ROWS; ++i) {
        from[i] = A + MIN(i, rows - 1) * pitch;
    }
    for (long k = 0; k < depth; ++k) {
        UNROLLED (ROWS)(int i = 0; i < ROWS; ++i) {
            strip[k * ROWS + i] = from[i][k];
        }
    }
}

// One row of B, spread over the strips of the panel and padded with zeros.
static void packB(long columns, long depth, const float* row, float* panel) {
    long j = 0;
    for (; j + COLUMNS <= columns; j += COLUMNS) {
        memcpy(panel + j * depth, row + j, COLUMNS * sizeof(float));
    }
    for (long v = 0; j < columns && v < COLUMNS; ++v) {
        panel[j * depth + v] = j + v < columns ? row[j + v] : 0;
    }
}

static inline void multiplyTile(long depth, const float* a, const Vector* b, float alpha, float beta, float* C,
                                long pitch) {
    Vector sums[ROWS][VECTORS];
    UNROLLED (ROWS)(int i = 0; i < ROWS; ++i) {
        UNROLLED (VECTORS)(int j = 0; j < VECTORS; ++j) {
            sums[i][j] = (Vector){0};
            __builtin_prefetch(C + i * pitch + j * LANES, 1);
        }
    }
    UNROLLED (UNROLL)(long k = 0; k < depth; ++k) {
        UNROLLED (ROWS)(int i = 0; i < ROWS; ++i) {
            UNROLLED (VECTORS)(int j = 0; j < VECTORS; ++j) {
                sums[i][j] += a[k * ROWS + i] * b[k * VECTORS + j];
            }
        }
    }
    UNROLLED (ROWS)(int i = 0; i < ROWS; ++i) {
        UNROLLED (VECTORS)(int j = 0; j < VECTORS; ++j) {
            Vector* c = (Vector*)(C + i * pitch) + j;
            *c = alpha * sums[i][j] + beta * *c;
        }
    }
}

static void multiplyBlock(long rows, long columns, long depth, const float* blockA, const float* panelB, float alpha,
                          float beta, float* C, long pitch) {
    for (long i = 0; i < rows; i += ROWS) {
        for (long j = 0; j < columns; j += COLUMNS) {
            // A tile that hangs over the edge of C is computed in a copy.
            const long height = MIN(ROWS, rows - i), width = MIN(COLUMNS, columns - j);
            const int whole = height == ROWS && width == COLUMNS;
            float* corner = C + i * pitch + j;
            float copy[ROWS][COLUMNS];
            for (long r = 0; !whole && r < ROWS; ++r) {
                memset(copy[r], 0, sizeof copy[r]);
                memcpy(copy[r], corner + MIN(r, height - 1) * pitch, width * sizeof(float));
            }
            multiplyTile(depth, blockA + i * depth, (const Vector*)(panelB + j * depth), alpha, beta,
                         whole ? corner : copy[0], whole ? pitch : COLUMNS);
            for (long r = 0; !whole && r < height; ++r) {
                memcpy(corner + r * pitch, copy[r], width * sizeof(float));
            }
        }
    }
}

void sgemm(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
    enum { HEIGHT = ROUND_UP(BLOCK_M, ROWS), WIDTH = ROUND_UP(BLOCK_N, COLUMNS) };
    float* panels = aligned_alloc(64, 2 * WIDTH * BLOCK_K * sizeof(float));
#pragma omp parallel
    {
        float* blockA = aligned_alloc(64, HEIGHT * BLOCK_K * sizeof(float));
        long step = 0;
        for (long column = 0; column < N; column += WIDTH) {
            for (long first = 0; first < K; first += BLOCK_K) {
                const long columns = MIN(WIDTH, N - column), depth = MIN(BLOCK_K, K - first);
                float* panelB = panels + step++ % 2 * WIDTH * BLOCK_K;
#pragma omp for schedule(dynamic, 16)
                for (long k = 0; k < depth; ++k) {
                    packB(columns, depth, B + (first + k) * N + column, panelB + k * COLUMNS);
                }
#pragma omp for schedule(dynamic) nowait
                for (long row = 0; row < M; row += HEIGHT) {
                    const long rows = MIN(HEIGHT, M - row);
                    for (long i = 0; i < rows; i += ROWS) {
                        packA(rows - i, depth, A + (row + i) * K + first, K, blockA + i * depth);
                    }
                    multiplyBlock(rows, columns, depth, blockA, panelB, alpha, first == 0 ? beta : 1,
                                  C + row * N + column, N);
                }
            }
        }
        free(blockA);
    }
    free(panels);
}

// The stages for CUDA and OpenCL. Blur and edges fill a GPU. Smooth has one thread for each column, so it cannot.
#include "weights.h"

#ifndef ROWS
#define ROWS 1
#endif
#ifndef AHEAD
#define AHEAD 1
#endif

// A thread blurs ROWS pixels, one under another, which share most of their lines.
KERNEL blur(int n, GLOBAL const float* in, GLOBAL float* out) {
    const float weights[TAPS] = WEIGHTS;
    const int x = COLUMN, top = LINE * ROWS;
    if (x >= n + 2) return;
    float sums[ROWS] = {0};
#pragma unroll
    for (int line = 0; line < ROWS + TAPS - 1; line++) {
        GLOBAL const float* pixels = in + (size_t)min(top + line, n + 9) * (n + 10) + x;
        float sum = 0;
#pragma unroll
        for (int across = 0; across < TAPS; across++) sum += weights[across] * pixels[across];
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            if (line >= row && line - row < TAPS) sums[row] += weights[line - row] * sum;
        }
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        if (top + row < n + 2) out[(size_t)(top + row) * (n + 2) + x] = sums[row];
    }
}

KERNEL edges(int n, GLOBAL const float* in, GLOBAL float* out) {
    const int x = COLUMN, y = LINE;
    if (x >= n || y >= n) return;
    GLOBAL const float* a = in + (size_t)y * (n + 2) + x;
    GLOBAL const float* b = a + n + 2;
    GLOBAL const float* c = b + n + 2;
    const float across = a[2] - a[0] + 2 * (b[2] - b[0]) + c[2] - c[0];
    const float down = c[0] - a[0] + 2 * (c[1] - a[1]) + c[2] - a[2];
    out[(size_t)y * n + x] = sqrt(across * across + down * down);
}

// AHEAD loads are in flight at once.
KERNEL smooth(int n, GLOBAL const float* in, GLOBAL float* out) {
    const int x = COLUMN;
    float level = 0;
    for (int top = 0; x < n && top < n; top += AHEAD) {
        float pixels[AHEAD];
#pragma unroll
        for (int y = 0; y < AHEAD; y++) pixels[y] = in[(size_t)min(top + y, n - 1) * n + x];
#pragma unroll
        for (int y = 0; y < AHEAD; y++) {
            level = KEPT * level + (1 - KEPT) * pixels[y];
            if (top + y < n) out[(size_t)(top + y) * n + x] = level;
        }
    }
}

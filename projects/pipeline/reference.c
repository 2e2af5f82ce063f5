// Each stage as it is defined. An image that feeds a stencil has a border, so no stage needs a special case there.
#include "weights.h"

#include <math.h>

void blur(int n, const float* in, float* out) {
    const float weights[TAPS] = WEIGHTS;
    for (long i = 0; i < (long)(n + 2) * (n + 2); i++) {
        double sum = 0;
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            const int down = tap / TAPS, across = tap % TAPS;
            sum += weights[down] * weights[across] * in[(i / (n + 2) + down) * (n + 10) + i % (n + 2) + across];
        }
        out[i] = sum;
    }
}

void edges(int n, const float* in, float* out) {
    for (long i = 0; i < (long)n * n; i++) {
        double across = 0, down = 0;
        for (int y = -1; y <= 1; y++) {
            for (int x = -1; x <= 1; x++) {
                const double pixel = in[(i / n + 1 + y) * (n + 2) + i % n + 1 + x];
                across += x * (y == 0 ? 2 : 1) * pixel;
                down += y * (x == 0 ? 2 : 1) * pixel;
            }
        }
        out[i] = hypot(across, down);
    }
}

void smooth(int n, const float* in, float* out) {
    for (long i = 0; i < (long)n * n; i++) out[i] = (i < n ? 0 : KEPT * out[i - n]) + (1 - KEPT) * in[i];
}

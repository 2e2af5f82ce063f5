// The stages on one core each, so that several frames are in work at once.
#include "weights.h"

#include <math.h>

#ifndef SEPARATE
#define SEPARATE 0
#endif
#ifndef STRIP
#define STRIP 256
#endif

static const float weights[TAPS] = WEIGHTS;

static int stripAt(int left, int width) { return width - left < STRIP ? width - left : STRIP; }

// SEPARATE blurs down and then across, in place of doing both at once.
void blur(int n, const float* restrict in, float* restrict out) {
    const long pitch = n + 10;
    for (int left = 0; left < n + 2; left += STRIP) {
        const int width = stripAt(left, n + 2);
        for (long y = 0; y < n + 2; y++) {
            const float* top = in + y * pitch + left;
            float* row = out + y * (n + 2) + left;
            float partial[STRIP + TAPS - 1];
            for (int x = 0; SEPARATE && x < width + TAPS - 1; x++) {
                partial[x] = 0;
                for (int down = 0; down < TAPS; down++) partial[x] += weights[down] * top[down * pitch + x];
            }
            for (int x = 0; x < width; x++) row[x] = 0;
            for (int down = 0; down < (SEPARATE ? 1 : TAPS); down++) {
                const float* line = SEPARATE ? partial : top + down * pitch;
                for (int x = 0; x < width; x++) {
                    float sum = 0;
                    for (int across = 0; across < TAPS; across++) sum += weights[across] * line[x + across];
                    row[x] += (SEPARATE ? 1 : weights[down]) * sum;
                }
            }
        }
    }
}

void edges(int n, const float* restrict in, float* restrict out) {
    for (long y = 0; y < n; y++) {
        const float *a = in + y * (n + 2), *b = a + n + 2, *c = b + n + 2;
        for (int x = 0; x < n; x++) {
            const float across = a[x + 2] - a[x] + 2 * (b[x + 2] - b[x]) + c[x + 2] - c[x];
            const float down = c[x] - a[x] + 2 * (c[x + 1] - a[x + 1]) + c[x + 2] - a[x + 2];
            out[y * n + x] = sqrtf(across * across + down * down);
        }
    }
}

void smooth(int n, const float* restrict in, float* restrict out) {
    for (int left = 0; left < n; left += STRIP) {
        const int width = stripAt(left, n);
        float level[STRIP] = {0};
        for (long start = left; start < (long)n * n; start += n) {
            for (int x = 0; x < width; x++) out[start + x] = level[x] = KEPT * level[x] + (1 - KEPT) * in[start + x];
        }
    }
}

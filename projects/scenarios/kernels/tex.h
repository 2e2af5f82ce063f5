// Stretches a 256 x 256 texture over an image with bilinear weights, and mixes the two. Each work-item does four pixels.
#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__) && !defined(__HIP__)
#include <tutti/workgroups.h>
#endif
#include "dialect.h"

KERNEL void mixTexture(int side, GLOBAL const unsigned char* layer, GLOBAL const unsigned char* image,
                       GLOBAL unsigned char* mixed) {
    EACH_ITEM(item, side * side / 1024, 256) {
        for (int pixel = 4 * item; pixel < 4 * item + 4; pixel++) {
            const int u = pixel % side * 255 * 256 / side, v = pixel / side * 255 * 256 / side;
            GLOBAL const unsigned char* corner = layer + (v >> 8) * 256 + (u >> 8);
            const int upper = corner[0] * 256 + (corner[1] - corner[0]) * (u & 255);
            const int lower = corner[256] * 256 + (corner[257] - corner[256]) * (u & 255);
            mixed[pixel] = (((upper * 256 + (lower - upper) * (v & 255)) >> 16) + image[pixel]) / 2;
        }
    }
}

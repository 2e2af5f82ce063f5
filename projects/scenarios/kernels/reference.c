// The right answers, with no pipes and no workgroups.
#include <math.h>

// The whole of one audio channel, from the signal that aud.tutti gives its first stage.
void wholeChannel(int blocks, int side, int passes, int* output) {
    for (long i = 0; i < 15L * blocks; i++) output[i] = (int)((i * i * (3 + side) + 7 * i) % 4001 - 2000) * 3 / 2;
    for (int* block = output; block < output + 15L * blocks; block += 15) {
        for (int pass = 0; pass < passes; pass++) {
            for (int* at = block + 1; at <= block + 14; at++) *at += (at[-1] - *at) / 16;
            for (int* at = block + 13; at >= block; at--) *at += (at[1] - *at) / 16;
        }
    }
    for (long i = 0; i < 15L * blocks; i++) output[i] = (int)fmax(-1500, fmin(1500, output[i]));
}

void wholeImage(int side, const unsigned char* layer, const unsigned char* image, unsigned char* mixed) {
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            const double u = floor(x * 255.0 * 256 / side) / 256, v = floor(y * 255.0 * 256 / side) / 256;
            double value = 0;
            for (int row = (int)v; row <= (int)v + 1; row++) {
                for (int column = (int)u; column <= (int)u + 1; column++) {
                    value += layer[256 * row + column] * (1 - fabs(u - column)) * (1 - fabs(v - row));
                }
            }
            mixed[y * side + x] = ((int)value + image[y * side + x]) / 2;
        }
    }
}

void allNorms(int rows, int columns, const float* matrix, float* sums) {
    for (long row = 0; row < rows; row++) {
        double sum = 0;
        for (int column = 0; column < columns; column++) sum += (double)matrix[row * columns + column] * matrix[row * columns + column];
        sums[row] = sum;
    }
}

void allWalks(int walkers, int steps, unsigned* heads) {
    for (int walker = 0; walker < walkers; walker++) {
        unsigned state = 2654435761u * (walker + 1);
        heads[walker] = 0;
        for (int step = 0; step < steps; step++) {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            heads[walker] += state >= 0x80000000u;
        }
    }
}

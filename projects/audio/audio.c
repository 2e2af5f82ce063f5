#define HELPER static inline
#define GLOBAL
#include "audio.h"

void filter(int n, int taps, const int* weights, const int* raw, int* samples) {
    for (int i = 0; i < n; i++) samples[i] = filtered(taps, weights, raw + i);
}

void encode(int n, const int* samples, unsigned char* codes) { encodeAll(n, samples, codes); }

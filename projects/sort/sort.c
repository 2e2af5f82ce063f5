// Usage: sort KEYS PREFETCH. Sorts random keys, and prints the time that took and a checksum of their order.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { buckets = 1 << BITS };

static void pass(const uint32_t* from, uint32_t* to, long n, int shift, long prefetch) {
    static uint32_t next[buckets];
    memset(next, 0, sizeof next);
    for (long i = 0; i < n; ++i) {
        ++next[(from[i] >> shift) % buckets];
    }
    for (uint32_t bucket = 0, start = 0; bucket < buckets; ++bucket) {
        const uint32_t size = next[bucket];
        next[bucket] = start;
        start += size;
    }
    for (long i = 0; i < n; ++i) {
        if (prefetch > 0 && i + prefetch < n) {
            __builtin_prefetch(&to[next[(from[i + prefetch] >> shift) % buckets]], 1);
        }
        to[next[(from[i] >> shift) % buckets]++] = from[i];
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char** argv) {
    const long n = argc == 3 ? atol(argv[1]) : 0;
    uint32_t* keys = malloc(n * sizeof *keys);
    uint32_t* spare = malloc(n * sizeof *spare);
    if (n <= 0 || keys == NULL || spare == NULL) {
        return 2;
    }
    uint64_t state = 1;
    for (long i = 0; i < n; ++i) {
        state = state * 6364136223846793005u + 1;
        spare[i] = keys[i] = state >> 32;
    }

    const double start = milliseconds();
    for (int shift = 0; shift < 32; shift += BITS) {
        pass(keys, spare, n, shift, atol(argv[2]));
        uint32_t* sorted = spare;
        spare = keys;
        keys = sorted;
    }
    printf("sorted in %.4f ms\n", milliseconds() - start);

    uint32_t checksum = 0;
    for (long i = 0; i < n; ++i) {
        checksum = checksum * 31 + keys[i];
    }
    printf("checksum %u\n", checksum);
}

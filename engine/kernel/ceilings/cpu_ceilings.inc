// Kernels that reach a CPU's ceilings. Each thread works on its own part of the data, `passes` times over.
#include <omp.h>
#include <string.h>

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef unsigned Integers __attribute__((vector_size(VECTOR_BYTES)));

// The compiler must take the value as used, and memory as changed.
#define KEEP(value) __asm__ volatile("" : : "m"(value) : "memory")

#define FOR_EACH_PASS(...)                                                                                             \
    _Pragma("omp parallel num_threads(THREADS)") {                                                                     \
        const long count = bytes / VECTOR_BYTES / THREADS;                                                             \
        Floats* own = (Floats*)data + count * omp_get_thread_num();                                                    \
        for (long pass = 0; pass < passes; ++pass) {                                                                   \
            __VA_ARGS__                                                                                                \
            KEEP(*own);                                                                                                \
        }                                                                                                              \
    }

void tutti_empty(float* data, long bytes, long passes) {
    FOR_EACH_PASS()
}

void tutti_write(float* data, long bytes, long passes) {
    FOR_EACH_PASS(memset(own, 0, count * VECTOR_BYTES);)
}

void tutti_copy(float* data, long bytes, long passes) {
    FOR_EACH_PASS(memcpy(own, own + count / 2, count / 2 * VECTOR_BYTES);)
}

// Four streams keep more of the memory's requests in flight than one.
void tutti_read(float* data, long bytes, long passes) {
    FOR_EACH_PASS(Integers bits[4] = {{0}}; for (long i = 0; i < count / 4; ++i) {
        for (int stream = 0; stream < 4; ++stream) {
            bits[stream] |= (Integers)own[stream * (count / 4) + i];
        }
    } const Integers all = bits[0] | bits[1] | bits[2] | bits[3]; KEEP(all);)
}

void tutti_update(float* data, long bytes, long passes) {
    FOR_EACH_PASS(for (long i = 0; i < count / 4; ++i) {
        for (int stream = 0; stream < 4; ++stream) {
            own[stream * (count / 4) + i] += 1.0f;
        }
    })
}

// Each step is two operations. The chains do not depend on each other, so they hide the units' latency.
#define ARITHMETIC(name, Vector, step)                                                                                 \
    void name(float* data, long bytes, long passes) {                                                                  \
        _Pragma("omp parallel num_threads(THREADS)") {                                                                 \
            Vector a = {0}, b = {0}, x[CHAINS];                                                                        \
            a += 1;                                                                                                    \
            __asm__ volatile("" : "+m"(a), "+m"(b));                                                                   \
            for (int chain = 0; chain < CHAINS; ++chain) {                                                             \
                Vector start = a;                                                                                      \
                __asm__ volatile("" : "+m"(start));                                                                    \
                x[chain] = start;                                                                                      \
            }                                                                                                          \
            for (long pass = 0; pass < passes; ++pass) {                                                               \
                _Pragma("GCC unroll 32") for (int chain = 0; chain < CHAINS; ++chain) {                                \
                    x[chain] = step;                                                                                   \
                }                                                                                                      \
            }                                                                                                          \
            for (int chain = 0; chain < CHAINS; ++chain) {                                                             \
                const Vector end = x[chain];                                                                           \
                KEEP(end);                                                                                             \
            }                                                                                                          \
        }                                                                                                              \
    }

ARITHMETIC(tutti_float32, Floats, x[chain] * a + b)
ARITHMETIC(tutti_float64, Doubles, x[chain] * a + b)
ARITHMETIC(tutti_int32, Integers, (x[chain] + a) ^ b)

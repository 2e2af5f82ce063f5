// Kernels that reach a GPU's ceilings. A block moves one tile, and the grid goes over all the tiles `passes` times.
// Blocks land on any compute unit, so only the last cache can keep a tile for the next pass.
#ifdef __OPENCL_VERSION__
typedef uint4 Chunk;
#else
typedef struct __attribute__((aligned(16))) {
    unsigned x, y, z, w;
} Chunk;
#endif

#define EACH_CHUNK(i) _Pragma("unroll") for (int i = 0; i < CHUNKS; ++i)
#define TILE_OF(bytes) (data + (unsigned)BLOCK(0, x) % (unsigned)((bytes) / (16 * CHUNKS * WIDTH)) * (long)(CHUNKS * WIDTH) + THREAD(0, x))

KERNEL void tutti_empty(GLOBAL Chunk* data, long bytes, long passes) {}

KERNEL void tutti_write(GLOBAL Chunk* data, long bytes, long passes) {
    GLOBAL Chunk* tile = TILE_OF(bytes);
    Chunk value;
    value.x = value.y = value.z = value.w = 2 * (unsigned)INDEX(0, x);
    EACH_CHUNK(i) tile[i * WIDTH] = value;
}

KERNEL void tutti_read(GLOBAL Chunk* data, long bytes, long passes) {
    GLOBAL Chunk* tile = TILE_OF(bytes);
    unsigned bits = 0;
    EACH_CHUNK(i) {
        const Chunk value = tile[i * WIDTH];
        bits |= value.x | value.y | value.z | value.w;
    }
    if (bits == 1) { // The data are even, which the compiler cannot know.
        tile->x = 0;
    }
}

// It has half as many blocks as the others.
KERNEL void tutti_copy(GLOBAL Chunk* data, long bytes, long passes) {
    GLOBAL Chunk* tile = TILE_OF(bytes / 2);
    Chunk values[CHUNKS];
    EACH_CHUNK(i) values[i] = tile[i * WIDTH];
    EACH_CHUNK(i) tile[bytes / 32 + i * WIDTH] = values[i];
}

KERNEL void tutti_update(GLOBAL Chunk* data, long bytes, long passes) {
    GLOBAL Chunk* tile = TILE_OF(bytes);
    Chunk values[CHUNKS];
    EACH_CHUNK(i) values[i] = tile[i * WIDTH];
    EACH_CHUNK(i) {
        values[i].x += 2;
        tile[i * WIDTH] = values[i];
    }
}

// Each pass is CHAINS multiply-adds of the type, in 8 chains that do not depend on each other.
#define ARITHMETIC(name, Type, step)                                                                                   \
    KERNEL void name(GLOBAL Type* data, long bytes, long passes) {                                                     \
        const Type a = data[0], b = data[1];                                                                           \
        Type x[8];                                                                                                     \
        _Pragma("unroll") for (int chain = 0; chain < 8; ++chain) x[chain] = data[THREAD(0, x) + chain];               \
        for (int pass = 0; pass < (int)passes; ++pass) {                                                               \
            _Pragma("unroll") for (int turn = 0; turn < CHAINS; ++turn) {                                              \
                Type value = x[turn % 8];                                                                              \
                step;                                                                                                  \
                x[turn % 8] = value;                                                                                   \
            }                                                                                                          \
        }                                                                                                              \
        if (bytes < 0) {                                                                                               \
            _Pragma("unroll") for (int chain = 0; chain < 8; ++chain) data[THREAD(0, x) + chain] = x[chain];           \
        }                                                                                                              \
    }

#if defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
// AMD's packed instructions work on pairs.
typedef float FloatPair __attribute__((ext_vector_type(2)));
typedef _Float16 HalfPair __attribute__((ext_vector_type(2)));
ARITHMETIC(tutti_float32, FloatPair, value = value * a + b)
ARITHMETIC(tutti_float16, HalfPair, value = value * a + b)
#else
typedef struct {
    float low, high;
} FloatPair;
ARITHMETIC(tutti_float32, FloatPair, value.low = value.low * a.low + b.low; value.high = value.high * a.low + b.low)
#endif
#if __CUDA_ARCH__ >= 530
ARITHMETIC(tutti_float16, unsigned, asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(value) : "r"(a), "r"(b)))
#endif
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
ARITHMETIC(tutti_float64, double, value = value * a + b)
#endif
ARITHMETIC(tutti_int32, unsigned, value = value * value + b)

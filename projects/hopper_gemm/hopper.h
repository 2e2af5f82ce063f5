// The instructions of sm_90a that gemm.cu uses, one function each. NVIDIA's PTX ISA describes them.
#pragma once

#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "this kernel needs a Hopper GPU, such as the H100, and the target sm_90a"
#endif

// The driver's CUtensorMap, whose header NVRTC cannot compile. Tutti fills it in from the project file.
struct alignas(64) TensorMap {
    unsigned char opaque[128];
};

// Every tile in shared memory has rows of 128 bytes. In each group of 8 rows, the 16-byte units of row r are permuted
// by an exclusive or with r, so that a column lies in different banks. Tiles must be aligned to such a group.
constexpr int ROW_BYTES = 128;
constexpr int SWIZZLE_BYTES = 8 * ROW_BYTES;

__device__ inline unsigned sharedAddress(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// An mbarrier. Its phase ends when all its arrivals, and all the bytes that they announced, have come.
class Barrier {
public:
    __device__ void initialize(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(this)), "r"(arrivals) : "memory");
    }

    __device__ void arriveAndExpect(int bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(sharedAddress(this)), "r"(bytes)
                     : "memory");
    }

    // Arrives at the barrier that has this one's address in the cluster's block `rank`.
    __device__ void arriveInBlock(int rank) {
        unsigned remote;
        asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(sharedAddress(this)), "r"(rank));
        asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(remote) : "memory");
    }

    // Waits for the end of the phase with this parity. A new barrier acts as if an odd phase had just ended.
    __device__ void wait(int parity) {
        int ended;
        do {
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                         : "=r"(ended)
                         : "r"(sharedAddress(this)), "r"(parity)
                         : "memory");
        } while (!ended);
    }

private:
    unsigned long long state_;
};

// All the cluster's threads call this before any of them uses a barrier.
__device__ inline void publishBarriers() {
    asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
                     : "memory");
}

// A warpgroup returns registers to its block's pool, or takes them from it, until each thread has COUNT.
template <int COUNT>
__device__ void lowerRegisters() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT>
__device__ void raiseRegisters() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

// ---- The tensor memory accelerator (TMA). It reads zeros outside a matrix, and writes nothing there. ----

__device__ inline void prefetchMap(const TensorMap& map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Starts to copy a box of the matrix into shared memory. The barrier counts the bytes as they land.
__device__ inline void loadBox(void* to, const TensorMap& map, int row, int column, Barrier& barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(sharedAddress(to)),
                 "l"(&map), "r"(column), "r"(row), "r"(sharedAddress(&barrier))
                 : "memory");
}

// Likewise, but one read of the L2 cache serves each block of the cluster whose bit is set in `blocks`.
__device__ inline void multicastBox(void* to, const TensorMap& map, int row, int column, Barrier& barrier,
                                    unsigned short blocks) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 " [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(sharedAddress(to)),
                 "l"(&map), "r"(column), "r"(row), "r"(sharedAddress(&barrier)), "h"(blocks)
                 : "memory");
}

// Starts to copy a box from shared memory into the matrix.
__device__ inline void storeBox(const TensorMap& map, int row, int column, const void* from) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                 "cp.async.bulk.commit_group;" ::"l"(&map),
                 "r"(column), "r"(row), "r"(sharedAddress(from))
                 : "memory");
}

// Waits until all but this thread's latest PENDING stores have read their shared memory.
template <int PENDING>
__device__ void waitForStores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

// The TMA sees a thread's own writes to shared memory only after this.
__device__ inline void fenceForTma() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// ---- The tensor cores ----

// Rounds two numbers to bfloat16. It is volatile so that it cannot move above the wait for the sums that it reads.
__device__ inline unsigned packPair(float first, float second) {
    unsigned pair;
    asm volatile("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

// A warp stores four 8 x 8 matrices, from one pair of each in every lane. Lane i says where row i of the 32 goes.
__device__ inline void storeMatrices(void* row, const unsigned* pairs) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(sharedAddress(row)),
                 "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                 : "memory");
}

// Tells wgmma where an operand starts in a swizzled tile, and how far apart its groups of 8 rows are.
class Operand {
public:
    __device__ explicit Operand(const void* start) : units_(sharedAddress(start) % (1 << 18) / 16) {}

    __device__ unsigned long long descriptor(int offsetBytes) const {
        constexpr unsigned long long stride = SWIZZLE_BYTES / 16;
        constexpr unsigned long long swizzleOf128Bytes = 1;
        return swizzleOf128Bytes << 62 | stride << 32 | (units_ + offsetBytes / 16);
    }

private:
    unsigned units_; // Of 16 bytes, from the start of the block's shared memory.
};

// wgmma names each of its registers. TEN(4) is "%40, %41, ... %49, ", and the SUMS macros list the operands.
#define TEN(t) "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, %" #t "8, %" #t "9, "
#define FIRST_60 TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5)
#define FIRST_90 FIRST_60 TEN(6) TEN(7) TEN(8)
#define FIRST_120 FIRST_90 TEN(9) TEN(10) TEN(11)
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define WGMMA(shape, sumNames, operandNames, addName, ...)                                                             \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, " addName ", 0;"                                                  \
                 "wgmma.mma_async.sync.aligned." shape ".f32.bf16.bf16 {" sumNames "}, " operandNames                  \
                 ", add, 1, 1, 0, 0; }"                                                                                \
                 : __VA_ARGS__                                                                                         \
                 : "l"(a), "l"(b), "r"(int(add))                                                                       \
                 : "memory")

// A warpgroup starts to multiply a 64 x 16 matrix by the transpose of an N x 16 one. The product replaces the sums, or
// is added to them. Each warp gets 16 of its rows.
template <int N>
__device__ void startProduct(float (&sums)[N / 2], unsigned long long a, unsigned long long b, bool add) {
    if constexpr (N == 128) {
        WGMMA("m64n128k16", FIRST_60 "%60, %61, %62, %63", "%64, %65", "%66", SUMS_32(0), SUMS_32(32));
    } else if constexpr (N == 192) {
        WGMMA("m64n192k16", FIRST_90 "%90, %91, %92, %93, %94, %95", "%96, %97", "%98", SUMS_32(0), SUMS_32(32),
              SUMS_32(64));
    } else {
        static_assert(N == 256, "wgmma is spelled out only for these widths");
        WGMMA("m64n256k16", FIRST_120 "%120, %121, %122, %123, %124, %125, %126, %127", "%128, %129", "%130",
              SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96));
    }
}

// These two enclose a batch of products.
__device__ inline void beginProducts() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commitProducts() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until all but the latest PENDING batches have read their operands and written their sums.
template <int PENDING>
__device__ void waitForProducts() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

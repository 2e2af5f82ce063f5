// C[M, N] = A[M, K] x transpose(B[N, K]) on Hopper GPUs. All are row-major bfloat16, and the sums are float32.
//
// A block stays on its multiprocessor, and computes one BLOCK_M x BLOCK_N tile of C after another. Its warpgroups, of
// 128 threads each, have two roles. The producer has the TMA load slices of A and B into a ring of STAGES buffers.
// Each of the CONSUMERS multiplies its rows of those slices on the tensor cores, and has the TMA store the result.
// The CLUSTER_M x CLUSTER_N blocks of a cluster take neighbouring tiles, and load what those have in common only once.
#include "hopper.h"

using Bfloat16 = unsigned short; // Only the TMA and the tensor cores read these.

constexpr int WARP = 32;
constexpr int WARPGROUP = 4 * WARP;
constexpr int CONSUMER_WARPS = CONSUMERS * WARPGROUP / WARP;
constexpr int CLUSTER = CLUSTER_M * CLUSTER_N;
constexpr int BLOCK_K = ROW_BYTES / sizeof(Bfloat16);

// One wgmma multiplies a band of 64 rows, 16 columns deep.
constexpr int BAND_M = 64;
constexpr int BAND_K = 16;
constexpr int BANDS = BLOCK_M / (CONSUMERS * BAND_M); // For each consumer.

// A warp stores its rows of a band in pieces, each of them one box of C's tensor map.
constexpr int PIECE_M = 16;
constexpr int PIECE_N = ROW_BYTES / sizeof(Bfloat16);
constexpr int PIECES_IN_BAND = BLOCK_N / PIECE_N;
constexpr int PIECES = BANDS * PIECES_IN_BAND;
constexpr int PAIRS_IN_PIECE = PIECE_M * PIECE_N / (2 * WARP); // For each thread.
constexpr int STORE_BUFFERS = 2;                               // For each warp.

struct Stage {
    Bfloat16 a[BLOCK_M][BLOCK_K];
    Bfloat16 b[BLOCK_N][BLOCK_K];
};

using Piece = Bfloat16[PIECE_M][PIECE_N];

// `shared_bytes` in gemm.lanai is the size of this.
struct Shared {
    Stage stages[STAGES];
    Piece pieces[CONSUMER_WARPS][STORE_BUFFERS];
    Barrier full[STAGES];  // The stage's slices have landed.
    Barrier empty[STAGES]; // The consumers are done with the stage, in every block that this block loads for.
};

// A place in the ring. The parity changes with each lap, as the phases of the stage's barriers do.
struct RingPosition {
    int stage = 0;
    int parity = 0;

    __device__ void advance() {
        if (++stage == STAGES) {
            stage = 0;
            parity ^= 1;
        }
    }
};

__device__ inline int divideUp(int count, int divisor) {
    return (count + divisor - 1) / divisor;
}

// The ranks of a cluster's blocks run down its columns.
__device__ inline int ownRank() {
    return blockIdx.x % CLUSTER;
}

struct Corner {
    int row;
    int column;
};

// The tiles of this block. C is cut into patches, of one tile for each block of a cluster, and the clusters take the
// patches in turn. They go through a strip of STRIP_M rows column by column, and back through the next strip. So the
// tiles that are in work together form a compact rectangle, and find most of their slices in the L2 cache.
class Schedule {
public:
    __device__ Schedule(int M, int N, int K)
        : steps(divideUp(K, BLOCK_K)), rows_(divideUp(M, PATCH_M)), columns_(divideUp(N, PATCH_N)) {}

    __device__ bool hasTile(int turn) const { return patch(turn) < rows_ * columns_; }

    __device__ Corner tile(int turn) const {
        const int strip = patch(turn) / (STRIP_ROWS * columns_);
        const int within = patch(turn) % (STRIP_ROWS * columns_);
        const int height = min(STRIP_ROWS, rows_ - strip * STRIP_ROWS);
        const int row = strip * STRIP_ROWS + within % height;
        const int column = strip % 2 == 0 ? within / height : columns_ - 1 - within / height;
        return {row * PATCH_M + ownRank() % CLUSTER_M * BLOCK_M, column * PATCH_N + ownRank() / CLUSTER_M * BLOCK_N};
    }

    const int steps; // The slices that make up a tile's sum.

private:
    static constexpr int PATCH_M = CLUSTER_M * BLOCK_M;
    static constexpr int PATCH_N = CLUSTER_N * BLOCK_N;
    static constexpr int STRIP_ROWS = (STRIP_M + PATCH_M - 1) / PATCH_M;

    __device__ static int patch(int turn) { return blockIdx.x / CLUSTER + turn * (gridDim.x / CLUSTER); }

    const int rows_;
    const int columns_;
};

// SHARERS blocks, whose ranks in the cluster differ by RANK_STRIDE, need the same slice.
// Each loads one share of its rows for them all.
template <int SHARERS, int RANK_STRIDE, int ROWS>
__device__ void loadSlice(Bfloat16 (&slice)[ROWS][BLOCK_K], const TensorMap& map, int row, int column, Barrier& full) {
    if constexpr (SHARERS == 1) {
        loadBox(slice, map, row, column, full);
    } else {
        const int rank = ownRank();
        const int share = rank / RANK_STRIDE % SHARERS;
        unsigned short blocks = 0;
        for (int sharer = 0; sharer < SHARERS; ++sharer) {
            blocks |= 1 << (rank + (sharer - share) * RANK_STRIDE);
        }
        const int first = share * (ROWS / SHARERS);
        multicastBox(slice[first], map, row + first, column, full, blocks);
    }
}

// One thread runs this. It is up to STAGES slices ahead of the consumers, from one tile into the next.
__device__ inline void produce(Shared& shared, const Schedule& schedule, const TensorMap& A, const TensorMap& B) {
    RingPosition ring;
    for (int turn = 0; schedule.hasTile(turn); ++turn) {
        const Corner tile = schedule.tile(turn);
        // Going back through K, a tile begins with the slices that the L2 cache has seen last.
        const bool backwards = turn % 2 == 1;
        for (int step = 0; step < schedule.steps; ++step, ring.advance()) {
            const int k = (backwards ? schedule.steps - 1 - step : step) * BLOCK_K;
            Stage& stage = shared.stages[ring.stage];
            Barrier& full = shared.full[ring.stage];
            shared.empty[ring.stage].wait(ring.parity ^ 1);
            full.arriveAndExpect(sizeof(Stage));
            loadSlice<CLUSTER_N, CLUSTER_M>(stage.a, A, tile.row, k, full);
            loadSlice<CLUSTER_M, 1>(stage.b, B, tile.column, k, full);
        }
    }
    // A block must not end while other blocks may still arrive at its barriers.
    for (int stage = 0; stage < STAGES; ++stage, ring.advance()) {
        shared.empty[ring.stage].wait(ring.parity ^ 1);
    }
}

// A consumer's thread. Its arrays are indexed only by unrolled loops, which keeps them in registers.
class Consumer {
public:
    __device__ Consumer(Shared& shared, const TensorMap& C, int warp) : shared_(shared), C_(C), warp_(warp) {}

    __device__ void run(const Schedule& schedule) {
        for (int turn = 0; schedule.hasTile(turn); ++turn) {
            int step = 0;
            if (OVERLAP && turn > 0) {
                // The previous tile's result leaves piece by piece, while the tensor cores work on this tile.
#pragma unroll
                for (int piece = 0; piece < PIECES; ++piece) {
                    multiplyUntil(step, schedule.steps * (piece + 1) / (PIECES + 1));
                    storePiece(piece, schedule.tile(turn - 1));
                }
            }
            multiplyUntil(step, schedule.steps);
            roundSums();
            if (!OVERLAP || !schedule.hasTile(turn + 1)) {
                const Corner tile = schedule.tile(turn);
#pragma unroll
                for (int piece = 0; piece < PIECES; ++piece) {
                    storePiece(piece, tile);
                }
            }
        }
        waitForStores<0>();
    }

private:
    __device__ void multiplyUntil(int& step, int end) {
#pragma unroll 1
        for (; step < end; ++step) {
            multiplySlice(step);
        }
    }

    // Starts the products of the next stage, and only then waits for those of the stage before it. So the tensor cores
    // always have work queued.
    __device__ void multiplySlice(int step) {
        const Stage& stage = shared_.stages[ring_.stage];
        const Operand a(stage.a[firstRow()]);
        const Operand b(stage.b);
        shared_.full[ring_.stage].wait(ring_.parity);
        beginProducts();
#pragma unroll
        for (int k = 0; k < BLOCK_K; k += BAND_K) {
#pragma unroll
            for (int band = 0; band < BANDS; ++band) {
                const int offset = k * sizeof(Bfloat16);
                startProduct<BLOCK_N>(sums_[band], a.descriptor(band * BAND_M * ROW_BYTES + offset),
                                      b.descriptor(offset), step > 0 || k > 0);
            }
        }
        commitProducts();
        waitForProducts<1>();
        if (step > 0) {
            releasePreviousStage();
        }
        ring_.advance();
    }

    // The producers of this block's row and column of the cluster all write to the stage. Lane i tells block i.
    __device__ void releasePreviousStage() {
        const int rank = ownRank();
        if (lane_ < CLUSTER && (lane_ % CLUSTER_M == rank % CLUSTER_M || lane_ / CLUSTER_M == rank / CLUSTER_M)) {
            shared_.empty[ring_.stage == 0 ? STAGES - 1 : ring_.stage - 1].arriveInBlock(lane_);
        }
    }

    // Moves the finished sums into the result, which takes half the registers, and frees theirs for the next tile.
    __device__ void roundSums() {
        waitForProducts<0>();
        releasePreviousStage();
#pragma unroll
        for (int piece = 0; piece < PIECES; ++piece) {
            const float* sums = &sums_[piece / PIECES_IN_BAND][piece % PIECES_IN_BAND * 2 * PAIRS_IN_PIECE];
#pragma unroll
            for (int pair = 0; pair < PAIRS_IN_PIECE; ++pair) {
                result_[piece][pair] = packPair(sums[2 * pair], sums[2 * pair + 1]);
            }
        }
    }

    // Each warp has buffers of its own, so it need not wait for the others.
    __device__ void storePiece(int piece, Corner tile) {
        Piece& buffer = shared_.pieces[warp_][buffer_];
        buffer_ = (buffer_ + 1) % STORE_BUFFERS;
        waitForStores<STORE_BUFFERS - 1>();
        __syncwarp();
        // Four pairs from each lane make 16 rows of two 16-byte units, in the order in which wgmma left them.
        constexpr int UNIT = 16 / sizeof(Bfloat16);
        const int row = lane_ % PIECE_M;
#pragma unroll
        for (int pair = 0; pair < PAIRS_IN_PIECE; pair += 4) {
            const int unit = pair / 2 + lane_ / PIECE_M;
            storeMatrices(&buffer[row][(unit ^ (row % 8)) * UNIT], &result_[piece][pair]);
        }
        fenceForTma();
        __syncwarp();
        if (lane_ == 0) {
            storeBox(C_, tile.row + firstRow() + piece / PIECES_IN_BAND * BAND_M + warp_ % 4 * PIECE_M,
                     tile.column + piece % PIECES_IN_BAND * PIECE_N, buffer);
        }
    }

    // The first of this warpgroup's rows in a tile.
    __device__ int firstRow() const { return warp_ / 4 * BANDS * BAND_M; }

    Shared& shared_;
    const TensorMap& C_;
    const int warp_;
    const int lane_ = threadIdx.x % WARP;
    RingPosition ring_;
    int buffer_ = 0;
    float sums_[BANDS][BLOCK_N / 2];
    unsigned result_[PIECES][PAIRS_IN_PIECE];
};

extern "C" __global__ void __launch_bounds__((CONSUMERS + 1) * WARPGROUP, 1)
    gemm(int M, int N, int K, const __grid_constant__ TensorMap A, const __grid_constant__ TensorMap B,
         const __grid_constant__ TensorMap C) {
    extern __shared__ __align__(SWIZZLE_BYTES) unsigned char memory[];
    Shared& shared = *reinterpret_cast<Shared*>(memory);
    if (threadIdx.x == 0) {
        prefetchMap(A);
        prefetchMap(B);
        prefetchMap(C);
        for (int stage = 0; stage < STAGES; ++stage) {
            shared.full[stage].initialize(1);
            shared.empty[stage].initialize((CLUSTER_M + CLUSTER_N - 1) * CONSUMER_WARPS);
        }
    }
    __syncthreads();
    publishBarriers();

    // The shuffle shows the compiler that a warp agrees on this, so wgmma's descriptors can stay in uniform registers.
    const int warp = __shfl_sync(~0U, threadIdx.x / WARP, 0);
    const Schedule schedule(M, N, K);
    // In three warpgroups, each thread starts with 168 registers. The consumers need more, and the producer far fewer.
    if (warp < CONSUMER_WARPS) {
        if constexpr (CONSUMERS == 2) {
            raiseRegisters<232>();
        }
        Consumer(shared, C, warp).run(schedule);
    } else {
        if constexpr (CONSUMERS == 2) {
            lowerRegisters<40>();
        }
        if (threadIdx.x == CONSUMER_WARPS * WARP) {
            produce(shared, schedule, A, B);
        }
    }
}

// Kernels that need more than a grid, a block and plain arguments.

// Each block takes its number from the next block of its cluster, and puts it back where that one would.
__global__ void pass_round(const int* x, int* y) {
    __shared__ int own;
    unsigned rank, blocks, other;
    int value;
    own = x[blockIdx.x];
    asm volatile("mov.u32 %0, %cluster_ctarank;" : "=r"(rank));
    asm volatile("mov.u32 %0, %cluster_nctarank;" : "=r"(blocks));
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    const unsigned next = (rank + 1) % blocks;
    asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(other) : "r"((unsigned)__cvta_generic_to_shared(&own)), "r"(next));
    asm volatile("ld.shared::cluster.s32 %0, [%1];" : "=r"(value) : "r"(other) : "memory");
    y[blockIdx.x - rank + next] = blocks == BLOCKS ? value : -1;
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// It never ends unless all its blocks are resident.
__global__ void meet(const int* x, int* y, unsigned* arrived) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (*(volatile unsigned*)arrived < gridDim.x) {
        }
    }
    __syncthreads();
    if (blockIdx.x == 0) {
        y[threadIdx.x] = x[threadIdx.x];
    }
}

struct alignas(64) TensorMap {
    char opaque[128];
};

__device__ void copy_box(const TensorMap* map, int columns, float* y) {
    extern __shared__ __align__(128) float box[];
    __shared__ unsigned long long barrier;
    const unsigned arrival = __cvta_generic_to_shared(&barrier);
    const int row = blockIdx.y * BLOCKS, column = blockIdx.x * 32;
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async.shared::cta;" ::"r"(arrival) : "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrival), "r"(BLOCKS * 32 * 4) : "memory");
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                     ::"r"((unsigned)__cvta_generic_to_shared(box)), "l"(map), "r"(column), "r"(row), "r"(arrival) : "memory");
    }
    __syncthreads();
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0; @!done bra again; }" ::"r"(arrival) : "memory");
    for (int i = threadIdx.x; i < BLOCKS * 32; i += blockDim.x) {
        y[(row + i / 32) * columns + column + i % 32] = box[i];
    }
}

__global__ void copy_by_map(int columns, const __grid_constant__ TensorMap map, float* y) {
    copy_box(&map, columns, y);
}

__global__ void copy_by_map_in_memory(int columns, const TensorMap* map, float* y) {
    copy_box(map, columns, y);
}

struct Gather {
    int n;
    const float* table;
    const int* indices;
    const float* bias;
    const bool* wanted;
    float* out;
};

__global__ void gather(Gather job) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < job.n) {
        job.out[i] = job.wanted[i] ? job.table[job.indices[i]] + (job.bias != nullptr ? *job.bias : 0) : -1;
    }
}

// The GPU's own conversions, of which only the first two variants are right.
__global__ void narrow(unsigned char* e4m3, unsigned char* e5m2) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float value = (i - 4096) / 16.0f * (BLOCKS == 4 ? 1.3f : 1);
    unsigned short first, second;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(first) : "f"(value));
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(second) : "f"(value * (BLOCKS == 8 ? 1.6f : 1)));
    e4m3[i] = first;
    e5m2[i] = second;
}

// The variants with an odd number fault.
__global__ void fault(int n, const float* x, float* y) {
    const long i = blockIdx.x * blockDim.x + threadIdx.x;
    y[BLOCKS % 2 == 1 ? i + (1L << 40) : i] = x[i];
}

__global__ void plain_copy(int n, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i];
}

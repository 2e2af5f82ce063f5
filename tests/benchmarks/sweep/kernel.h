// A plain tiled matrix product, the same text for Tutti and for Kernel Tuner, as CUDA or as OpenCL C.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define LOCAL __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD(axis, name) get_local_id(axis)
#define BLOCK(axis, name) get_group_id(axis)
#else
#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL __shared__
#define BARRIER() __syncthreads()
#define THREAD(axis, name) threadIdx.name
#define BLOCK(axis, name) blockIdx.name
#endif

#define WIDTH (block_size_x * tile_x)
#define HEIGHT (block_size_y * tile_y)

KERNEL void product(int n, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c) {
    LOCAL float tileA[depth][HEIGHT + 1];
    LOCAL float tileB[depth][WIDTH];
    const int x = THREAD(0, x), y = THREAD(1, y);
    const int left = BLOCK(0, x) * WIDTH, top = BLOCK(1, y) * HEIGHT;
    float sums[tile_y][tile_x] = {{0}};
    for (int first = 0; first < n; first += depth) {
        for (int i = y * block_size_x + x; i < HEIGHT * depth; i += block_size_x * block_size_y) {
            tileA[i % depth][i / depth] = a[(top + i / depth) * n + first + i % depth];
        }
        for (int i = y * block_size_x + x; i < WIDTH * depth; i += block_size_x * block_size_y) {
            tileB[i / WIDTH][i % WIDTH] = b[(first + i / WIDTH) * n + left + i % WIDTH];
        }
        BARRIER();
#pragma unroll
        for (int k = 0; k < depth; ++k) {
#pragma unroll
            for (int i = 0; i < tile_y; ++i) {
#pragma unroll
                for (int j = 0; j < tile_x; ++j) {
                    sums[i][j] += tileA[k][y + i * block_size_y] * tileB[k][x + j * block_size_x];
                }
            }
        }
        BARRIER();
    }
    for (int i = 0; i < tile_y; ++i) {
        for (int j = 0; j < tile_x; ++j) {
            c[(top + y + i * block_size_y) * n + left + x + j * block_size_x] = sums[i][j];
        }
    }
}

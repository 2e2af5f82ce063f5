// Each work-group takes tile after tile of C, so a launch of N groups uses at most N compute units.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define TILE 64
#define STEP 16
// Each of a group's work-items sums ROWS rows of eight columns.
#define ITEMS 256
#define ROWS 2

__kernel void dgemm(int rows, int columns, int depth, int pitch, __global const double* a, __global const double* b,
                    __global double* c) {
    __local double left[TILE * STEP];
    __local double right[STEP * TILE];
    const int item = get_local_id(0);
    const int x = item % 8 * 8;
    const int y = item / 8 * ROWS;
    const int across = (columns + TILE - 1) / TILE;
    const int tiles = across * ((rows + TILE - 1) / TILE);
    for (int tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
        const int top = tile / across * TILE;
        const int first = tile % across * TILE;
        double8 sums[ROWS];
        for (int i = 0; i < ROWS; ++i) {
            sums[i] = 0;
        }
        for (int from = 0; from < depth; from += STEP) {
            for (int place = item; place < TILE * STEP; place += ITEMS) {
                const int row = top + place / STEP;
                const int k = from + place % STEP;
                left[place] = row < rows && k < depth ? a[(size_t)row * pitch + k] : 0;
                const int level = from + place / TILE;
                const int column = first + place % TILE;
                right[place] = level < depth && column < columns ? b[(size_t)level * pitch + column] : 0;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
            for (int k = 0; k < STEP; ++k) {
                const double8 eight = vload8(0, right + k * TILE + x);
#pragma unroll
                for (int i = 0; i < ROWS; ++i) {
                    sums[i] += left[(y + i) * STEP + k] * eight;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int i = 0; i < ROWS && top + y + i < rows; ++i) {
            double eight[8];
            vstore8(sums[i], 0, eight);
            for (int j = 0; j < 8 && first + x + j < columns; ++j) {
                c[(size_t)(top + y + i) * pitch + first + x + j] = eight[j];
            }
        }
    }
}

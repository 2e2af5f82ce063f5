// For a CPU, whose cores do better alone than as work-groups. Each group is one work-item, which takes tile after tile.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define TILE 64
#define STEP 256
#define ROWS 4

__kernel void dgemm(int rows, int columns, int depth, int pitch, __global const double* a, __global const double* b,
                    __global double* c) {
    __local double strip[STEP * 8];
    const int across = (columns + TILE - 1) / TILE;
    const int tiles = across * ((rows + TILE - 1) / TILE);
    for (int tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
        const int top = tile / across * TILE;
        const int first = tile % across * TILE;
        for (int from = 0; from < depth; from += STEP) {
            const int length = min(STEP, depth - from);
            for (int column = first; column < min(first + TILE, columns); column += 8) {
                const int width = min(8, columns - column);
                for (int k = 0; k < length; ++k) {
                    for (int j = 0; j < 8; ++j) {
                        strip[k * 8 + j] = j < width ? b[(size_t)(from + k) * pitch + column + j] : 0;
                    }
                }
                for (int row = top; row < min(top + TILE, rows); row += ROWS) {
                    double4 sums[ROWS][2] = {0};
                    for (int k = 0; k < length; ++k) {
#pragma unroll
                        for (int i = 0; i < ROWS; ++i) {
                            const double factor = a[(size_t)min(row + i, rows - 1) * pitch + from + k];
                            sums[i][0] += factor * vload4(2 * k, strip);
                            sums[i][1] += factor * vload4(2 * k + 1, strip);
                        }
                    }
                    double block[ROWS * 8];
#pragma unroll
                    for (int i = 0; i < 2 * ROWS; ++i) {
                        vstore4(sums[i / 2][i % 2], i, block);
                    }
                    for (int i = 0; i < min(ROWS, rows - row); ++i) {
                        __global double* out = c + (size_t)(row + i) * pitch + column;
                        for (int j = 0; j < width; ++j) {
                            out[j] = block[i * 8 + j] + (from == 0 ? 0 : out[j]);
                        }
                    }
                }
            }
        }
    }
}

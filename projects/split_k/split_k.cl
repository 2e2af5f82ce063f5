// C = A x B, for matrices whose product is too small to fill a GPU but whose inner dimension K is long.
// `multiply` cuts K into SPLIT slices, and gives each a product of its own. `add_slices` then adds those up.

// A work-group computes TILE x TILE elements of one slice. Each of its work-items has ROWS of them, in one column.
__kernel void multiply(int M, int N, int K, __global const float* A, __global const float* B, __global float* slices) {
    __local float a[TILE][TILE + 1];
    __local float b[TILE][TILE];
    const int x = get_local_id(0);
    const int top = get_group_id(1) * TILE;
    const int column = get_group_id(0) * TILE + x;
    const int depth = (K + SPLIT - 1) / SPLIT;
    const int end = min(K, (int)(get_group_id(2) + 1) * depth);

    float sums[ROWS] = {0};
    for (int first = get_group_id(2) * depth; first < end; first += TILE) {
        for (int y = get_local_id(1); y < TILE; y += TILE / ROWS) {
            a[y][x] = top + y < M && first + x < end ? A[(long)(top + y) * K + first + x] : 0;
            b[y][x] = first + y < end && column < N ? B[(long)(first + y) * N + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; ++k) {
            for (int i = 0; i < ROWS; ++i) {
                sums[i] += a[get_local_id(1) * ROWS + i][k] * b[k][x];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < ROWS; ++i) {
        const int row = top + get_local_id(1) * ROWS + i;
        if (row < M && column < N) {
            slices[((long)get_group_id(2) * M + row) * N + column] = sums[i];
        }
    }
}

__kernel void add_slices(int M, int N, __global const float* slices, __global float* C) {
    const int element = get_global_id(0);
    if (element < M * N) {
        float sum = 0;
        for (int slice = 0; slice < SPLIT; ++slice) {
            sum += slices[(long)slice * M * N + element];
        }
        C[element] = sum;
    }
}

// C = A x B, for matrices whose product is too small to fill a GPU but whose inner dimension K is long.
// `multiply` cuts K into SPLIT slices, and gives each a product of its own. `add_slices` then adds those up.

// A block computes TILE x TILE elements of one slice. Each of its threads has ROWS of them, in one column.
extern "C" __global__ void multiply(int M, int N, int K, const float* A, const float* B, float* slices) {
    __shared__ float a[TILE][TILE + 1];
    __shared__ float b[TILE][TILE];
    const int x = threadIdx.x;
    const int top = blockIdx.y * TILE;
    const int column = blockIdx.x * TILE + x;
    const int depth = (K + SPLIT - 1) / SPLIT;
    const int end = min(K, (int)(blockIdx.z + 1) * depth);

    float sums[ROWS] = {};
    for (int first = blockIdx.z * depth; first < end; first += TILE) {
        for (int y = threadIdx.y; y < TILE; y += TILE / ROWS) {
            a[y][x] = top + y < M && first + x < end ? A[(long)(top + y) * K + first + x] : 0;
            b[y][x] = first + y < end && column < N ? B[(long)(first + y) * N + column] : 0;
        }
        __syncthreads();
        for (int k = 0; k < TILE; ++k) {
            for (int i = 0; i < ROWS; ++i) {
                sums[i] += a[threadIdx.y * ROWS + i][k] * b[k][x];
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < ROWS; ++i) {
        const int row = top + threadIdx.y * ROWS + i;
        if (row < M && column < N) {
            slices[((long)blockIdx.z * M + row) * N + column] = sums[i];
        }
    }
}

extern "C" __global__ void add_slices(int M, int N, const float* slices, float* C) {
    const int element = blockIdx.x * blockDim.x + threadIdx.x;
    if (element < M * N) {
        float sum = 0;
        for (int slice = 0; slice < SPLIT; ++slice) {
            sum += slices[(long)slice * M * N + element];
        }
        C[element] = sum;
    }
}

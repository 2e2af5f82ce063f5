// A 13-point stencil in a cube that has a border. A thread walks DEPTH planes, with ROWS points in each.
#define PITCH (N + 4)
#define PLANE (PITCH * PITCH)

extern "C" __global__ void stencil3d(const float* __restrict__ in, float* __restrict__ out, int depth) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    const int front = blockIdx.z * depth;
    if (x >= N || top >= N) {
        return;
    }
    float column[ROWS][5];
#pragma unroll
    for (int row = 0; row < ROWS; ++row) {
#pragma unroll
        for (int k = 0; k < 4; ++k) {
            column[row][k + 1] = KEEP_COLUMN ? in[(front + k) * PLANE + (top + row + 2) * PITCH + x + 2] : 0;
        }
    }
    const int end = min(front + depth, N);
    const int unroll = UNROLL;
#pragma unroll unroll
    for (int z = front; z < end; ++z) {
#pragma unroll
        for (int row = 0; row < ROWS; ++row) {
            const int at = (z + 2) * PLANE + (top + row + 2) * PITCH + x + 2;
#pragma unroll
            for (int k = 0; k < 5; ++k) {
                column[row][k] = KEEP_COLUMN && k < 4 ? column[row][k + 1] : in[at + (k - 2) * PLANE];
            }
            const float near =
                column[row][1] + column[row][3] + in[at - PITCH] + in[at + PITCH] + in[at - 1] + in[at + 1];
            const float far =
                column[row][0] + column[row][4] + in[at - 2 * PITCH] + in[at + 2 * PITCH] + in[at - 2] + in[at + 2];
            out[(z * N + top + row) * N + x] = column[row][2] + 0.5f * near + 0.25f * far;
        }
    }
}

extern "C" __global__ void reference(const float* in, float* out, int depth) {
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    const int at = (point / (N * N) + 2) * PLANE + (point / N % N + 2) * PITCH + point % N + 2;
    float sum = in[at];
    for (int r = 1; r <= 2; ++r) {
        sum += (in[at - r * PLANE] + in[at + r * PLANE] + in[at - r * PITCH] + in[at + r * PITCH] + in[at - r] +
                in[at + r]) *
               (0.5f / r);
    }
    out[point] = sum;
}

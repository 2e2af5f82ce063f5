// The image has a border of 3 on every side, so the filter never leaves it.
__constant__ float weights[49];

namespace image {

template <int Rows, bool Staged>
__global__ void convolve(int width, int height, const float* __restrict__ image, float* __restrict__ result) {
    extern __shared__ float tile[];
    const int left = blockIdx.x * blockDim.x;
    const int top = blockIdx.y * blockDim.y * Rows;
    const int pitch = Staged ? blockDim.x + 6 : width + 6;
    if (Staged) {
        for (int y = threadIdx.y; y < blockDim.y * Rows + 6 && top + y < height + 6; y += blockDim.y) {
            for (int x = threadIdx.x; x < pitch && left + x < width + 6; x += blockDim.x) {
                tile[y * pitch + x] = image[(top + y) * (width + 6) + left + x];
            }
        }
        __syncthreads();
    }
    const int x = left + threadIdx.x;
    const int y = top + threadIdx.y * Rows;
    if (x >= width) {
        return;
    }
    const float* window = Staged ? &tile[threadIdx.y * Rows * pitch + threadIdx.x] : &image[y * pitch + x];

    // Each pixel is loaded once, and added to every row of the result that it touches.
    float sums[Rows] = {};
#pragma unroll
    for (int line = 0; line < Rows + 6; ++line) {
#pragma unroll
        for (int column = 0; column < 7; ++column) {
            const float pixel = y + line < height + 6 ? window[line * pitch + column] : 0;
#pragma unroll
            for (int row = 0; row < Rows; ++row) {
                if (line >= row && line < row + 7) {
                    sums[row] += pixel * weights[(line - row) * 7 + column];
                }
            }
        }
    }
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
        if (y + row < height) {
            result[(y + row) * width + x] = sums[row];
        }
    }
}

} // namespace image

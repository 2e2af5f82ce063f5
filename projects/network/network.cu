// A batch of vectors goes through the layers of a small neural network. The program knows nothing of Tutti.
//   nvcc -arch=native network.cu -o network && ./network [LAYERS]
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef BLOCK
#define BLOCK 64
#endif
#ifndef ROWS_PER_THREAD
#define ROWS_PER_THREAD 1
#endif
#ifndef COLUMNS_PER_THREAD
#define COLUMNS_PER_THREAD 1
#endif

// out = in × weights
__global__ void dense(const float* in, const float* weights, float* out, int batch, int width) {
    const int row = blockIdx.y * ROWS_PER_THREAD;
    const int column = blockIdx.x * BLOCK * COLUMNS_PER_THREAD + threadIdx.x;
    float sums[ROWS_PER_THREAD][COLUMNS_PER_THREAD] = {};
    for (int k = 0; k < width; ++k) {
        for (int r = 0; r < ROWS_PER_THREAD; ++r) {
            for (int c = 0; c < COLUMNS_PER_THREAD; ++c) {
                sums[r][c] += in[(row + r) * width + k] * weights[k * width + column + c * BLOCK];
            }
        }
    }
    for (int r = 0; r < ROWS_PER_THREAD; ++r) {
        for (int c = 0; c < COLUMNS_PER_THREAD; ++c) {
            out[(row + r) * width + column + c * BLOCK] = sums[r][c];
        }
    }
}

__global__ void activate(float* values, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        values[i] = values[i] > 0 ? values[i] : 0.1f * values[i];
    }
}

// One warp scales each row, so that its mean square is 1.
__global__ void normalize(const float* in, float* out, int width) {
    float squares = 0;
    for (int k = threadIdx.x; k < width; k += 32) {
        squares += in[blockIdx.x * width + k] * in[blockIdx.x * width + k];
    }
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        squares += __shfl_xor_sync(0xffffffff, squares, lanes);
    }
    for (int k = threadIdx.x; k < width; k += 32) {
        out[blockIdx.x * width + k] = in[blockIdx.x * width + k] * rsqrtf(squares / width);
    }
}

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "network: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

static float* randomOnDevice(int count) {
    std::vector<float> values(count);
    for (float& value : values) {
        value = static_cast<float>(drand48() - 0.5);
    }
    float* onDevice = nullptr;
    check(cudaMalloc(&onDevice, count * sizeof(float)));
    check(cudaMemcpy(onDevice, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
    return onDevice;
}

int main(int argc, char** argv) {
    const int layers = argc > 1 ? std::atoi(argv[1]) : 500;
    const int batch = 4096;
    const int width = 1024;
    float* values = randomOnDevice(batch * width);
    float* weights = randomOnDevice(width * width);
    float* sums = randomOnDevice(batch * width);
    for (int layer = 0; layer < layers; ++layer) {
        const dim3 grid(width / (BLOCK * COLUMNS_PER_THREAD), batch / ROWS_PER_THREAD);
        dense<<<grid, BLOCK>>>(values, weights, sums, batch, width);
        activate<<<(batch * width + 255) / 256, 256>>>(sums, batch * width);
        normalize<<<batch, 32>>>(sums, values, width);
    }
    check(cudaGetLastError());

    std::vector<float> result(batch * width);
    check(cudaMemcpy(result.data(), values, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
    double total = 0;
    for (const float value : result) {
        total += value;
    }
    std::printf("After %d layers, the mean is %.4f.\n", layers, total / result.size());
}

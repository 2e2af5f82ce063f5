// A program whose kernels are hard to capture, each in its own way. It exits with 0 if all their outputs are right.
//   nvcc -arch=sm_90 awkward.cu -lcublas -lcuda -o awkward && ./awkward [crash]
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda/barrier>
#include <nvtx3/nvToolsExt.h>
#include <vector>

constexpr int length = 1 << 22;
constexpr int rows = 4;

struct View {
    const float* from;
    int count;
    float* to;
    float factor;
};

__constant__ float taps[4];

__global__ void inStruct(View view) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < view.count) {
        view.to[i] = view.from[i] * view.factor;
    }
}

__global__ void inTable(float* const* table, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float sum = 0;
        for (int row = 0; row < rows; ++row) {
            sum += table[row][i];
        }
        out[i] = sum;
    }
}

__global__ void withSymbol(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = in[i] * taps[i % 4];
    }
}

__global__ void inAnyOrder(const float* in, float* total, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        atomicAdd(&total[i % 1024], in[i] / 7);
    }
}

__global__ void inManaged(float* values, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        values[i] += 1;
    }
}

__global__ void inGraph(float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = 5;
    }
}

__global__ void throughMap(const __grid_constant__ CUtensorMap map, float* out) {
    __shared__ alignas(128) float tile[256];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> arrival;
    if (threadIdx.x == 0) {
        init(&arrival, 1);
        cuda::device::experimental::fence_proxy_async_shared_cta();
        cuda::device::experimental::cp_async_bulk_tensor_2d_global_to_shared(tile, &map, 0, blockIdx.x, arrival);
        arrival.wait(cuda::device::barrier_arrive_tx(arrival, 1, sizeof tile));
    }
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = tile[threadIdx.x] + 2;
}

static int wrongOutputs = 0;

static float inputAt(int i) {
    return static_cast<float>(i % 977);
}

template <typename Answer>
static void expect(const char* kernel, const float* out, int count, Answer answer) {
    std::vector<float> got(count);
    cudaMemcpy(got.data(), out, count * sizeof(float), cudaMemcpyDefault);
    for (int i = 0; i < count; ++i) {
        if (got[i] != answer(i)) {
            std::printf("%s gave %g at %d\n", kernel, got[i], i);
            ++wrongOutputs;
            return;
        }
    }
}

int main(int argc, char**) {
    nvtxRangePush("everything");
    std::vector<float> input(length);
    for (int i = 0; i < length; ++i) {
        input[i] = inputAt(i);
    }
    float* table[rows];
    for (float*& row : table) {
        cudaMalloc(&row, length * sizeof(float));
        cudaMemcpy(row, input.data(), length * sizeof(float), cudaMemcpyDefault);
    }
    const float* in = table[0];
    float* out = nullptr;
    cudaMalloc(&out, length * sizeof(float));

    for (int turn = 0; turn < 9; ++turn) { // All but the first find their output already right.
        inStruct<<<length / 32, 32>>>({in, length, out, 3});
    }
    expect("inStruct", out, length, [](int i) { return 3 * inputAt(i); });
    for (int turn = 0; turn < 9; ++turn) {
        inStruct<<<length / 64, 32>>>({in, length / 2, out, 2});
    }
    inStruct<<<1, 32>>>({in, 7, out, 2});
    expect("inStruct", out, length, [](int i) { return (i < length / 2 ? 2 : 3) * inputAt(i); });

    float** tableOnDevice = nullptr;
    cudaMalloc(&tableOnDevice, sizeof table);
    cudaMemcpy(tableOnDevice, table, sizeof table, cudaMemcpyDefault);
    inTable<<<length / 32, 32>>>(tableOnDevice, out, length);
    expect("inTable", out, length, [](int i) { return rows * inputAt(i); });

    for (const float first : {1.0f, 5.0f}) {
        const float values[] = {first, first + 1, first + 2, first + 3};
        cudaMemcpyToSymbol(taps, values, sizeof values);
        withSymbol<<<length / 32, 32>>>(in, out, length);
        expect("withSymbol", out, length, [&](int i) { return inputAt(i) * values[i % 4]; });
    }

    cudaMemset(out, 0, length * sizeof(float));
    inAnyOrder<<<length / 32, 32>>>(in, out, length);

    float* managed = nullptr;
    cudaMallocManaged(&managed, 4096 * sizeof(float));
    std::copy_n(input.begin(), 4096, managed);
    inManaged<<<4096 / 32, 32>>>(managed, 4096);
    expect("inManaged", managed, 4096, [](int i) { return inputAt(i) + 1; });

    nvtxRangePush("graph");
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    inGraph<<<length / 32, 32, 0, stream>>>(out, length);
    inStruct<<<length / 32, 32, 0, stream>>>({in, length, table[3], 1});
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph);
    cudaGraphLaunch(runnable, stream);
    cudaGraphLaunch(runnable, stream);
    expect("inGraph", out, length, [](int) { return 5; });
    nvtxRangePop();

    CUtensorMap map;
    const cuuint64_t extents[] = {256, length / 256};
    const cuuint64_t strides[] = {256 * sizeof(float)};
    const cuuint32_t box[] = {256, 1};
    const cuuint32_t steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, table[1], extents, strides, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                           CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    throughMap<<<length / 256, 256>>>(map, out);
    expect("throughMap", out, length, [](int i) { return inputAt(i) + 2; });

    cublasHandle_t blas;
    cublasCreate(&blas);
    const float one = 1;
    const float zero = 0;
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2048, 2048, 2048, &one, in, 2048, table[2], 2048, &zero, out, 2048);
    const cudaError_t status = cudaDeviceSynchronize();
    cudaFree(tableOnDevice);
    if (argc > 1) {
        raise(SIGSEGV);
    }
    nvtxRangePop();
    std::printf("%d wrong outputs, %s\n", wrongOutputs, cudaGetErrorString(status));
    return wrongOutputs > 0 || status != cudaSuccess;
}

// Transposes a matrix over and over on an NVIDIA GPU, while variants of the kernel are built and swapped in.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cuda.h>
#include <map>
#include <numeric>
#include <stdexcept>
#include <tutti/online.hpp>
#include <vector>

namespace {

constexpr int side = 4000; // No tile above 32 divides it, and a float holds the number of each of its elements.
constexpr std::size_t bytes = sizeof(float) * side * side;

void check(CUresult result) {
    const char* name = "an unknown error of CUDA";
    if (result != CUDA_SUCCESS) {
        cuGetErrorName(result, &name);
        throw std::runtime_error(name);
    }
}

void check(const tutti::online::Outcome& outcome) {
    if (!outcome) {
        throw std::runtime_error(outcome.message);
    }
}

class Gpu {
public:
    Gpu() {
        CUcontext context = nullptr;
        check(cuInit(0));
        check(cuDevicePrimaryCtxRetain(&context, 0));
        check(cuCtxSetCurrent(context));
        check(cuEventCreate(&start_, CU_EVENT_DEFAULT));
        check(cuEventCreate(&end_, CU_EVENT_DEFAULT));
        check(cuMemAlloc(&in_, bytes));
        check(cuMemAlloc(&out_, bytes));
        std::iota(host_.begin(), host_.end(), 0.0F);
        check(cuMemcpyHtoD(in_, host_.data(), bytes));
    }

    /// Milliseconds.
    float run(const void* image, const char* entry, int tile, int rows) {
        CUfunction& kernel = kernels_[image];
        const bool isNew = kernel == nullptr;
        if (isNew) {
            CUmodule module = nullptr;
            check(cuModuleLoadData(&module, image));
            check(cuModuleGetFunction(&kernel, module, entry));
        }
        int n = side;
        void* arguments[] = {&n, &in_, &out_};
        const int blocks = (side + tile - 1) / tile;
        check(cuMemsetD8(out_, 0xff, bytes));
        check(cuEventRecord(start_, nullptr));
        check(cuLaunchKernel(kernel, blocks, blocks, 1, tile, rows, 1, 0, nullptr, arguments, nullptr));
        check(cuEventRecord(end_, nullptr));
        check(cuEventSynchronize(end_));
        if (isNew) {
            verify();
        }
        float milliseconds = 0;
        check(cuEventElapsedTime(&milliseconds, start_, end_));
        return milliseconds;
    }

    std::size_t variants() const { return kernels_.size(); }

private:
    void verify() {
        check(cuMemcpyDtoH(host_.data(), out_, bytes));
        for (int place = 0; place < side * side; ++place) {
            if (host_[place] != static_cast<float>(place % side * side + place / side)) {
                throw std::runtime_error("a variant's result is wrong");
            }
        }
    }

    CUevent start_ = nullptr;
    CUevent end_ = nullptr;
    CUdeviceptr in_ = 0;
    CUdeviceptr out_ = 0;
    std::vector<float> host_ = std::vector<float>(side * side);
    std::map<const void*, CUfunction> kernels_;
};

} // namespace

int main() try {
    Gpu gpu;
    tutti::online::Tuner tuner("transpose");
    check(tuner.addValues("TILE", "[16, 32, 64, 128]"));
    check(tuner.addValues("ROWS", "[2, 4, 8, 16]"));
    check(tuner.addRange("PAD", 0, 1));
    check(tuner.require("TILE * ROWS <= 1024"));
    check(tuner.addKernel(SOURCES "/transpose.cu", "transpose"));
    check(tuner.option("default", "TILE=16 ROWS=16 PAD=0"));
    check(tuner.option("unit", "ms"));
    check(tuner.option("warmup", "1")); // The driver uploads a kernel at its first launch.
    check(tuner.option("samples", "5"));
    check(tuner.start());

    std::chrono::duration<double, std::milli> longestFetch{};
    float milliseconds = 0;
    int iterations = 0;
    for (int sinceConverged = 0; sinceConverged < 100; ++iterations) {
        const auto before = std::chrono::steady_clock::now();
        check(tuner.fetch());
        longestFetch = std::max<decltype(longestFetch)>(longestFetch, std::chrono::steady_clock::now() - before);
        int tile = 0;
        int rows = 0;
        const void* image = nullptr;
        const char* entry = nullptr;
        check(tuner.get("TILE", tile));
        check(tuner.get("ROWS", rows));
        check(tuner.getKernel("transpose", image, entry));
        milliseconds = gpu.run(image, entry, tile, rows);
        check(tuner.report(milliseconds));
        sinceConverged = tuner.converged() ? sinceConverged + 1 : 0;
        if (iterations == 1) {
            std::printf("At first %s: %.1f us\n", tuner.configuration().c_str(), milliseconds * 1e3);
        }
    }
    std::printf("After %d iterations %s: %.1f us\n", iterations, tuner.configuration().c_str(), milliseconds * 1e3);
    std::printf("The longest fetch took %.1f ms. Variants run: %zu.\nVerified.\n", longestFetch.count(), gpu.variants());
} catch (const std::exception& problem) {
    std::fprintf(stderr, "transpose: %s\n", problem.what());
    return 1;
}

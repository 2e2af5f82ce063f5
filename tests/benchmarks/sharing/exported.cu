// Runs a kernel on each stream of an exported plan, and prints the SMs that it ran on.
#include "plan.h"

#include <cstdio>

__global__ void mark(int* seen) {
    unsigned sm;
    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    seen[sm] = 1;
    for (const long long start = clock64(); clock64() - start < 20000;) {
    }
}

int main(int argc, char**) {
    tutti_plan plan;
    if (const CUresult status = tutti_plan_create(&plan, 0, argc > 1 ? TUTTI_PLAN_CLUSTERS : 0)) {
        return std::printf("error %d\n", status), 1;
    }
    int* seen = nullptr;
    cudaMalloc(&seen, 256 * sizeof(int));
    for (int stream = 0; stream < TUTTI_PLAN_STREAMS; stream++) {
        int copy[256] = {};
        cudaMemsetAsync(seen, 0, sizeof copy, plan.streams[stream]);
        mark<<<4096, 256, 0, plan.streams[stream]>>>(seen);
        cudaMemcpyAsync(copy, seen, sizeof copy, cudaMemcpyDeviceToHost, plan.streams[stream]);
        cudaStreamSynchronize(plan.streams[stream]);
        std::printf("%u", plan.sm_counts[stream]);
        for (int sm = 0; sm < 256; sm++) {
            if (copy[sm]) std::printf(" %d", sm);
        }
        std::printf("\n");
    }
    tutti_plan_destroy(&plan);
    return cudaDeviceSynchronize() != cudaSuccess;
}

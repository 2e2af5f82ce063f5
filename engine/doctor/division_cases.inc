#include <tutti/pipe.h>

#if defined(__OPENCL_VERSION__)
#define KERNEL __kernel
#define GLOBAL __global
#define EACH(i, n) for (int i = get_global_id(0); i < n; i += get_global_size(0))
#define UNIT() 0
#elif defined(__CUDACC__) || defined(__HIP__)
#define KERNEL extern "C" __global__
#define GLOBAL
#define EACH(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
static __device__ int UNIT() {
    int unit = 0;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
#endif
    return unit;
}
#else
#define KERNEL
#define GLOBAL
#define EACH(i, n) _Pragma("omp parallel for") for (int i = 0; i < n; i++)
int sched_getcpu(void);
#define UNIT() sched_getcpu()
#endif

typedef struct { int place, value; char tag; } Packet;

KERNEL void where(int n, GLOBAL int* units) { EACH(i, n) units[i] = UNIT(); }

KERNEL void produce(int n, pipe_out(Packet) out) {
    EACH(i, n) {
        const Packet packet = {i, i * 7, (char)(i % 100)};
        write_pipe(out, &packet);
    }
}

KERNEL void consume(int n, GLOBAL int* values, pipe_in(Packet) in) {
    EACH(i, n) {
        Packet packet;
        if (read_pipe(in, &packet) == 0) values[packet.place] += packet.value + packet.tag;
    }
}

KERNEL void relay(pipe_in(int) in, pipe_out(int) out) {
    int token;
    if (read_pipe(in, &token) == 0) write_pipe(out, &token);
}

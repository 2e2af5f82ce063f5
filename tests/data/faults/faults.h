// out = 2 * in + 1, and total += in, with the fault that FAULT names. Valid as C, OpenCL C, CUDA and HIP.
#define SOUND 0
#define SOUND_2 0
#define SOUND_3 0
#define SOUND_4 0
#define SOUND_5 0
#define NO_COMPILE 1
#define CRASH 2
#define HANG 3
#define WRONG 4
#define UNWRITTEN 5
#define NOT_A_NUMBER 6
#define OVERRUN 7
#define UNDERRUN 8
#define SPOILS_INPUT 9

#if defined(__OPENCL_VERSION__)
#define KERNEL __kernel
#define GLOBAL __global
#define EACH(i) const int i = get_global_id(0);
#elif defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define KERNEL __global__
#define GLOBAL
#define EACH(i) const int i = blockIdx.x * blockDim.x + threadIdx.x;
#else
#define KERNEL
#define GLOBAL
#define EACH(i) for (int i = 0; i < n; ++i)
#endif

KERNEL void plain(int n, GLOBAL float* in, GLOBAL float* out, GLOBAL float* total) {
    EACH(i) {
        out[i] = 2 * in[i] + 1;
        total[i] += in[i];
    }
}

KERNEL void faulty(int n, GLOBAL float* in, GLOBAL float* out, GLOBAL float* total) {
#if FAULT == NO_COMPILE
    this_is_not_declared = 1;
#endif
    EACH(i) {
        if (FAULT != UNWRITTEN || i != 7) {
            out[i] = 2 * in[i] + 1;
        }
        total[i] += in[i];
        if (i == 7) {
            switch (FAULT) {
            case CRASH:
                out[-((long)n << 34)] = 1;
                break;
            case HANG:
                while (((GLOBAL volatile float*)in)[0] < 1000) {
                }
                break;
            case WRONG:
                out[i] += 0.01f;
                break;
            case NOT_A_NUMBER:
                out[i] = (in[i] - in[i]) / (float)(n - 1024);
                break;
            case OVERRUN:
                out[n] = 1;
                break;
            case UNDERRUN:
                total[-2] += 1;
                break;
            case SPOILS_INPUT:
                in[i] = 5;
                break;
            default:
                break;
            }
        }
    }
}

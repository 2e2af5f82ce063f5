// The acceleration of each of n bodies by all the others, in the subset that CUDA and OpenCL C share.
//
// Each thread sums the pull on BODIES bodies. SPLIT threads share those bodies, each taking a part of the others, and
// add their sums at the end. A body is its place and its mass.

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL __kernel
#define GLOBAL __global
#define LOCAL __local
#define THREAD ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define QUICK_RSQRT native_rsqrt
#else
#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL __shared__
#define THREAD ((int)threadIdx.x)
#define GROUP ((int)blockIdx.x)
#define BARRIER() __syncthreads()
#define QUICK_RSQRT rsqrtf
#endif

#define SOFTENING 0.001f
#define LANES (BLOCK / SPLIT)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define EACH_SUM                                                                                                       \
    PRAGMA(unroll) for (int b = 0; b < BODIES; ++b) PRAGMA(unroll) for (int axis = 0; axis < 3; ++axis)

#define SUM_plain 0
#define SUM_tiled 1
#define SUM_kahan 2
#define JOIN(a, b) a##b
#define SUM_CALLED(name) JOIN(SUM_, name)
#define SUMS_AS(name) (SUM_CALLED(SUM) == SUM_##name)

KERNEL void accelerate(int n, GLOBAL const float4* bodies, GLOBAL float* pulls) {
    LOCAL float4 tile[BLOCK];
    LOCAL float parts[SPLIT > 1 ? 3 * BODIES * BLOCK : 1];
    const int first = GROUP * LANES * BODIES + THREAD % LANES;
    const int part = THREAD / LANES;

    float4 own[BODIES];
    float total[BODIES][3];
    float spare[BODIES][3]; // A tile's sum, or what Kahan's sum has lost.
    EACH_SUM {
        own[b] = bodies[min(first + b * LANES, n - 1)];
        total[b][axis] = spare[b][axis] = 0;
    }

    for (int start = 0; start < n; start += BLOCK) {
        float4 next = bodies[min(start + THREAD, n - 1)];
        next.w = start + THREAD < n ? next.w : 0;
        tile[THREAD] = next;
        BARRIER();
        UNROLL_BY(UNROLL) for (int j = 0; j < LANES; ++j) {
            const float4 other = tile[part * LANES + j];
            EACH_SUM {
                const float gap[3] = {other.x - own[b].x, other.y - own[b].y, other.z - own[b].z};
                const float square = SOFTENING + gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
                const float inverse = QUICK_ROOT ? QUICK_RSQRT(square) : 1 / sqrt(square);
                const float weight = other.w * inverse * inverse * inverse;
                if (SUMS_AS(kahan)) {
                    const float term = weight * gap[axis] - spare[b][axis];
                    const float sum = total[b][axis] + term;
                    spare[b][axis] = (sum - total[b][axis]) - term;
                    total[b][axis] = sum;
                } else if (SUMS_AS(tiled)) {
                    spare[b][axis] += weight * gap[axis];
                } else {
                    total[b][axis] += weight * gap[axis];
                }
            }
        }
        if (SUMS_AS(tiled)) {
            EACH_SUM {
                total[b][axis] += spare[b][axis];
                spare[b][axis] = 0;
            }
        }
        BARRIER();
    }

    if (SPLIT > 1) {
        EACH_SUM {
            parts[(3 * b + axis) * BLOCK + THREAD] = total[b][axis];
        }
        BARRIER();
    }
    EACH_SUM {
        if (part == 0 && first + b * LANES < n) {
            for (int other = 1; other < SPLIT; ++other) {
                total[b][axis] += parts[(3 * b + axis) * BLOCK + other * LANES + THREAD];
            }
            pulls[3 * (first + b * LANES) + axis] = total[b][axis] / n;
        }
    }
}

// In double precision, with 64 threads in a block.
KERNEL void reference(int n, GLOBAL const float4* bodies, GLOBAL float* pulls) {
    const int i = GROUP * 64 + THREAD;
    if (i >= n) {
        return;
    }
    double total[3] = {0, 0, 0};
    for (int j = 0; j < n; ++j) {
        const double gap[3] = {(double)bodies[j].x - bodies[i].x, (double)bodies[j].y - bodies[i].y,
                               (double)bodies[j].z - bodies[i].z};
        const double square = SOFTENING + gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
        for (int axis = 0; axis < 3; ++axis) {
            total[axis] += bodies[j].w * gap[axis] / (square * sqrt(square));
        }
    }
    for (int axis = 0; axis < 3; ++axis) {
        pulls[3 * i + axis] = (float)(total[axis] / n);
    }
}

// As much of CUDA's driver as an exported plan calls. The GPU has 132 SMs, and it prints which of them each stream gets.
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>

// A resource keeps the number of its first SM in its padding. A description and a context are first * 1000 + count.
static void set(CUdevResource* resource, unsigned first, unsigned count) {
    resource->sm.smCount = count;
    resource->_internal_padding[0] = first;
}

static int splits, contexts, streams, pushed;

__attribute__((destructor)) static void report(void) {
    printf("%d splits; %d contexts and %d streams left; %d pushed\n", splits, contexts, streams, pushed);
}

CUresult cuInit(unsigned flags) { return 0; }
CUresult cuGetErrorString(CUresult status, const char** text) { return *text = "refused", 0; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return (*device = ordinal) == 0 ? 0 : CUDA_ERROR_INVALID_DEVICE; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return *context = (CUcontext)1, 0; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return 0; }
CUresult cuCtxPushCurrent(CUcontext context) { return pushed++, 0; }
CUresult cuCtxPopCurrent(CUcontext* context) { return pushed--, 0; }
CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) { return *least = 0, *greatest = -1, 0; }
CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource* whole, CUdevResourceType type) {
    return set(whole, 0, 132), type != CU_DEV_RESOURCE_TYPE_SM;
}

CUresult cuDevSmResourceSplitByCount(CUdevResource* groups, unsigned* count, const CUdevResource* whole,
                                     CUdevResource* rest, unsigned flags, unsigned least) {
    const unsigned size = flags == CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING ? least : 8;
    *count = whole->sm.smCount / size;
    for (unsigned group = 0; group < *count; group++) set(&groups[group], group * size, size);
    set(rest, *count * size, whole->sm.smCount % size);
    return splits++, 0;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc* description, CUdevResource* groups, unsigned count) {
    uintptr_t first = groups->_internal_padding[0], all = 0;
    for (unsigned group = 0; group < count; all += groups[group++].sm.smCount) {
        if (groups[group]._internal_padding[0] != first + all) return CUDA_ERROR_INVALID_VALUE;
    }
    return *description = (CUdevResourceDesc)(first * 1000 + all), 0;
}

CUresult cuGreenCtxCreate(CUgreenCtx* context, CUdevResourceDesc description, CUdevice device, unsigned flags) {
    return contexts++, *context = (CUgreenCtx)description, flags != CU_GREEN_CTX_DEFAULT_STREAM;
}
CUresult cuGreenCtxDestroy(CUgreenCtx context) { return contexts--, 0; }
CUresult cuGreenCtxGetDevResource(CUgreenCtx context, CUdevResource* own, CUdevResourceType type) {
    return set(own, 0, (uintptr_t)context % 1000), 0;
}

CUresult cuGreenCtxStreamCreate(CUstream* stream, CUgreenCtx context, unsigned flags, int priority) {
    const int first = (uintptr_t)context / 1000;
    printf("%d-%d at %d\n", first, first + (int)((uintptr_t)context % 1000) - 1, priority);
    return *stream = (CUstream)(uintptr_t)++streams, flags != CU_STREAM_NON_BLOCKING;
}
CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
    return cuGreenCtxStreamCreate(stream, (CUgreenCtx)132, flags, priority);
}
CUresult cuStreamSynchronize(CUstream stream) { return 0; }
CUresult cuStreamDestroy(CUstream stream) { return streams--, 0; }

// Holds the probe's own declarations against NVIDIA's headers, where those are installed.
#pragma once

#include "capture/probe/cuda_declarations.h"

#include <cupti.h>

namespace tutti::probe::cupti {

#define SAME_PLACE(Ours, ours, Theirs, theirs) static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs))
#define SAME_NUMBER(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))

SAME_PLACE(KernelRecord, graph, CUpti_ActivityKernel9, graphId);
SAME_PLACE(CopyRecord, direction, CUpti_ActivityMemcpy5, copyKind);
SAME_PLACE(CopyRecord, bytes, CUpti_ActivityMemcpy5, bytes);
SAME_PLACE(CopyRecord, stream, CUpti_ActivityMemcpy5, streamId);
SAME_PLACE(CopyRecord, correlation, CUpti_ActivityMemcpy5, correlationId);
SAME_PLACE(CopyRecord, correlation, CUpti_ActivityMemset4, correlationId);
SAME_PLACE(PeerCopyRecord, correlation, CUpti_ActivityMemcpyPtoP4, correlationId);
SAME_PLACE(CallRecord, thread, CUpti_ActivityAPI, threadId);
SAME_PLACE(CallRecord, correlation, CUpti_ActivityAPI, correlationId);
SAME_PLACE(MarkerRecord, thread, CUpti_ActivityMarker2, objectId.pt.threadId);
SAME_PLACE(MarkerRecord, name, CUpti_ActivityMarker2, name);
SAME_PLACE(MemoryRecord, bytes, CUpti_ActivityMemory3, bytes);
SAME_PLACE(MemoryRecord, device, CUpti_ActivityMemory3, deviceId);
SAME_PLACE(Call, parameters, CUpti_CallbackData, functionParams);
SAME_PLACE(Call, correlation, CUpti_CallbackData, correlationId);
SAME_PLACE(Module, cubin, CUpti_ModuleResourceData, pCubin);
SAME_PLACE(ResourceEvent, module, CUpti_ResourceData, resourceDescriptor);
SAME_PLACE(PlainLaunch, extra, cuLaunchKernel_params, extra);
SAME_PLACE(PlainLaunch, parameters, cuLaunchCooperativeKernel_params, kernelParams);
SAME_PLACE(ConfiguredLaunch, extra, cuLaunchKernelEx_params, extra);
SAME_PLACE(MapEncoding, fill, cuTensorMapEncodeTiled_params, oobFill);

SAME_NUMBER(Copy, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME_NUMBER(Fill, CUPTI_ACTIVITY_KIND_MEMSET);
SAME_NUMBER(DriverCall, CUPTI_ACTIVITY_KIND_DRIVER);
SAME_NUMBER(RuntimeCall, CUPTI_ACTIVITY_KIND_RUNTIME);
SAME_NUMBER(Kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME_NUMBER(Marker, CUPTI_ACTIVITY_KIND_MARKER);
SAME_NUMBER(PeerCopy, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME_NUMBER(Memory, CUPTI_ACTIVITY_KIND_MEMORY2);
SAME_NUMBER(Driver, CUPTI_CB_DOMAIN_DRIVER_API);
SAME_NUMBER(Runtime, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME_NUMBER(Resource, CUPTI_CB_DOMAIN_RESOURCE);
SAME_NUMBER(moduleLoaded, CUPTI_CBID_RESOURCE_MODULE_LOADED);
SAME_NUMBER(moduleUnloading, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
SAME_NUMBER(forcedFlush, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME_NUMBER(systemThreadIds, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
SAME_NUMBER(severalSubscribersError, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME_NUMBER(MarkerRecord::starts, CUPTI_ACTIVITY_FLAG_MARKER_START);
SAME_NUMBER(MarkerRecord::ends, CUPTI_ACTIVITY_FLAG_MARKER_END);
SAME_NUMBER(MemoryRecord::allocates, CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION);
SAME_NUMBER(MemoryRecord::pinned, CUPTI_ACTIVITY_MEMORY_KIND_PINNED);
SAME_NUMBER(MemoryRecord::managed, CUPTI_ACTIVITY_MEMORY_KIND_MANAGED);
SAME_NUMBER(MemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME_NUMBER(IsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME_NUMBER(RangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME_NUMBER(RangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME_NUMBER(Pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE);
SAME_NUMBER(Registers, CU_FUNC_ATTRIBUTE_NUM_REGS);
SAME_NUMBER(RequiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
SAME_NUMBER(hostMemory, CU_MEMORYTYPE_HOST);

} // namespace tutti::probe::cupti

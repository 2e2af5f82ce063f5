#include "trace/kinds.h"

#include "core/lists.h"
#include "core/text.h"

#include <algorithm>

namespace tutti::trace {
namespace {

using Words = std::initializer_list<std::string_view>;

bool startsWithAny(std::string_view text, Words words) {
    return std::ranges::any_of(words, [text](std::string_view word) { return text.starts_with(word); });
}

bool holdsAny(std::string_view text, Words words) {
    return std::ranges::any_of(words, [text](std::string_view word) { return text.find(word) != text.npos; });
}

Kind kindOfCall(std::string_view name) {
    const bool blockingCopy =
        holdsAny(name, {"memcpy", "clenqueueread", "clenqueuewrite", "clenqueuemap"}) && !holdsAny(name, {"async"});
    return blockingCopy ||
                   holdsAny(name, {"synchronize", "clfinish", "clwaitfor", "signal_wait", "cudafree", "hipfree"})
               ? Kind::Sync
               : Kind::Call;
}

bool isDriverFunction(std::string_view name) {
    return name.starts_with("hsa_") || std::ranges::any_of(Words{"cuda", "cu", "hip", "cl"}, [name](auto prefix) {
               return name.starts_with(prefix) && name.size() > prefix.size() && name[prefix.size()] >= 'A' &&
                      name[prefix.size()] <= 'Z';
           });
}

/// A worker's states are the names of its tasks, but for these.
Kind kindInStarPu(std::string_view name, bool ofWorker) {
    if (isAnyOf(name, {"idle", "nothing"})) {
        return Kind::Idle;
    }
    if (isAnyOf(name, {"sleeping", "waiting task", "waiting all tasks"})) {
        return Kind::Wait;
    }
    if (isAnyOf(name, {"fetchinginput", "pushingoutput", "drivercopy", "drivercopyasync", "writingback"})) {
        return Kind::Copy;
    }
    if (name == "executing") {
        return Kind::Annotation; // The worker names the task.
    }
    const bool overhead = isAnyOf(name, {"initializing", "deinitializing", "callback", "overhead", "scheduling",
                                         "progressing", "unpartitioning", "hypervisor", "parallel", "building task",
                                         "submitting task", "throttling task submission"});
    return ofWorker && !overhead ? Kind::Kernel : Kind::Call;
}

Kind kindByName(std::string_view name) {
    if (isAnyOf(name, {"idle", "nothing"})) {
        return Kind::Idle;
    }
    if (isAnyOf(name, {"copy", "h2d", "d2h", "d2d", "transfer"}) ||
        startsWithAny(name, {"memcpy", "memset", "copy ", "copyhostto", "copydeviceto"})) {
        return Kind::Copy;
    }
    const bool waitsForRanks =
        startsWithAny(name, {"mpi_", "pmpi_", "action_"}) && !holdsAny(name, {"_i", "compute"}) &&
        holdsAny(name, {"wait", "recv", "barrier", "bcast", "reduce", "gather", "scatter", "alltoall"});
    return waitsForRanks || isAnyOf(name, {"wait", "waiting", "sleep", "sleeping", "blocked"}) ? Kind::Wait
                                                                                               : Kind::Work;
}

} // namespace

bool isProfilerMarker(std::string_view name) {
    const bool ofJax =
        name.starts_with("$profiler.py:") && (name.ends_with(" start_trace") || name.ends_with(" stop_trace"));
    return ofJax || startsWithAny(name, {"PyTorch Profiler", "Record Window End", "Iteration Start: PyTorch Profiler"});
}

Kind kindOf(std::string_view name, std::string_view category) {
    if (isProfilerMarker(name) || name.starts_with("ProfilerStep#")) { // Older versions list the step as an operator.
        return Kind::Annotation;
    }
    const std::string what = lowerCase(std::string(name));
    const std::string sort = lowerCase(std::string(category));
    if (isAnyOf(sort, {"kernel", "gpu_kernel", "kernel_dispatch"})) {
        return Kind::Kernel;
    }
    if (isAnyOf(sort, {"gpu_memcpy", "gpu_memset", "memcpy", "memset", "copy", "memory_copy"})) {
        return Kind::Copy;
    }
    if (isAnyOf(sort, {"user_annotation", "gpu_user_annotation", "annotation", "cuda_sync", "nvtx", "roctx",
                       "marker_api", "trace", "overhead"})) {
        return Kind::Annotation;
    }
    if (isAnyOf(sort, {"cuda_runtime", "cuda_driver", "hip_api", "hsa_api", "rccl_api", "rocdecode_api", "rocjpeg_api",
                       "runtime"}) ||
        isDriverFunction(name)) {
        return kindOfCall(what);
    }
    if (name.starts_with('$') && holdsAny(what, {"block_until_ready", "try_to_block"})) { // Python frames of JAX's.
        return Kind::Sync;
    }
    if (isAnyOf(sort, {"worker state", "thread state", "memory node state", "user thread state"})) {
        return kindInStarPu(what, sort == "worker state");
    }
    if (sort.starts_with("inctx")) {
        return Kind::Annotation; // StarPU repeats each state for its scheduling context.
    }
    return isAnyOf(sort, {"cpu_op", "python_function"}) ? Kind::Work : kindByName(what);
}

bool isCollectiveName(std::string_view name) {
    // Only the function's own name counts, since a kernel that computes may take a communicator as an argument.
    name.remove_prefix(name.starts_with("void ") ? 5 : 0);
    const std::string whole = replaced(std::string(name), "(anonymous namespace)", "");
    const std::string own = lowerCase(whole.substr(0, whole.find_first_of("<(")));
    const bool ofLibrary = startsWithAny(own, {"nccl", "rccl", "msccl", "nvshmem", "rocshmem", "oneccl"}) ||
                           holdsAny(own, {"ncclkernel", "nccldevkernel", "mscclkernel", "mscclpp"});
    // Those of vLLM, SGLang, TensorRT-LLM, PyTorch's symmetric memory, Transformer Engine and DeepEP.
    const bool ofFramework = holdsAny(own, {"cross_device_reduce", "one_shot_all_reduce", "two_shot_all_reduce",
                                            "multimem_all_", "oneshotallreduce", "twoshotallreduce",
                                            "allreduce_fusion_kernel", "quickreduce::", "userbuffers_"}) ||
                             (own.starts_with("deep_ep::") && holdsAny(own, {"dispatch", "combine", "notify"}) &&
                              !holdsAny(own, {"layout"}));
    const bool ofXla =
        startsWithAny(own, {"all-reduce", "all-gather", "all-to-all", "reduce-scatter", "collective-permute"});
    return ofLibrary || ofFramework || ofXla;
}

std::string_view nameOf(Kind kind) {
    constexpr std::string_view names[] = {"work", "kernel", "copy", "call", "sync", "wait", "idle", "annotation"};
    return names[static_cast<int>(kind)];
}

} // namespace tutti::trace

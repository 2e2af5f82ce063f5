#include "hardware/limits.h"

namespace tutti {

std::span<const NamedLimit> namedLimits() {
    static constexpr NamedLimit limits[] = {
        {"compute_units", &DeviceLimits::computeUnits},
        {"warp_size", &DeviceLimits::warpSize},
        {"vector_bytes", &DeviceLimits::vectorBytes},
        {"max_threads_per_block", &DeviceLimits::maxThreadsPerBlock},
        {"max_threads_dim_x", &DeviceLimits::maxThreadsDimX},
        {"max_threads_dim_y", &DeviceLimits::maxThreadsDimY},
        {"max_threads_dim_z", &DeviceLimits::maxThreadsDimZ},
        {"max_shared_mem_per_block", &DeviceLimits::maxSharedBytesPerBlock},
        {"max_dynamic_shared_mem_per_block", &DeviceLimits::maxDynamicSharedBytesPerBlock},
        {"max_regs_per_block", &DeviceLimits::maxRegistersPerBlock},
        {"max_registers_per_thread", &DeviceLimits::maxRegistersPerThread},
        {"max_threads_per_multi_processor", &DeviceLimits::maxThreadsPerUnit},
        {"max_blocks_per_multi_processor", &DeviceLimits::maxBlocksPerUnit},
        {"max_shared_mem_per_multi_processor", &DeviceLimits::maxSharedBytesPerUnit},
        {"max_regs_per_multi_processor", &DeviceLimits::maxRegistersPerUnit},
    };
    return limits;
}

} // namespace tutti

// The baseline: the usual call, with the tuning that CUB ships for this GPU.
#include <cub/device/device_scan.cuh>

cudaError_t defaultScan(unsigned n, const unsigned* numbers, unsigned* sums, void* storage, size_t storageBytes) {
    return cub::DeviceScan::InclusiveSum(storage, storageBytes, numbers, sums, n);
}

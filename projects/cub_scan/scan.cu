// Running sums by CUB's device-wide scan. tunedScan is a launcher: host code that starts kernels of its own.
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

// CUB takes its tuning from a chain of policies, one for each generation of GPUs. This chain has one link for them all.
template <class Tuning>
struct SinglePolicy {
    struct MaxPolicy : cub::ChainedPolicy<0, MaxPolicy, MaxPolicy> {
        using ScanPolicyT = Tuning;
    };
};

// By default, CUB would scale these two to the size of an item.
template <int Threads, int Items>
struct Tile {
    static constexpr int BLOCK_THREADS = Threads;
    static constexpr int ITEMS_PER_THREAD = Items;
};

// cub::DeviceScan passes its work to DispatchScan, which also accepts a policy.
template <int Threads, int Items, cub::BlockLoadAlgorithm Load, cub::BlockStoreAlgorithm Store,
          cub::BlockScanAlgorithm Scan, int WaitNs>
cudaError_t tunedScan(unsigned n, const unsigned* numbers, unsigned* sums, void* storage, size_t storageBytes) {
    using Add = cuda::std::plus<>;
    // CUB's own tunings set these delays too, but it may change the type that holds them in any release.
    using Delays = cub::detail::fixed_delay_constructor_t<WaitNs / 2, WaitNs>;
    using Policy = SinglePolicy<cub::AgentScanPolicy<Threads, Items, unsigned, Load, cub::LOAD_DEFAULT, Store, Scan,
                                                     Tile<Threads, Items>, Delays>>;
#if CUB_MAJOR_VERSION >= 3
    using Dispatch = cub::DispatchScan<const unsigned*, unsigned*, Add, cub::NullType, unsigned, unsigned,
                                       cub::ForceInclusive::No, Policy>;
#else
    using Dispatch = cub::DispatchScan<const unsigned*, unsigned*, Add, cub::NullType, unsigned, unsigned, Policy>;
#endif
    // With no initial value, the scan is inclusive.
    return Dispatch::Dispatch(storage, storageBytes, numbers, sums, Add(), cub::NullType(), n, cudaStream_t());
}

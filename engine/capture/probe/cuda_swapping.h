// Puts a winner in the place of a CUDA program's kernel.
#pragma once

#include "capture/probe/cuda_call.h"

namespace tutti::probe {

class CudaSwap {
public:
    /// Redirects the call, unless it throws. The winner's variables get the values that the program's have.
    CudaSwap(const Swap& swap, const cupti::Call& call, CudaCall& target, const LoadedKernel& kernel,
             const ProgramLaunch& launch);

    /// After the launch. The program's variables get what the winner leaves in its own.
    void finish() const;
    std::uint32_t registers() const { return registers_; }

private:
    struct Pair {
        LoadedVariable programs;
        Address winners = 0;
    };

    Handle stream_;
    std::vector<Pair> variables_;
    std::uint32_t registers_ = 0;
};

} // namespace tutti::probe

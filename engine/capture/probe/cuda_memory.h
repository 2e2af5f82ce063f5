// A CUDA program's memory, as the probe sees it.
#pragma once

#include "capture/probe/cuda_api.h"
#include "capture/probe/saving.h"

namespace tutti::probe {

/// Nothing unless the word is an address that the driver knows. Of memory that the program maps in pieces, it is one
/// piece.
std::optional<Allocation> cudaAllocationAt(Address word);

/// For a launch on `stream`. With `waitsForAll` it settles the whole context, which would spoil a graph's capture.
/// `blocks` divide allocations further.
std::unique_ptr<ProgramMemory> openCudaMemory(Handle stream, bool waitsForAll, std::vector<Allocation> blocks);

} // namespace tutti::probe

// The work of one launch: as the project gives it, else as counters tell it, else by the sizes of the buffers.
#pragma once

#include "kernel/plan/task.h"
#include "store/result_writer.h"
#include "tune/explain/counters.h"

namespace tutti {

/// The kernel's files as they are now. The nearest to the project keep their texts, up to a limit.
std::vector<StoredSource> sourcesToStore(const TuningTask& task);

/// What was counted under `before` stays, where the project says nothing.
Roofline rooflineOf(const TuningTask& task, std::span<const StoredSource> sources, const Ceilings& ceilings,
                    const std::optional<Roofline>& before);

void addCountedWork(Roofline& roofline, const NamedValues& configuration, const Counts& counts);

} // namespace tutti

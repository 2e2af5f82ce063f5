// Works out how a winner's parameters are made from those of the launch whose place it takes.
#pragma once

#include "capture/capture_record.h"
#include "kernel/plan/argument_plan.h"

namespace tutti::capture {

/// Arguments go by their names in the project. Throws if the program's launch cannot supply one.
probe::Swap swapFor(const KernelSpec& winner, const Binary& binary, std::span<const ArgumentPlan> plans,
                    const CaptureRecord& record, const CapturedShape& shape);

} // namespace tutti::capture

// Reads what the Python hooks wrote down of a Triton kernel, beside its saved launch.
#pragma once

#include "capture/probe/program_launch.h"
#include "tune/init/known_launch.h"

namespace tutti::capture {

/// Nothing if it is no Triton kernel, or one that no project can hold. A note then says why.
std::optional<LaunchReading> readTritonLaunch(const probe::ProgramLaunch& launch, const Path& saved,
                                              std::vector<std::string>& notes);

} // namespace tutti::capture

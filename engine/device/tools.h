// What the back ends take from compilers' reports and from command-line tools.
#pragma once

#include "core/process.h"
#include "hardware/occupancy.h"

namespace tutti {

/// Removes what `ptxas -v` wrote from a log, and returns what it says of each of the kernels.
std::vector<KernelResources> takePtxasReport(std::string& log, const std::vector<std::string>& entries);

/// The kernels that such a log reports.
std::vector<std::string> kernelsInPtxasReport(const std::string& log);

/// The machine code of the last ELF file within `bytes`, by LLVM's objdump or GNU's, with any source lines.
std::string disassemble(const std::string& bytes);

/// All that a command writes to standard output. Throws with its errors if it fails.
std::string outputOf(const Command& command);

} // namespace tutti

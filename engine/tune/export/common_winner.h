// The configuration that serves all of a kernel's sizes best.
#pragma once

#include "tune/export/exported_size.h"

namespace tutti {

/// Sets the winners' `common`, if any configuration has run correctly on every size. The sizes must be indexed.
void chooseCommonWinner(const ResultReader& reader, const std::vector<ExportedSize>& sizes, DeviceWinners& winners);

} // namespace tutti

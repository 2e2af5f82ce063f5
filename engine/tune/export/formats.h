// Winners as a C and C++ header, as JSON, and as compiler flags.
#pragma once

#include "tune/export/winners.h"

namespace tutti {

enum class ExportFormat { Header, Json, Flags };

/// "header", "json" or "flags", in any letter case.
ExportFormat exportFormatNamed(const std::string& name);
/// By the file's ending; flags unless that tells another.
ExportFormat exportFormatOf(const Path& file);

/// Whether exporting to it would replace a header or other source code that Tutti did not write.
bool wouldReplaceOthersCode(const Path& file, ExportFormat format);

std::string formatWinners(const std::vector<DeviceWinners>& winners, ExportFormat format);
Json winnersJson(const std::vector<DeviceWinners>& winners);
std::string winnersHeader(const std::vector<DeviceWinners>& winners);

} // namespace tutti

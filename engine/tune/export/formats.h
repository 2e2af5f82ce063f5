// Winners as a C and C++ header, as JSON, as compiler flags, and as Triton's configurations.
#pragma once

#include "tune/export/winners.h"

namespace tutti {

enum class ExportFormat { Header, Json, Flags, Triton };

/// "header", "json", "flags" or "triton", in any letter case.
ExportFormat exportFormatNamed(const std::string& name);
/// By the file's ending; flags unless that tells another.
ExportFormat exportFormatOf(const Path& file);

/// Asks only for what the format has room for: a rule for other sizes, and times for `tutti regress`.
inline void fitToFormat(WinnerRequest& request, ExportFormat format) {
    request.withRule = format == ExportFormat::Header || format == ExportFormat::Json;
    request.forRegress = format == ExportFormat::Json;
}

/// For winners that are shown, and not saved: Triton's configurations if all are Triton kernels, and else a header.
ExportFormat usualExportFormat(const std::vector<DeviceWinners>& winners);

/// Whether exporting to it would replace a header or other source code that Tutti did not write.
bool wouldReplaceOthersCode(const Path& file, ExportFormat format);

std::string formatWinners(const std::vector<DeviceWinners>& winners, ExportFormat format);
Json winnersJson(const std::vector<DeviceWinners>& winners);
std::string winnersHeader(const std::vector<DeviceWinners>& winners);
/// Python source. It leaves out kernels in other languages, and refuses if that is all of them.
std::string winnersAsTritonConfigs(const std::vector<DeviceWinners>& winners);

} // namespace tutti

// The report on a database of tuning results.
#pragma once

#include "core/files.h"
#include "report/html.h"

namespace tutti {

Html tuningReport(const Path& database);

} // namespace tutti

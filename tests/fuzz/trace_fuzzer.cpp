// Any bytes give an error that names the file, or a trace that can be analysed and that survives every conversion.
#include "trace/analysis/analysis_json.h"
#include "trace/formats/formats.h"

#include <algorithm>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    using namespace tutti::trace;
    const MemoryFile file({data, size});
    std::optional<Trace> read;
    try {
        read = readTrace(file.path());
    } catch (const Error& error) {
        if (error.where().file != file.path()) {
            std::abort();
        }
        return 0;
    }
    toJson(*read, analyse(*read));
    static const TemporaryFolder folder;
    for (const char* name : {"out.json", "out.paje", "out.pftrace"}) {
        saveTrace(*read, folder.path() / name);
        const Trace again = readTrace(folder.path() / name);
        const auto tookZeroForNoTime = [](const Warning& warning) {
            return warning.text.find("is 0, far before all the others") != std::string::npos;
        };
        if (std::ranges::any_of(again.warnings, tookZeroForNoTime)) { // Chrome's reader does so on purpose.
            continue;
        }
        if (again.sliceCount() != read->sliceCount() || again.badEvents > 0 ||
            again.links.size() != read->links.size()) {
            std::abort();
        }
    }
    return 0;
}

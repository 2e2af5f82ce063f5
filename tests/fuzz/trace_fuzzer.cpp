// Any bytes give an error that names the file, or a trace that can be analysed, merged and converted.
#include "trace/analysis/analysis_json.h"
#include "trace/building/merge.h"
#include "trace/crop.h"
#include "trace/formats/formats.h"

#include <algorithm>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    using namespace tutti::trace;
    static const TemporaryFolder folder;
    const Path file = folder.path() / "in"; // A database must lie in a folder.
    saveFile(file, {data, size}, AtomicFile::Sync::No);
    std::optional<Trace> read;
    try {
        read = readTrace(file);
    } catch (const Error& error) {
        if (error.where().file != file) {
            std::abort();
        }
        return 0;
    }
    toJson(*read, analyse(*read));
    const Range span = read->span;
    toJson(*read, analyse(*read, {span.start + span.length() / 3, span.end - span.length() / 4}));
    std::vector<Trace> ranks;
    ranks.push_back(readTrace(file));
    ranks.push_back(crop(*read, {span.start + span.length() / 4, span.end}));
    const Trace merged = mergeRanks(std::move(ranks), {{0}, {1}});
    sectionsOf(merged, analyse(merged));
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

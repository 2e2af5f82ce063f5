// Any bytes give results that can be explained and written, or an error that names the file.
#include "store/analysis/pareto.h"
#include "store/analysis/tables.h"
#include "store/analysis/view.h"
#include "store/formats/formats.h"

#include <cstdlib>
#include <fstream>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    static const TemporaryFolder folder;
    const Path file = folder.path() / "in";
    std::ofstream(file).write(data, static_cast<std::streamsize>(size));
    try {
        ImportedResults results = readResults(file, {.withSamples = true});
        exportT4(results.sets, folder.path() / "out");
        exportCsv(results.sets, folder.path() / "out");
        for (ResultSet& set : results.sets) {
            const ResultView view(std::make_shared<ResultSet>(std::move(set)), {});
            importanceOf(*view.ranking, view.selection);
            failureTable(*view.ranking, failuresOf(*view.ranking, view.selection));
            if (const std::vector<Objective> rivals = rivalObjectives(*view.ranking); !rivals.empty()) {
                paretoFront(*view.ranking, view.selection, rivals);
            }
            if (view.winner && !(view.ranking->values[*view.winner] > 0)) {
                std::abort();
            }
        }
    } catch (const Error& error) {
        if (error.where().file != file) {
            std::abort();
        }
    }
    return 0;
}

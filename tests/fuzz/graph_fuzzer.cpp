// Any text, read as a project or as an IRIS graph, gives tasks that can run in their order, or an Error.
#include "graph/graph_layout.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    try {
        const GraphPlan plan = GraphPlan::of(Project::parse({data, size}, "../projects/saxpy/fuzz.tutti"));
        const GraphLayout layout = GraphLayout::of(plan);
        for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
            for (const std::size_t before : plan.predecessorsOf(task, 1000)) {
                if (layout.cells[before].column >= layout.cells[task].column) {
                    std::abort();
                }
            }
        }
    } catch (const Error&) {
        return 0;
    }
    return 0;
}

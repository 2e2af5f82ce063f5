// The one list of pages.
#include "gui/graph/graph_page.h"
#include "gui/partition/partition_page.h"
#include "gui/results/results_page.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/tune_page.h"
#include "gui/welcome/welcome_page.h"

namespace tutti {

std::vector<Page*> makePages(Session& session) {
    return {
        new WelcomePage(session), new SpacePage(session), new TunePage(session),      new ResultsPage(session),
        new GraphPage(session),   new TracePage(session), new PartitionPage(session),
    };
}

} // namespace tutti

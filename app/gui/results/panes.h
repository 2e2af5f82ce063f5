// The Results page's views.
#pragma once

#include "gui/results/results_pane.h"

namespace tutti {

class ResultLibrary;

// What the parameters do.
ResultsPane* makeParallelPane();
ResultsPane* makeReasonsPane();
ResultsPane* makeEffectsPane();
ResultsPane* makeMapPane();

// How the results came out.
ResultsPane* makeDistributionPane();
ResultsPane* makeFailuresPane();
ResultsPane* makeParetoPane();
ResultsPane* makeDevicesPane(const ResultLibrary& library);

ResultsPane* makeRowsPane();

} // namespace tutti

// The Results page's views.
#pragma once

#include "gui/results/results_pane.h"

namespace tutti {

class ResultLibrary;
class Session;

// The winner, its limit and its past.
ResultsPane* makeWhyPane(Session& session);
ResultsPane* makeRooflinePane();
ResultsPane* makeHistoryPane(Session& session);

/// Whether the set is one of the open project's own experiments, so that its variants can be built.
bool belongsToProject(const ResultSet& set, const Session& session);

// What the parameters do.
ResultsPane* makeParallelPane();
ResultsPane* makeImportancePane();
ResultsPane* makeEffectsPane();
ResultsPane* makeMapPane();

// How the results came out.
ResultsPane* makeDistributionPane();
ResultsPane* makeFailuresPane();
ResultsPane* makeParetoPane();
ResultsPane* makeDevicesPane(const ResultLibrary& library);

ResultsPane* makeRowsPane();

} // namespace tutti

// What `tutti run` and `tutti compare` share.
#pragma once

#include "cli/command.h"
#include "graph/run_graph.h"

namespace tutti::cli {

class GraphCommand : public Subcommand {
protected:
    /// The project, the subcommand's `own`, and the rest.
    std::vector<Option> optionsAround(const std::vector<Option>& own);
    /// Runs the graph, and writes the trace and the report. It tells on standard error what went wrong.
    GraphComparison perform();

    /// One policy's part of a JSON answer.
    static Json jsonOf(const GraphComparison& comparison, const PolicyRuns& runs);

    RunRequest request_;
    std::optional<GraphPlan> plan_;

private:
    void completeRequest();

    std::string project_;
    std::vector<std::string> devices_;
    std::vector<std::string> plugins_;
    std::string history_;
    std::string trace_;
    std::string report_;
    std::string scenario_;
    bool events_ = false;
};

} // namespace tutti::cli

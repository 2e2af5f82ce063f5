#include "cli/trace_printing.h"

#include "cli/console.h"
#include "core/text.h"

#include <fmt/format.h>
#include <numeric>

namespace tutti::cli {

void printTraceTable(const std::string& heading, const Table& table, std::size_t rows) {
    printLine("\n" + heading);
    const std::size_t count = std::min(table.rows.size(), rows);
    // Names go last, since they can be long. Only an operator's shapes follow its name.
    std::vector<std::size_t> order(table.columns.size());
    std::iota(order.begin(), order.end() - 1, 1);
    if (table.columns.back().key == "shapes") {
        std::swap(order.back(), order[order.size() - 2]);
    }
    if (count > 0) {
        printLine(formatTable(trace::shortened(table, count).withColumns(order), 2));
    }
    if (count < table.rows.size()) {
        printLine(fmt::format("  and {} more", withThousands(table.rows.size() - count)));
    }
}

void printAnalysis(const trace::Trace& trace, const trace::Analysis& analysis, std::size_t rows) {
    if (analysis.findings.empty() && analysis.kernels().empty()) {
        return printLine("\nThere is no work to analyse.");
    }
    printLine("\nFindings");
    if (const std::string leftOut = describeStartUp(analysis); !leftOut.empty()) {
        printLine("  " + leftOut + " --include-start-up covers all.");
    }
    for (const trace::Finding& finding : analysis.findings) {
        printLine(fmt::format("  - {}\n    See {} at {}.", finding.sentence, trace.pathOf(finding.evidence.track),
                              formatDuration(std::max<Time>(finding.evidence.range.start - analysis.span.start, 0))));
    }
    for (const trace::Section& section : sectionsOf(trace, analysis)) {
        printTraceTable(section.sentence.empty() ? section.title : section.title + ". " + section.sentence,
                        section.table, rows);
    }
}

} // namespace tutti::cli

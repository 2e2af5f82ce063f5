#include "report/program_report.h"

#include "capture/capture_record.h"
#include "capture/confirmation.h"
#include "core/text.h"
#include "device/symbol_names.h"
#include "trace/analysis/analysis.h"

#include <fmt/format.h>

namespace tutti {
namespace {

void addCosts(Html& html, const capture::CaptureRecord& record) {
    using enum Table::Unit;
    Table table{{{"Time", Time}, {"Launches", Count}, "Kernel"}};
    for (const capture::KernelCost& cost : record.costs) {
        table.add(
            {Nanoseconds(cost.time), cost.launches, trace::shortName(FunctionName::of(cost.symbol).instance(), 120)});
    }
    html.heading(3, "Where its time went");
    html.paragraph(fmt::format("It ran for {}. These kernels cost most.", formatDuration(record.programTime)));
    html.table(table);
}

void addConfirmation(Html& html, const capture::Confirmation& confirmed) {
    html.paragraph(confirmed.headline());
    html.table(confirmed.table());
    for (const capture::Confirmation::Winner& winner : confirmed.winners) {
        html.paragraph(fmt::format("The winner{} was {}.", winner.size.empty() ? "" : " for " + winner.size,
                                   winner.configuration.empty() ? "the project's kernel" : winner.configuration));
    }
    std::ranges::for_each(confirmed.notes, [&](const std::string& note) { html.paragraph(note); });
    if (const std::vector<std::string> edits = confirmed.edits(); !edits.empty()) {
        html.heading(3, "To make it permanent");
        html.code(join(edits, "\n\n"));
    }
}

} // namespace

void addProgramStory(Html& html, const Path& project) {
    if (std::error_code absent;
        project.empty() || !exists(capture::CaptureRecord::fileIn(project.parent_path()), absent)) {
        return;
    }
    const auto record = capture::CaptureRecord::of(Project::load(project));
    html.heading(2, "In " + record.program.name());
    addCosts(html, record);
    html.heading(3, "What was captured");
    std::ranges::for_each(record.story(), [&](const std::string& sentence) { html.paragraph(sentence); });
    html.heading(3, "The gain in the program");
    if (const std::optional<capture::Confirmation> confirmed = capture::Confirmation::in(project.parent_path())) {
        addConfirmation(html, *confirmed);
    } else {
        html.paragraph("No winner has been confirmed there yet.");
    }
}

} // namespace tutti

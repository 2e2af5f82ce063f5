#include "gui/trace/table_contents.h"

#include "core/text.h"
#include "plots/qt_text.h"

namespace tutti {
namespace {

constexpr trace::Role launcherChoices[] = {trace::Role::Operator, trace::Role::Range, trace::Role::Frame};

} // namespace

TableContent contentOfSlices(const trace::Trace& trace, const QString& sentence, trace::EvidenceTable table) {
    TableContent content{sentence, std::move(table)};
    content.families.reserve(content.table.evidence.size());
    for (const std::optional<trace::Evidence>& evidence : content.table.evidence) {
        content.families.push_back(evidence && evidence->slice ? trace.labelOf(evidence->slice).family : trace::none);
    }
    return content;
}

TableContent kernelContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice) {
    const bool all = choice == 1;
    std::vector<trace::NameStatistics> names = all ? analysis.names : analysis.kernels();
    const QString sentence = names.empty()
                                 ? QObject::tr("There are no such slices here.")
                                 : QObject::tr("%1. Click one to see its longest run, or press I for all its runs.")
                                       .arg(toQt(counted(names.size(), "name")));
    TableContent content = contentOfSlices(trace, sentence, statisticsTable(trace, names, all));
    content.statistics = std::move(names);
    return content;
}

TableContent gpuTimeContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice) {
    if (choice == std::ssize(launcherChoices)) {
        return {toQt(describeSteps(analysis)), stepTable(analysis)};
    }
    const trace::Role role = launcherChoices[choice];
    const std::vector<trace::LauncherTime>& launchers = analysis.gpuTime.of(role);
    TableContent content{toQt(describeLaunchers(analysis, role)), launcherTable(trace, analysis, role)};
    content.families.resize(launchers.size());
    std::ranges::transform(launchers, content.families.begin(), &trace::LauncherTime::family);
    return content;
}

int firstGpuTimeChoice(const trace::Analysis& analysis) {
    for (int choice = 0; choice < std::ssize(launcherChoices); ++choice) {
        if (!analysis.gpuTime.of(launcherChoices[choice]).empty()) {
            return choice;
        }
    }
    return analysis.steps.empty() ? 0 : std::ssize(launcherChoices);
}

TableContent deviceContent(const trace::Trace& /*trace*/, const trace::Analysis& analysis, int /*choice*/) {
    return {
        analysis.use.devices.empty()
            ? QObject::tr("No track holds any work.")
            : QObject::tr("Busy time is the union of a device's kernels. Idle time is split by what it waited for."),
        deviceTable(analysis)};
}

TableContent copyContent(const trace::Trace& trace, const trace::Analysis& analysis, int /*choice*/) {
    return contentOfSlices(trace, toQt(describeOverlap(analysis)), copyTable(trace, analysis));
}

TableContent rankContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice) {
    if (choice == 0) {
        return {toQt(describeRanks(analysis)), rankTable(trace, analysis)};
    }
    return contentOfSlices(trace, toQt(describeCollectives(analysis)), collectiveTable(trace, analysis));
}

TableContent pathContent(const trace::Trace& trace, const trace::Analysis& analysis, int /*choice*/) {
    return contentOfSlices(trace, toQt(describePath(analysis.path)), pathTable(trace, analysis));
}

TableContent comparisonContent(const trace::Trace& trace, const trace::Analysis& before, const trace::Analysis& after) {
    const trace::Comparison comparison = compare(before, after);
    return contentOfSlices(trace, toQt(comparison.sentence()), comparisonTable(trace, comparison));
}

} // namespace tutti

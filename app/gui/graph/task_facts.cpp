#include "gui/graph/task_facts.h"

#include "core/lists.h"
#include "core/sizes.h"
#include "core/text.h"
#include "plots/qt_text.h"

#include <QApplication>
#include <QPalette>
#include <fmt/format.h>

namespace tutti {
namespace {

/// It may be broken anywhere, so that a long name cannot widen the pane.
QString factText(const std::string& text) {
    QString html;
    for (const QString& word : toQt(abridged(text, 1500)).split(' ')) {
        for (int start = 0; start < word.size(); start += 22) {
            html += (start > 0 ? "&#8203;" : "") + word.mid(start, 22).toHtmlEscaped();
        }
        html += ' ';
    }
    return html.trimmed();
}

class FactList {
public:
    explicit FactList(const std::string& title)
        : html_("<b>" + factText(title) + "</b><table cellspacing='0' cellpadding='1'>") {}

    void addHtml(const QString& name, const QString& html) {
        html_ += QString("<tr><td style='color: %1; padding-right: 8px; white-space: nowrap'>%2</td><td>%3</td></tr>")
                     .arg(QApplication::palette().placeholderText().color().name(), name.toHtmlEscaped(), html);
    }
    void add(const QString& name, const std::string& text) {
        if (!text.empty()) {
            addHtml(name, factText(text));
        }
    }
    void addTime(const QString& name, std::int64_t nanoseconds) { add(name, formatDuration(nanoseconds)); }
    void addTasks(const QString& name, const GraphPlan& plan, const std::vector<std::size_t>& tasks) {
        constexpr std::size_t most = 3;
        QStringList links;
        for (const std::size_t task : std::span(tasks).first(std::min(tasks.size(), most))) {
            links.append(QString("<a href='%1'>%2</a>").arg(QString::number(task), factText(plan.tasks[task].name)));
        }
        if (tasks.size() > most) {
            links.append(QObject::tr("and %1 more").arg(tasks.size() - most));
        }
        if (!links.isEmpty()) {
            addHtml(name, links.join("<br>"));
        }
    }
    QString html() const { return html_ + "</table>"; }

private:
    QString html_;
};

} // namespace

QString taskFacts(const DrawnGraph& graph, std::size_t task, const GraphComparison* runs) {
    const PlannedTask& planned = graph.plan.tasks[task];
    FactList facts(planned.name);
    if (runs != nullptr) {
        const runtime::Record& record = runs->policies[0].shown.tasks[task];
        facts.add(QObject::tr("State"),
                  nameOf(record.state) + (record.device ? " on " + runs->devices[*record.device].id : ""));
        facts.add(QObject::tr("Error"), record.error);
        facts.add(QObject::tr("Why there"), record.reason);
        facts.add(QObject::tr("Variant"), record.variant);
        for (const KernelChoice& choice : runs->choices) {
            if (choice.device == record.device && choice.variant == record.variant &&
                contains(planned.steps, std::optional(choice.use), &PlannedStep::use)) {
                facts.add(choice.tunedTime.count() > 0 ? QObject::tr("Winner") : QObject::tr("Default"),
                          choice.configuration);
            }
        }
        if (record.started > 0) {
            facts.addTime(QObject::tr("Ready at"), record.ready);
            facts.addTime(QObject::tr("Queued"), record.taken - record.ready);
            facts.add(QObject::tr("Inputs"),
                      formatDuration(record.started - record.taken) + ", " + formatBytes(record.bytesMoved) + " moved");
            facts.addTime(QObject::tr("Ran for"), record.ended - record.started);
        }
    }
    for (const PlannedStep& step : std::span(planned.steps).first(std::min<std::size_t>(planned.steps.size(), 5))) {
        facts.add(QObject::tr("Does"), graph.plan.describe(step));
    }
    facts.addTasks(QObject::tr("Waits for"), graph.plan, graph.plan.predecessorsOf(task));
    facts.addTasks(QObject::tr("Leads to"), graph.plan, graph.layout.successorsOf(graph.plan, task));
    return facts.html();
}

QString graphFacts(const DrawnGraph& graph, const GraphComparison* runs) {
    FactList facts(graph.plan.project.name);
    facts.add(QObject::tr("Tasks"), withThousands(graph.plan.tasks.size()));
    facts.add(QObject::tr("Dependencies"), withThousands(graph.layout.dependencies));
    std::uint64_t bytes = 0;
    std::ranges::for_each(graph.plan.buffers, [&](const PlannedBuffer& buffer) { bytes += buffer.spec.bytes(); });
    facts.add(QObject::tr("Buffers"), withThousands(graph.plan.buffers.size()) + ", of " + formatBytes(bytes));
    if (runs != nullptr) {
        const GraphRun& run = runs->policies[0].shown;
        if (run.finished()) {
            facts.addTime(QObject::tr("Makespan"), run.makespan.count());
            if (runs->baseline) {
                facts.add(QObject::tr("Baseline"), runs->baseline->describe(runs->policies[0]));
            }
            if (runs->plan) {
                facts.add(QObject::tr("Plan"), runs->plan->sentence(run));
            }
            facts.add(QObject::tr("Winners"),
                      runs->tunedKernels() > 0
                          ? fmt::format("{} of {} variants", runs->tunedKernels(), runs->choices.size())
                          : "");
            facts.addTime(QObject::tr("Critical path"), runs->criticalPath.count());
            facts.add(QObject::tr("Moved"), formatBytes(run.bytesMoved));
        }
        const std::vector<std::size_t> counts = run.tasksPerDevice(runs->devices.size());
        for (std::size_t device = 0; device < counts.size(); ++device) {
            facts.add(toQt(runs->devices[device].id), counted(counts[device], "task"));
        }
        facts.add(QObject::tr("Problem"), run.complaint);
    }
    return facts.html();
}

} // namespace tutti

#include "gui/trace/call_stacks.h"

#include "core/text.h"
#include "plots/qt_text.h"
#include "trace/analysis/analysis.h"

#include <QObject>

namespace tutti {

QString CallStacks::nameOf(const trace::CallTime& call) const {
    return call.family == trace::none ? QObject::tr("All") : toQt(outline->trace->families[call.family].name);
}

QString CallStacks::tipOf(const trace::CallTime& call) const {
    return literalHtml(QObject::tr("%1\nTotal: %2 (%3)\nSelf: %4 (%5)\nCount: %6")
                           .arg(nameInLines(nameOf(call)), toQt(formatDuration(call.total)),
                                toQt(trace::showShare(call.total, total())), toQt(formatDuration(call.self)),
                                toQt(trace::showShare(call.self, total())), toQt(withThousands(call.count))));
}

std::vector<char> CallStacks::matches(const QString& text) const {
    if (text.isEmpty()) {
        return {};
    }
    std::vector<char> found(outline->trace->families.size());
    for (const trace::CallTime& row : bottomUp) {
        found[row.family] = static_cast<char>(nameOf(row).contains(text, Qt::CaseInsensitive));
    }
    return found;
}

Time CallStacks::timeIn(const std::vector<char>& matches) const {
    Time time = 0;
    for (trace::CallId node = trace::CallTree::root + 1; node < tree.nodes().size();) {
        if (matches[tree[node].family] != 0) {
            trace::addTo(time, tree[node].total);
            node = tree[node].end;
        } else {
            ++node;
        }
    }
    return time;
}

} // namespace tutti

// A call tree, with what the flame graph and the two trees need to show it.
#pragma once

#include "plots/timeline/trace_outline.h"
#include "trace/analysis/call_tree.h"

#include <QString>

namespace tutti {

struct CallStacks {
    CallStacks(std::shared_ptr<const TraceOutline> of, trace::CallTree made)
        : outline(std::move(of)), tree(std::move(made)), bottomUp(tree.bottomUp()) {}

    Time total() const { return tree[trace::CallTree::root].total; }
    /// The root's is "All".
    QString nameOf(const trace::CallTime& call) const;
    /// Its whole name and its times, as HTML.
    QString tipOf(const trace::CallTime& call) const;
    /// By family: whether its name holds the text, in any letter case. It is empty if the text is.
    std::vector<char> matches(const QString& text) const;
    /// The time in calls that match, where one inside another counts once.
    Time timeIn(const std::vector<char>& matches) const;

    std::shared_ptr<const TraceOutline> outline;
    trace::CallTree tree;
    std::vector<trace::CallTree::Callers> bottomUp;
};

} // namespace tutti

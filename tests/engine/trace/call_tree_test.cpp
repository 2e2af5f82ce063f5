// Call trees against traces worked out by hand, and against listing every slice's stack.
#include "core/random.h"
#include "core/text.h"
#include "support/traces.h"
#include "trace/analysis/analysis.h"
#include "trace/analysis/call_tree.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

/// In microseconds. A name is one letter, so a stack is a word.
struct PlannedCall {
    std::string stack;
    Range range;
    int parent;
};

struct Sums {
    std::size_t count = 0;
    Time total = 0;
    Time self = 0;
};
using SumsByStack = std::map<std::string, Sums>;

std::string textOfSums(const SumsByStack& stacks) {
    std::vector<std::string> lines;
    lines.reserve(stacks.size());
    for (const auto& [stack, sums] : stacks) {
        lines.push_back(fmt::format("{} {} {} {}", stack, sums.count, sums.total, sums.self));
    }
    return join(lines, "; ");
}

/// With only three names, most stacks are recursive.
void planCalls(Random& random, int parent, Range room, std::vector<PlannedCall>& calls) {
    const std::string above = parent < 0 ? "" : calls[parent].stack;
    for (Time start = room.start + static_cast<Time>(random.below(3)); above.size() < 6 && start < room.end;) {
        const Range own{start, start + 1 + static_cast<Time>(random.below(room.end - start))};
        calls.push_back({above + "xyz"[random.below(3)], own, parent});
        planCalls(random, static_cast<int>(calls.size()) - 1, {own.start, own.end - 1}, calls);
        start = own.end + static_cast<Time>(random.below(4));
    }
}

/// Top-down, a call belongs to the row of its stack. Bottom-up, it belongs to each start of its stack read backwards.
SumsByStack naiveSums(const std::vector<PlannedCall>& calls, Range range, bool isBottomUp) {
    const auto lengthOf = [range](const PlannedCall& call) { return clipped(call.range, range).length(); };
    SumsByStack sums;
    for (int i = 0; i < std::ssize(calls); ++i) {
        const std::string& stack = calls[i].stack;
        Time self = lengthOf(calls[i]);
        for (const PlannedCall& other : calls) {
            self -= other.parent == i ? lengthOf(other) : 0;
        }
        for (std::size_t names = isBottomUp ? 1 : stack.size(); lengthOf(calls[i]) > 0 && names <= stack.size();
             ++names) {
            const std::string end = stack.substr(stack.size() - names);
            const bool isInsideItsRow = stack.find(end) < stack.size() - names;
            Sums& row = sums[isBottomUp ? std::string(end.rbegin(), end.rend()) : end];
            ++row.count;
            row.total += isInsideItsRow ? 0 : lengthOf(calls[i]);
            row.self += self;
        }
    }
    return sums;
}

Sums inMicroseconds(const CallTime& call) {
    return {call.count, call.total / 1000, call.self / 1000};
}

SumsByStack topDownSums(const Trace& trace, const CallTree& tree, const std::string& separator = "") {
    SumsByStack sums;
    std::vector<std::string> stacks(tree.nodes().size());
    for (CallId node = 0; node < stacks.size(); ++node) {
        for (const CallId child : tree.childrenOf(node)) {
            stacks[child] = stacks[node] + separator + trace.families[tree[child].family].name;
            sums[stacks[child]] = inMicroseconds(tree[child]);
        }
    }
    return sums;
}

void addBottomUpSums(const Trace& trace, const CallTree& tree, const std::vector<CallTree::Callers>& rows,
                     const std::string& above, SumsByStack& sums) {
    for (const CallTree::Callers& row : rows) {
        const std::string chain = above + trace.families[row.family].name;
        const std::vector<CallTree::Callers> callers = tree.callersOf(row);
        QCOMPARE(tree.hasCallers(row), !callers.empty());
        sums[chain] = inMicroseconds(row);
        addBottomUpSums(trace, tree, callers, chain, sums);
    }
}

} // namespace

class CallTreeTest : public QObject {
    Q_OBJECT

private slots:
    void randomTracesAgreeWithListingEveryStack() {
        for (int seed = 0; seed < 40; ++seed) {
            Random random(seed);
            std::vector<PlannedCall> calls;
            std::string lines;
            for (int thread = 0; thread < 3; ++thread) {
                const std::size_t first = calls.size();
                planCalls(random, -1, {10, 110}, calls);
                for (const PlannedCall& call : std::span(calls).subspan(first)) {
                    lines += fmt::format("p {} work {} {} {}\n", thread, call.stack.back(), call.range.start,
                                         call.range.end);
                }
            }
            const Trace trace = traceFrom(chromeText(lines));
            const auto start = static_cast<Time>(random.below(80));
            for (const Range range : {Range{0, 200}, Range{start, start + 1 + static_cast<Time>(random.below(60))}}) {
                const CallTree tree = CallTree::ofTracks(trace, {1000 * range.start, 1000 * range.end});
                QCOMPARE(textOfSums(topDownSums(trace, tree)), textOfSums(naiveSums(calls, range, false)));
                SumsByStack bottomUp;
                addBottomUpSums(trace, tree, tree.bottomUp(), "", bottomUp);
                QCOMPARE(textOfSums(bottomUp), textOfSums(naiveSums(calls, range, true)));
                for (CallId node = 0; node < tree.nodes().size(); ++node) {
                    QVERIFY(
                        std::ranges::is_sorted(tree.childrenOf(node), {}, [&](CallId id) { return -tree[id].total; }));
                }
            }
        }
    }

    void theDeepestRecursionCountsOnce() {
        constexpr int depth = 10'000;
        std::string text = "[";
        for (int level = 0; level < depth; ++level) {
            text += fmt::format(R"({{"ph": "X", "name": "f", "pid": 1, "tid": 1, "ts": {}, "dur": {}}},)", level,
                                2 * (depth - level));
        }
        const Trace trace = traceFrom(text);
        const CallTree tree = CallTree::ofTracks(trace, allTime);
        QCOMPARE(tree.nodes().back().depth, depth);
        const CallTree::Callers row = tree.bottomUp().at(0);
        QCOMPARE(textOfSums({{"f", inMicroseconds(row)}}), "f 10000 20000 20000");
        QCOMPARE(row.longestSlice, (SliceRef{0, 0}));
    }

    void gpuTimeGoesToTheStacksThatLaunchedIt() {
        const Trace trace = traceFrom(chromeText(R"(
            host main cpu_op       aten::linear 0  20
            host main cpu_op       aten::mm     1  9  {"Input\u0020Dims":[[2,4],[4,8]]}
            host main cuda_runtime launchA      2  3
            host main cpu_op       aten::mm     10 19 {"Input\u0020Dims":[[3,4],[4,8]]}
            host main cuda_runtime launchB      11 12
            gpu  7    kernel       A            30 40
            gpu  7    kernel       B            40 70
            gpu  7    kernel       unlaunched   70 75
            > launchA A
            > launchB B)"));
        const Analyser analyser(trace);
        const CallTree tree = CallTree::ofLaunches(analyser.launches(), analyser.measure({36'000, 80'000}).gpuTime);
        QCOMPARE(textOfSums(topDownSums(trace, tree, "/")),
                 "/aten::linear 2 34 0; /aten::linear/aten::mm 2 34 0; /aten::linear/aten::mm/A 1 4 4; "
                 "/aten::linear/aten::mm/B 1 30 30; /unlaunched 1 5 5");
        QCOMPARE(trace.labelOf(tree[CallTree::root].longestSlice).name, "B");
    }
};

QTEST_GUILESS_MAIN(CallTreeTest)
#include "call_tree_test.moc"

#include "runtime/graph_links.h"

#include <algorithm>
#include <unordered_map>

namespace tutti::tasks {
namespace {

/// Depth first, without recursion, since a chain may be a million long.
std::vector<std::size_t> runnableOrder(const std::vector<GraphNode>& nodes) {
    enum Mark : char { Unseen, OnPath, Placed };
    std::vector<Mark> marks(nodes.size());
    std::vector<std::size_t> order;
    std::vector<std::size_t> path;
    std::vector<std::size_t> followed(nodes.size());
    for (std::size_t root = 0; root < nodes.size(); ++root) {
        for (path.assign(marks[root] == Unseen ? 1 : 0, root); !path.empty();) {
            const std::size_t task = path.back();
            marks[task] = OnPath;
            if (followed[task] == nodes[task].after.size()) {
                marks[task] = Placed;
                order.push_back(task);
                path.pop_back();
            } else if (const std::size_t next = nodes[task].after[followed[task]++]; marks[next] == OnPath) {
                throw Cycle{{std::ranges::find(path, next), path.end()}};
            } else if (marks[next] == Unseen) {
                path.push_back(next);
            }
        }
    }
    return order;
}

} // namespace

GraphLinks linkGraph(const std::vector<GraphNode>& nodes) {
    GraphLinks links{runnableOrder(nodes), std::vector<std::vector<std::size_t>>(nodes.size())};
    std::unordered_map<std::uintptr_t, Hazards> buffers;
    for (const std::size_t task : links.order) {
        std::vector<std::size_t>& before = links.predecessors[task] = nodes[task].after;
        for (const auto& [buffer, touch] : nodes[task].touches) {
            buffers.try_emplace(buffer, SIZE_MAX)
                .first->second.note(
                    task + 1, touch, [&](std::uint64_t earlier, bool) { before.push_back(earlier - 1); },
                    [](std::uint64_t) { return false; });
        }
        std::ranges::sort(before);
        before.erase(std::unique(before.begin(), before.end()), before.end());
    }
    return links;
}

std::string describeCycle(const std::vector<std::string>& names) {
    constexpr std::size_t mostShown = 40;
    std::string text = "these tasks wait for each other in a cycle: ";
    for (std::size_t i = 0; i < std::min(names.size(), mostShown); ++i) {
        text += names[i] + " → ";
    }
    if (names.size() > mostShown) {
        text += "(" + std::to_string(names.size() - mostShown) + " more) → ";
    }
    return text + names.front();
}

} // namespace tutti::tasks

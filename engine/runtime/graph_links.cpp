#include "runtime/graph_links.h"

#include "core/lists.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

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
        if (marks[root] == Unseen) {
            path.push_back(root);
        }
        while (!path.empty()) {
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

class Linker final : public Hazards::Tasks {
public:
    explicit Linker(GraphLinks& links) : links_(links) {}

    void link(std::size_t task, const GraphNode& node) {
        before_ = node.after;
        for (const auto& [buffer, touch] : node.touches) {
            buffers_.try_emplace(buffer, SIZE_MAX).first->second.note(task + 1, touch, *this);
        }
        links_.predecessors[task] = distinct(before_);
        links_.nodeOrder.push_back(task);
    }

    void follow(Hazards::Wait wait) override { before_.push_back(wait.earlier - 1); }

    Hazards::Id join(std::span<const Hazards::Wait> waits) override {
        std::vector<std::size_t> joined = listOf(waits, [](Hazards::Wait wait) { return wait.earlier - 1; });
        links_.nodeOrder.push_back(links_.predecessors.size());
        links_.predecessors.push_back(distinct(joined));
        return links_.predecessors.size();
    }

private:
    static std::vector<std::size_t> distinct(std::vector<std::size_t>& nodes) {
        std::ranges::sort(nodes);
        return {nodes.begin(), std::unique(nodes.begin(), nodes.end())};
    }

    GraphLinks& links_;
    std::unordered_map<std::uintptr_t, Hazards> buffers_;
    std::vector<std::size_t> before_;
};

} // namespace

GraphLinks linkGraph(const std::vector<GraphNode>& nodes) {
    GraphLinks links{.order = runnableOrder(nodes), .predecessors = Adjacency(nodes.size())};
    Linker linker(links);
    for (const std::size_t task : links.order) {
        linker.link(task, nodes[task]);
    }
    return links;
}

std::vector<std::size_t> GraphLinks::tasksFrom(std::size_t node, const Adjacency& edges, std::size_t most) const {
    std::vector<std::size_t> found;
    std::unordered_set<std::size_t> joinsSeen;
    for (std::vector<std::size_t> open{node}; !open.empty() && found.size() < most;) {
        const std::size_t from = open.back();
        open.pop_back();
        for (auto next = edges[from].begin(); next != edges[from].end() && found.size() < most; ++next) {
            if (!isJoin(*next)) {
                found.push_back(*next);
            } else if (joinsSeen.insert(*next).second) {
                open.push_back(*next);
            }
        }
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::string Cycle::describe(const std::function<std::string(std::size_t task)>& nameOf) const {
    const std::vector<std::string> names = listOf(tasks, nameOf);
    return describeCycle(names);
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

#include "graph/graph_layout.h"

#include <cmath>

namespace tutti {
namespace {

using TaskLayer = std::vector<std::size_t>;

/// By the longest path to each. A task with no predecessor moves up to just before its first successor.
std::vector<TaskLayer> layersOf(const GraphPlan& plan, const GraphLayout& layout) {
    const tasks::GraphLinks& links = plan.links;
    std::vector<std::size_t> depths(links.nodeOrder.size()); // A join's is the least that its successors can have.
    for (const std::size_t node : links.nodeOrder) {
        for (const std::size_t before : links.predecessors[node]) {
            depths[node] = std::max(depths[node], depths[before] + (links.isJoin(before) ? 0 : 1));
        }
    }
    std::vector<std::size_t> firstSuccessors(depths.size(), SIZE_MAX); // Their depths.
    for (auto node = links.nodeOrder.rbegin(); node != links.nodeOrder.rend(); ++node) {
        for (const std::size_t later : layout.successors[*node]) {
            firstSuccessors[*node] =
                std::min(firstSuccessors[*node], (links.isJoin(later) ? firstSuccessors : depths)[later]);
        }
    }
    std::vector<TaskLayer> layers;
    for (std::size_t task = 0; task < links.taskCount(); ++task) {
        const bool moves = depths[task] == 0 && firstSuccessors[task] != SIZE_MAX;
        const std::size_t depth = moves ? firstSuccessors[task] - 1 : depths[task];
        layers.resize(std::max(layers.size(), depth + 1));
        layers[depth].push_back(task);
    }
    return layers;
}

/// The pairs of a task and one that it waits for. A task with very many may count one twice, if two joins hold it.
std::size_t dependenciesOf(const GraphPlan& plan) {
    constexpr std::size_t mostListed = 256;
    const tasks::GraphLinks& links = plan.links;
    std::vector<std::size_t> behind(links.nodeOrder.size());
    std::size_t count = 0;
    for (const std::size_t node : links.nodeOrder) {
        for (const std::size_t before : links.predecessors[node]) {
            behind[node] = std::min(behind[node] + (links.isJoin(before) ? behind[before] : 1), links.taskCount());
        }
        if (!links.isJoin(node)) {
            count += behind[node] <= mostListed ? plan.predecessorsOf(node).size() : behind[node];
        }
    }
    return count;
}

/// Sorts each layer by the mean height of its tasks' neighbours, forwards and backwards in turn.
void untangle(const GraphPlan& plan, const GraphLayout& layout, std::vector<TaskLayer>& layers) {
    constexpr std::size_t enough = 32;
    std::vector<double> heights(plan.tasks.size());
    const auto settle = [&](const TaskLayer& layer) {
        for (std::size_t place = 0; place < layer.size(); ++place) {
            heights[layer[place]] = (static_cast<double>(place) + 0.5) / static_cast<double>(layer.size());
        }
    };
    std::ranges::for_each(layers, settle);
    for (const bool forwards : {true, false, true}) {
        for (std::size_t step = 0; step < layers.size(); ++step) {
            TaskLayer& layer = layers[forwards ? step : layers.size() - 1 - step];
            for (const std::size_t task : layer) {
                const auto neighbours =
                    forwards ? plan.predecessorsOf(task, enough) : layout.successorsOf(plan, task, enough);
                double sum = 0;
                std::ranges::for_each(neighbours, [&](std::size_t other) { sum += heights[other]; });
                if (!neighbours.empty()) {
                    heights[task] = sum / static_cast<double>(neighbours.size());
                }
            }
            std::ranges::stable_sort(layer, {}, [&](std::size_t task) { return heights[task]; });
            settle(layer);
        }
    }
}

} // namespace

GraphLayout GraphLayout::of(const GraphPlan& plan) {
    GraphLayout layout{std::vector<Cell>(plan.tasks.size())};
    layout.successors.resize(plan.links.predecessors.size());
    for (std::size_t node = 0; node < layout.successors.size(); ++node) {
        for (const std::size_t before : plan.links.predecessors[node]) {
            layout.successors[before].push_back(node);
        }
    }
    layout.dependencies = dependenciesOf(plan);
    std::vector<TaskLayer> layers = layersOf(plan, layout);
    untangle(plan, layout, layers);

    const auto tallest = static_cast<std::size_t>(std::max(64.0, 2 * std::sqrt(plan.tasks.size())));
    for (const TaskLayer& layer : layers) {
        const std::size_t first = layout.columns.size();
        const std::size_t width = (layer.size() + tallest - 1) / tallest;
        layout.columns.resize(first + width);
        for (std::size_t place = 0; place < layer.size(); ++place) {
            layout.columns[first + place % width].push_back(layer[place]);
        }
        layout.rows = std::max(layout.rows, layout.columns[first].size());
    }
    for (std::size_t column = 0; column < layout.columns.size(); ++column) {
        double row = static_cast<double>(layout.rows - layout.columns[column].size()) / 2;
        for (const std::size_t task : layout.columns[column]) {
            layout.cells[task] = {column, row++};
        }
    }
    return layout;
}

} // namespace tutti

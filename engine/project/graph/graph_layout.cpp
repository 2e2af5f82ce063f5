#include "project/graph/graph_layout.h"

#include <cmath>

namespace tutti {
namespace {

using TaskLayer = std::vector<std::size_t>;

/// By the longest path to each. A task with no predecessor moves up to just before its first successor.
std::vector<TaskLayer> layersOf(const GraphPlan& plan, const GraphLayout& layout) {
    std::vector<std::size_t> depths(plan.tasks.size());
    for (const std::size_t task : plan.order) {
        for (const std::size_t before : plan.tasks[task].predecessors) {
            depths[task] = std::max(depths[task], depths[before] + 1);
        }
    }
    std::vector<TaskLayer> layers(depths.empty() ? 0 : std::ranges::max(depths) + 1);
    for (std::size_t task = 0; task < depths.size(); ++task) {
        if (const auto& later = layout.successors[task]; depths[task] == 0 && !later.empty()) {
            depths[task] = depths[std::ranges::min(later, {}, [&](std::size_t one) { return depths[one]; })] - 1;
        }
        layers[depths[task]].push_back(task);
    }
    return layers;
}

/// Sorts each layer by the mean height of its tasks' neighbours, forwards and backwards in turn.
void untangle(const GraphPlan& plan, const GraphLayout& layout, std::vector<TaskLayer>& layers) {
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
                const auto& neighbours = forwards ? plan.tasks[task].predecessors : layout.successors[task];
                double sum = 0;
                std::ranges::for_each(neighbours, [&](std::size_t other) { sum += heights[other]; });
                heights[task] = neighbours.empty() ? heights[task] : sum / static_cast<double>(neighbours.size());
            }
            std::ranges::stable_sort(layer, {}, [&](std::size_t task) { return heights[task]; });
            settle(layer);
        }
    }
}

} // namespace

GraphLayout GraphLayout::of(const GraphPlan& plan) {
    GraphLayout layout{std::vector<Cell>(plan.tasks.size())};
    layout.successors.resize(plan.tasks.size());
    for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
        for (const std::size_t before : plan.tasks[task].predecessors) {
            layout.successors[before].push_back(task);
            ++layout.dependencies;
        }
    }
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

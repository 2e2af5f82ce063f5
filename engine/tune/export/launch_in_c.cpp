#include "tune/export/launch_in_c.h"

#include "core/lists.h"
#include "space/c_translation.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// It follows LaunchFormulas::evaluate().
LaunchInC::Step stepInC(const LaunchFormulas& launch, CTranslation& inC, const DeviceInfo& device,
                        std::vector<std::string>& exclusions) {
    const auto count = [&](const std::vector<Formula>& formulas, std::size_t axis) {
        return axis < formulas.size() ? inC.expression(formulas[axis]) : "1.0";
    };
    const auto exclude = [&](const std::string& test) {
        if (test.find("tutti_sizes") != std::string::npos) {
            addOnce(exclusions, "(" + test + ")");
        }
    };
    const auto roundedUpShare = [](const std::string& amount, const std::string& divisor) {
        return divisor == "1.0" ? amount
                                : fmt::format("tutti_quotient(&tutti_ok, {0} + {1} - 1, {1})", amount, divisor);
    };
    LaunchInC::Step step{.sharedBytes = "0.0"};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string cluster = count(launch.cluster, axis);
        std::string& grid = step.grid.at(axis) = count(launch.extent, axis);
        step.block.at(axis) = count(launch.block, axis);
        exclude(grid + " < 1");
        exclude(step.block.at(axis) + " < 1");
        if (launch.extentInThreads && axis < launch.extent.size()) {
            grid = roundedUpShare(grid, step.block.at(axis));
            grid = cluster == "1.0" ? grid : fmt::format("{} * {}", roundedUpShare(grid, cluster), cluster);
        } else if (cluster != "1.0") {
            exclude(fmt::format("tutti_modulo(&tutti_ok, {}, {}) != 0", grid, cluster));
        }
        if (device.isNvidiaGpu()) {
            exclude(fmt::format("{} > {}", grid, axis == 0 ? INT32_MAX : UINT16_MAX));
        }
    }
    exclude(fmt::format("{} > {}", fmt::join(step.block, " * "), device.limits.maxThreadsPerBlock));
    for (const Formula& bytes : launch.sharedBytes) {
        step.sharedBytes += " + " + inC.expression(bytes);
    }
    exclude(fmt::format("{} > {}", step.sharedBytes, device.limits.maxDynamicSharedBytesPerBlock));
    return step;
}

} // namespace

LaunchInC launchInC(const TuningTask& task, const Configuration& configuration, const std::vector<std::string>& axes,
                    const DeviceInfo& device) {
    std::map<std::string, std::string> sizes;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        sizes[axes[axis]] = fmt::format("tutti_sizes[{}]", axis);
    }
    CTranslation inC(task.space, configuration, sizes);
    LaunchInC launch{.exclusions = inC.exclusions()};
    for (const StepPlan& step : task.kernel.steps) {
        const bool runs = !step.condition || toNumber(task.space.evaluate(*step.condition, configuration)) != 0;
        if (const std::string test = step.condition ? inC.expression(*step.condition) : "";
            test.find("tutti_sizes") != std::string::npos) {
            addOnce(launch.exclusions, fmt::format("({} {} 0)", test, runs ? "==" : "!="));
        }
        if (runs && !step.launch.extent.empty()) {
            launch.steps.push_back(stepInC(step.launch, inC, device, launch.exclusions));
        }
    }
    for (const NamedValue& length : recordOf(task.variant(configuration)).lengths) {
        const ArgumentPlan& plan = *findBy(
            task.arguments, [](const ArgumentPlan& one) { return one.spec.name; }, length.name);
        launch.lengths[length.name] =
            plan.length ? fmt::format("{} * {}", plan.lanes, inC.expression(*plan.length)) : toText(length.value);
    }
    return launch;
}

} // namespace tutti

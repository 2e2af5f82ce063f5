// tutti import
#include "cli/command.h"
#include "cli/console.h"
#include "core/text.h"
#include "graph/graph_plan.h"
#include "project/graph/iris_graph.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Import : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"graph", "IRIS_GRAPH", "One of IRIS's JSON graphs", &graph_, true},
                {"-o,--output", "FOLDER", "A new or empty folder for the project", &folder_, true},
                {"--kernel", "FILE",
                 "The kernels' source; may be repeated. Default: kernel.cl and the like, beside the graph", &sources_},
                {"--set", "INPUT=VALUE", "The value of a size or scalar among its inputs; may be repeated",
                 &options_.inputs},
                {"--type", "TYPE", "What the buffers hold. Default: int32", &type_}};
    }

    int run(bool json) override {
        const std::optional<ElementType> type = findElementType(lowerCase(type_));
        if (!type) {
            throw Error::badInput(fmt::format("'{}' is not a type, such as int32, uint8, float32 or float64", type_));
        }
        options_.type = *type;
        options_.sources.assign(sources_.begin(), sources_.end());
        const JsonDocument document(readFile(graph_, Project::maxFileBytes), graph_);
        const IrisImport imported = importIrisGraph(readIrisGraph(document.root()), graph_, options_);
        std::ranges::for_each(imported.warnings, printWarning);
        const GraphPlan plan = GraphPlan::of(Project::load(saveIrisImport(imported, folder_)));
        if (imported.sources.empty()) {
            printWarning({{plan.project.file},
                          R"(its kernels have no code yet; give them "implementations", or import it with --kernel)"});
        }
        printAnswer(json,
                    {{"project", plan.project.file.string()},
                     {"tasks", plan.tasks.size()},
                     {"size", toJson(plan.size)},
                     {"warnings", imported.warnings.size()}},
                    fmt::format("Wrote {}: {}{}", plan.project.file.string(), counted(plan.tasks.size(), "task"),
                                plan.size.empty() ? "" : ", with " + toText(plan.size)));
        return done;
    }

private:
    std::string graph_;
    std::string folder_;
    std::vector<std::string> sources_;
    IrisImportOptions options_;
    std::string type_ = "int32";
};

} // namespace

std::unique_ptr<Subcommand> makeImportCommand() {
    return std::make_unique<Import>();
}

} // namespace tutti::cli

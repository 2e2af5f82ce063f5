// tutti plugins
#include "cli/command.h"
#include "cli/console.h"
#include "core/text.h"
#include "graph/run_graph.h"
#include "partition/model/layout.h"
#include "runtime/policies/registry.h"
#include "search/strategies.h"

namespace tutti::cli {
namespace {

class Plugins : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"--add", "FILE", "Check a policy's library or source, and install it for every run; may be repeated",
                 &added_},
                {"--remove", "NAME", "Uninstall one; may be repeated", &removed_},
                {"--new", "FOLDER", "Copy the template of a policy there", &folder_}};
    }

    int run(bool json) override {
        if (!folder_.empty()) {
            printNote("Wrote " + copyPluginTemplate(folder_).string());
        }
        std::ranges::for_each(removed_, removePlugin);
        for (const std::string& file : added_) {
            printNote("Installed " + installPlugin(checkPlugin(file), file).plugin.name);
        }
        Json list = Json::array();
        for (const tasks::BuiltInPolicy& policy : tasks::builtInPolicies()) {
            list.push_back({{"name", policy.name},
                            {"kind", nameOf(policy.kind())},
                            {"description", policy.description},
                            {"parameters", Json::object()},
                            {"file", nullptr}});
        }
        for (const partition::BuiltInPolicy& policy : partition::builtInPolicies()) {
            list.push_back({{"name", policy.name},
                            {"kind", nameOf(PolicyKind::Partition)},
                            {"description", policy.description},
                            {"parameters", Json::object()},
                            {"file", nullptr}});
        }
        std::vector<Plugin> plugins;
        std::vector<Warning> warnings;
        std::ranges::transform(builtInStrategies(), std::back_inserter(plugins), &BuiltInStrategy::form);
        std::ranges::transform(installedPlugins(warnings), std::back_inserter(plugins), &InstalledPlugin::plugin);
        for (const Plugin& plugin : plugins) {
            list.push_back({{"name", plugin.name},
                            {"kind", nameOf(plugin.kind)},
                            {"description", plugin.description},
                            {"parameters", toJson(parametersIn(plugin.name, plugin))},
                            {"file", plugin.file.empty() ? Json() : Json(plugin.file.string())}});
        }
        std::ranges::for_each(warnings, printWarning);
        if (json) {
            printJson(list);
            return done;
        }
        Table table{{"Policy", "Kind", "Parameters", "Description"}};
        for (const Json& policy : list) {
            const auto text = [&](const char* key) { return policy[key].get<std::string>(); };
            table.add(
                {text("name"), text("kind"), toText(namedValuesFromJson(policy["parameters"])), text("description")});
        }
        printListing(table);
        return done;
    }

private:
    std::vector<std::string> added_;
    std::vector<std::string> removed_;
    std::string folder_;
};

} // namespace

std::unique_ptr<Subcommand> makePluginsCommand() {
    return std::make_unique<Plugins>();
}

} // namespace tutti::cli

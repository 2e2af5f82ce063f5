// tutti plugins
#include "cli/command.h"
#include "cli/console.h"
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
        std::vector<Plugin> plugins;
        for (const tasks::BuiltInPolicy& policy : tasks::builtInPolicies()) {
            plugins.push_back({.name = policy.name, .description = policy.description, .kind = policy.kind()});
        }
        for (const partition::BuiltInPolicy& policy : partition::builtInPolicies()) {
            plugins.push_back({.name = policy.name, .description = policy.description, .kind = PolicyKind::Partition});
        }
        std::vector<Warning> warnings;
        std::ranges::transform(builtInStrategies(), std::back_inserter(plugins), &BuiltInStrategy::form);
        std::ranges::transform(installedPlugins(warnings), std::back_inserter(plugins), &InstalledPlugin::plugin);
        std::ranges::for_each(warnings, printWarning);
        Json list = Json::array();
        Table table{{"Policy", "Kind", "Parameters", "Description"}};
        for (const Plugin& plugin : plugins) {
            const NamedValues parameters = parametersIn(plugin.name, plugin);
            list.push_back({{"name", plugin.name},
                            {"kind", nameOf(plugin.kind)},
                            {"description", plugin.description},
                            {"parameters", toJson(parameters)},
                            {"file", plugin.file.empty() ? Json() : Json(plugin.file.string())}});
            table.add({plugin.name, nameOf(plugin.kind), toText(parameters), plugin.description});
        }
        if (json) {
            printJson(list);
        } else {
            printListing(table);
        }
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

// Which policies a run names, and the plugins that hold them.
#include "core/lists.h"
#include "core/text.h"
#include "graph/graph_service.h"
#include "graph/run_graph.h"
#include "partition/model/layout.h"
#include "runtime/policies/registry.h"
#include "search/strategies.h"
#include "worker/worker.h"

#include <set>

namespace tutti {
namespace {

struct Mention {
    std::string text;
    PolicyKind kind;
    Location where;
};

/// The tasks' own, each once.
std::vector<Mention> mentionsIn(const GraphPlan& plan) {
    std::vector<Mention> mentions;
    std::set<std::pair<std::string_view, PolicyKind>> seen;
    for (const PlannedTask& task : plan.tasks) {
        for (const auto& [text, kind] :
             {std::pair(&task.policy, PolicyKind::Device), {&task.variants, PolicyKind::Variant}}) {
            if (!text->empty() && seen.emplace(*text, kind).second) {
                mentions.push_back({*text, kind, task.overriddenAt.value_or(task.where)});
            }
        }
    }
    return mentions;
}

std::optional<Plugin> offeredPlugin(const GraphPlan& plan, const Mention& mention, std::span<const Plugin> present) {
    if (tasks::isBuiltIn(mention.text, mention.kind) ||
        std::ranges::any_of(present, [&](const Plugin& one) { return holdsPolicy(one, mention.kind, mention.text); })) {
        return std::nullopt;
    }
    std::vector<Path> files = shippedPlugins();
    std::error_code ignored;
    std::ranges::copy_if(std::filesystem::directory_iterator(plan.project.folder(), ignored), std::back_inserter(files),
                         [](const auto& entry) { return entry.path().extension() == ".so"; });
    return findPolicyIn(files, mention.kind, mention.text);
}

} // namespace

RunPolicies resolvePolicies(const GraphPlan& plan, const RunRequest& request, const RunListener& listener) {
    RunPolicies resolved;
    std::vector<Warning> warnings;
    bool looked = false;
    for (const Path& file : request.plugins) {
        resolved.plugins.push_back(describePlugin(isPolicySource(file) ? buildPlugin(file) : file));
    }
    // The graph's own policy gives way if it lacks consent, so that a project still runs as it is.
    const auto checked = [&](const Mention& mention, const char* fallback = nullptr) -> std::string {
        if (!tasks::isBuiltIn(mention.text, mention.kind) && !std::exchange(looked, true)) {
            for (const InstalledPlugin& installed : installedPlugins(warnings)) {
                resolved.plugins.insert(resolved.plugins.begin(), installed.plugin);
                if (installed.outdated()) {
                    warnings.push_back(
                        {{installed.origin},
                         "it has changed since it was installed; `tutti plugins --add` installs it again"});
                }
            }
            std::ranges::for_each(warnings, listener.warning);
        }
        if (const auto offered = offeredPlugin(plan, mention, resolved.plugins)) {
            if (fallback == nullptr) {
                throw Error::badInput(consentFor(*offered), mention.where);
            }
            listener.warning(
                {mention.where, fmt::format("{}. This run uses '{}' instead", consentFor(*offered), fallback)});
            return fallback;
        }
        try {
            tasks::checkPolicyText(mention.text, mention.kind, resolved.plugins);
        } catch (const Error& error) {
            throw Error::badInput(error.cause(), mention.where);
        }
        return mention.text;
    };
    const auto graphs = [&](const std::optional<ProjectExpression>& own, PolicyKind kind, const char* usual) {
        return own ? checked({own->text, kind, own->where}, usual) : usual;
    };
    for (const std::string& policy : request.policies) {
        if (!contains(resolved.policies, policy)) {
            resolved.policies.push_back(checked({policy, PolicyKind::Device}));
        }
    }
    if (request.policies.empty()) {
        resolved.policies = {graphs(plan.policy, PolicyKind::Device, "heft")};
    }
    resolved.variants = request.variants.empty() ? graphs(plan.variants, PolicyKind::Variant, "first")
                                                 : checked({request.variants, PolicyKind::Variant});
    std::ranges::for_each(mentionsIn(plan), checked);
    return resolved;
}

std::vector<std::string> usualPolicies() {
    std::vector<std::string> names;
    for (const tasks::BuiltInPolicy& policy : tasks::builtInPolicies()) {
        if (policy.kind() == PolicyKind::Device) {
            names.emplace_back(policy.name);
        }
    }
    return names;
}

std::vector<Plugin> pluginsWantedBy(const GraphPlan& plan, std::span<const Plugin> installed) {
    std::vector<Mention> mentions = mentionsIn(plan);
    for (const auto& [own, kind] :
         {std::pair(&plan.policy, PolicyKind::Device), {&plan.variants, PolicyKind::Variant}}) {
        if (*own) {
            mentions.push_back({(*own)->text, kind});
        }
    }
    std::vector<Plugin> known(installed.begin(), installed.end());
    for (const Mention& mention : mentions) {
        if (auto offered = offeredPlugin(plan, mention, known)) {
            known.push_back(std::move(*offered));
        }
    }
    return {known.begin() + std::ssize(installed), known.end()};
}

Plugin checkPlugin(const Path& file, const std::stop_token& stop) {
    Plugin plugin = describePlugin(isPolicySource(file) ? buildPlugin(file, stop) : file);
    try {
        tasks::checkNewPolicyName(plugin.name);
        if ((plugin.kind == PolicyKind::Partition && partition::isBuiltIn(lowerCase(plugin.name))) ||
            (plugin.kind == PolicyKind::Strategy && findBuiltInStrategy(plugin.name) != nullptr)) {
            throw Error::badInput(fmt::format("the name '{}' belongs to one of Tutti's own policies", plugin.name));
        }
        Worker("/", stop, Worker::Purpose::Graphs).ask(TryPlugin{plugin}, std::chrono::seconds(10));
    } catch (const WorkerLost& lost) {
        throw Error::badInput(trimmed(fmt::format("a process that loaded this plugin {}\n{}", lost.cause, lost.output)),
                              {file});
    } catch (const Error& error) {
        throw Error::badInput(error.cause(), {file});
    }
    return plugin;
}

} // namespace tutti

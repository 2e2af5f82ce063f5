#include "partition/simulation/partition_plugins.h"

#include "core/lists.h"
#include "core/text.h"
#include "worker/worker.h"

#include <fmt/format.h>

namespace tutti {

namespace {

using partition::Claim;

struct LoadQuotaRule {
    Plugin plugin;
    std::string policy;

    TUTTI_FIELDS(plugin, policy)
};

struct AskQuotas {
    using Reply = std::vector<std::int64_t>;
    std::int64_t units = 0;
    std::vector<Claim> claims;

    TUTTI_FIELDS(units, claims)
};

class QuotaService {
public:
    explicit QuotaService(const LoadQuotaRule& request) : rule_(localRule(request.plugin, request.policy)) {}

    AskQuotas::Reply answer(const AskQuotas& request) const { return rule_(request.units, request.claims); }

private:
    partition::QuotaRule rule_;
};

class ClaimedPool final : public policy::Pool {
public:
    ClaimedPool(std::int64_t units, const std::vector<Claim>& claims) : units_(units), claims_(claims) {}

    std::int64_t units() const override { return units_; }
    std::size_t kernelCount() const override { return claims_.size(); }
    std::string_view name(std::size_t kernel) const override { return claims_.at(kernel).name; }
    std::int64_t workgroups(std::size_t kernel) const override { return claims_.at(kernel).workgroups; }
    std::int64_t workgroupSize(std::size_t kernel) const override { return claims_.at(kernel).workgroupSize; }
    std::int64_t workgroupsLeft(std::size_t kernel) const override { return claims_.at(kernel).unfinished; }
    std::int64_t workgroupsPerUnit(std::size_t kernel) const override { return claims_.at(kernel).perUnit; }
    double workgroupSeconds(std::size_t kernel) const override {
        return toSeconds(Nanoseconds(claims_.at(kernel).work));
    }
    double unitShare(std::size_t kernel) const override { return claims_.at(kernel).share; }
    std::int64_t unitsHeld(std::size_t kernel) const override { return claims_.at(kernel).units; }
    int priority(std::size_t kernel) const override { return claims_.at(kernel).rank; }
    std::optional<double> secondsToDeadline(std::size_t kernel) const override {
        const auto& time = claims_.at(kernel).toDeadline;
        return time ? std::optional(toSeconds(Nanoseconds(*time))) : std::nullopt;
    }

private:
    std::int64_t units_;
    const std::vector<Claim>& claims_;
};

} // namespace

const Plugin* pluginOf(const partition::Scenario& scenario, std::span<const Plugin> plugins) {
    if (partition::isBuiltIn(scenario.policy)) {
        return nullptr;
    }
    std::vector<std::string> known = listOf<std::string>(partition::builtInPolicies(), &partition::BuiltInPolicy::name);
    for (const Plugin& plugin : plugins) {
        known.push_back(plugin.name);
        if (!holdsPolicy(plugin, PolicyKind::Partition, scenario.policy)) {
            continue;
        }
        try {
            parametersIn(scenario.policy, plugin);
        } catch (const Error& error) {
            throw Error::badInput(error.cause(), scenario.policyAt);
        }
        return &plugin;
    }
    if (const auto offered = findPolicyIn(shippedPlugins(), PolicyKind::Partition, scenario.policy)) {
        throw Error::badInput(consentFor(*offered), scenario.policyAt);
    }
    throw Error::badInput(
        fmt::format("there is no partition policy '{}'{}", scenario.policy, suggestionOrList(scenario.policy, known)),
        scenario.policyAt);
}

partition::QuotaRule localRule(const Plugin& plugin, const std::string& policy) {
    return [made = loadPolicy(plugin, parametersIn(policy, plugin), {})](std::int64_t units, const auto& claims) {
        return static_cast<policy::PartitionPolicy&>(*made).divide(ClaimedPool(units, claims));
    };
}

partition::QuotaRule remoteRule(const Plugin& plugin, const std::string& policy, const std::stop_token& stop) {
    const auto worker = std::make_shared<Worker>("/", stop, Worker::Purpose::Graphs);
    const auto ask = [worker, name = plugin.name](const auto& request) {
        try {
            return worker->ask(request, std::chrono::seconds(5));
        } catch (const WorkerLost& lost) {
            throw Error::failure(trimmed(fmt::format("policy '{}' {}\n{}", name, lost.cause, lost.output)));
        } catch (const Error& error) {
            throw Error::failure(fmt::format("policy '{}' failed: {}", name, error.what()));
        }
    };
    ask(LoadQuotaRule{plugin, policy});
    return [ask](std::int64_t units, const std::vector<Claim>& claims) { return ask(AskQuotas{units, claims}); };
}

void addQuotaService(Services& services) {
    services.host<QuotaService, LoadQuotaRule, AskQuotas>();
}

} // namespace tutti

#include "runtime/policies/registry.h"

#include "core/text.h"
#include "device/backends.h"

namespace tutti::tasks {
namespace {

/// Marks the time in which code from outside holds up the scheduler, and words what it throws.
template <typename Decide>
auto decided(const PolicyRegistry::Watch& watch, const char* name, Decide decide) {
    const auto over = [](const PolicyRegistry::Watch* told) { (*told)(""); };
    const std::unique_ptr<const PolicyRegistry::Watch, decltype(over)> watched(watch ? &watch : nullptr, over);
    if (watch) {
        watch(name);
    }
    try {
        return decide();
    } catch (const std::exception& problem) {
        throw Error::failure(fmt::format("policy '{}' failed: {}", name, problem.what()));
    } catch (...) {
        throw Error::failure(fmt::format("policy '{}' threw something that is not an exception", name));
    }
}

class OutsidePlacer : public Placer {
public:
    OutsidePlacer(const char* name, std::shared_ptr<policy::Policy> policy, const PolicyRegistry::Watch& watch)
        : name_(name), policy_(std::static_pointer_cast<policy::DevicePolicy>(std::move(policy))), watch_(watch) {}

    bool isOutside() const override { return true; }

    DeviceMask place(const TaskSituation& situation) override {
        const policy::DeviceChoice choice = decided(watch_, name_, [&] { return policy_->choose(situation); });
        DeviceMask chosen = 0;
        for (const std::size_t device : choice.devices) {
            chosen |= device < maxDevices ? maskOf(device) & situation.allowed : 0;
        }
        situation.explain([&] {
            return fmt::format("{}: {}{}", name_,
                               !choice.reason.empty() ? choice.reason : "it chose " + situation.machine.idsOf(chosen),
                               chosen != 0 ? "" : "; no such device can run it, so the first that can does");
        });
        return chosen != 0 ? chosen : maskOf(firstOf(situation.allowed));
    }

private:
    const char* name_;
    std::shared_ptr<policy::DevicePolicy> policy_;
    const PolicyRegistry::Watch& watch_;
};

class OutsideSelector : public Selector {
public:
    OutsideSelector(const char* name, std::shared_ptr<policy::Policy> policy, const PolicyRegistry::Watch& watch)
        : name_(name), policy_(std::static_pointer_cast<policy::VariantPolicy>(std::move(policy))), watch_(watch) {}

    bool isOutside() const override { return true; }

    const Option& select(const TaskSituation& situation, std::size_t device) override {
        const auto choice = decided(watch_, name_, [&] { return policy_->choose(situation, device); });
        const std::span<const Option> options = situation.job->optionsOn(device);
        const auto found = std::ranges::find(options, choice.variant, &Option::variant);
        if (found == options.end()) {
            throw Error::failure(fmt::format("policy '{}' chose variant {}, which {} cannot run", name_, choice.variant,
                                             situation.idOf(device)));
        }
        situation.explain([&] {
            return fmt::format("{}: {}", name_,
                               !choice.reason.empty() ? choice.reason : situation.variantName(choice.variant));
        });
        return *found;
    }

private:
    const char* name_;
    std::shared_ptr<policy::VariantPolicy> policy_;
    const PolicyRegistry::Watch& watch_;
};

const BuiltInPolicy* findBuiltIn(const std::string& text, PolicyKind kind) {
    const auto found = std::ranges::find_if(builtInPolicies(), [&](const BuiltInPolicy& policy) {
        return policy.name == lowerCase(trimmed(text)) && policy.kind() == kind;
    });
    return found != builtInPolicies().end() ? &*found : nullptr;
}

bool namesDevices(const std::string& text) {
    const std::string word = lowerCase(trimmed(text.substr(0, text.find_first_of(":,"))));
    return word == "cpu" || word == "gpu" || word == "accelerator" || word == "all" ||
           std::ranges::any_of(backendKinds(), [&](const BackendKind& kind) { return word == kind.name; });
}

/// The last of that name, since a later one replaces an earlier.
const Plugin& pluginFor(const std::string& text, PolicyKind kind, std::span<const Plugin> plugins,
                        std::vector<std::string> known = {}) {
    const std::string name = policyNameIn(text);
    const Plugin* found = nullptr;
    for (const Plugin& plugin : plugins) {
        if (plugin.kind == kind) {
            if (lowerCase(plugin.name) == lowerCase(name)) {
                found = &plugin;
            }
            known.push_back(plugin.name);
        }
    }
    if (found != nullptr) {
        return *found;
    }
    if (findBuiltIn(name, kind) != nullptr) {
        throw Error::badInput(fmt::format("policy '{}' takes no parameters", name));
    }
    for (const BuiltInPolicy& policy : builtInPolicies()) {
        if (policy.kind() == kind) {
            known.emplace_back(policy.name);
        }
    }
    std::ranges::sort(known);
    throw Error::badInput(
        fmt::format("there is no {} policy '{}'{}", nameOf(kind), name, suggestionOrList(name, known)));
}

} // namespace

bool isBuiltIn(const std::string& text, PolicyKind kind) {
    return findBuiltIn(text, kind) != nullptr || (kind == PolicyKind::Device && namesDevices(text));
}

void checkNewPolicyName(const std::string& name) {
    if (isBuiltIn(name, PolicyKind::Device) || isBuiltIn(name, PolicyKind::Variant)) {
        throw Error::badInput(fmt::format("the name '{}' belongs to one of Tutti's own policies or devices", name));
    }
}

void checkPolicyText(const std::string& text, PolicyKind kind, std::span<const Plugin> plugins) {
    if (kind == PolicyKind::Device && namesDevices(text)) {
        isNamedBy({}, text);
    } else if (findBuiltIn(text, kind) == nullptr) {
        parametersIn(text, pluginFor(text, kind, plugins));
    }
}

void PolicyRegistry::add(const std::string& name, std::shared_ptr<policy::Policy> policy, PolicyKind kind) {
    checkNewPolicyName(name);
    if (!policy) {
        throw Error::badInput(fmt::format("policy '{}' is null", name));
    }
    const std::scoped_lock lock(mutex_);
    own_[name] = {std::move(policy), kind};
    if (auto old = placers_.extract(name)) {
        retired_.emplace_back(std::move(old.mapped().first));
    }
    if (auto old = selectors_.extract(name)) {
        retired_.emplace_back(std::move(old.mapped()));
    }
}

void PolicyRegistry::add(const Plugin& plugin) {
    checkNewPolicyName(plugin.name);
    const std::scoped_lock lock(mutex_);
    plugins_.push_back(plugin);
}

std::shared_ptr<policy::Policy> PolicyRegistry::outsider(const std::string& text, PolicyKind kind) {
    std::vector<std::string> known;
    for (const auto& [name, own] : own_) {
        if (own.kind == kind && name == text) {
            return own.policy;
        }
        if (own.kind == kind) {
            known.push_back(name);
        }
    }
    const Plugin& plugin = pluginFor(text, kind, plugins_, known);
    const NamedValues parameters = parametersIn(text, plugin);
    const char* const name = machine_.profiler.intern(plugin.name);
    const auto made = decided(watch, name, [&] { return loadPolicy(plugin, parameters, machine_.facts); });
    // Its destructor is its code too.
    return {made.get(),
            [this, name, kept = made](policy::Policy*) mutable { decided(watch, name, [&] { kept.reset(); }); }};
}

DevicePlacement PolicyRegistry::placement(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (!placers_.contains(text)) {
        const bool forDevices = namesDevices(text);
        const BuiltInPolicy* builtIn = findBuiltIn(forDevices ? "ftf" : text, PolicyKind::Device);
        const DeviceMask devices = forDevices ? machine_.select(text) : anyDevice;
        if (devices == 0) {
            throw Error::badInput(
                fmt::format("there is no device '{}' here, only {}", text, machine_.idsOf(anyDevice)));
        }
        placers_[text] = {builtIn != nullptr
                              ? builtIn->makePlacer()
                              : std::make_unique<OutsidePlacer>(machine_.profiler.intern(policyNameIn(text)),
                                                                outsider(text, PolicyKind::Device), watch),
                          devices};
    }
    const auto& [placer, devices] = placers_.at(text);
    return {placer.get(), devices};
}

Selector& PolicyRegistry::selector(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (!selectors_.contains(text)) {
        const BuiltInPolicy* builtIn = findBuiltIn(text, PolicyKind::Variant);
        selectors_[text] = builtIn != nullptr
                               ? builtIn->makeSelector()
                               : std::make_unique<OutsideSelector>(machine_.profiler.intern(policyNameIn(text)),
                                                                   outsider(text, PolicyKind::Variant), watch);
    }
    return *selectors_.at(text);
}

void PolicyRegistry::reset() {
    const std::scoped_lock lock(mutex_);
    placers_.clear();
    selectors_.clear();
    retired_.clear();
}

} // namespace tutti::tasks

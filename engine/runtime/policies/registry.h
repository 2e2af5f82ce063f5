// Policies by name: the built-in ones, the program's own, and those of plugins.
#pragma once

#include "plugin/plugin.h"
#include "runtime/policies/situation.h"

namespace tutti::tasks {

struct BuiltInPolicy {
    const char* name;
    const char* description;
    std::unique_ptr<Placer> (*makePlacer)() = nullptr;
    std::unique_ptr<Selector> (*makeSelector)() = nullptr;

    PolicyKind kind() const { return makePlacer != nullptr ? PolicyKind::Device : PolicyKind::Variant; }
};

std::span<const BuiltInPolicy> builtInPolicies();

/// The first allowed device, which is what a device's id or a type asks for when there is one such.
std::unique_ptr<Placer> makeFirstPlacer();

/// A policy as it is written: a name with parameters, or devices ("gpu", "cuda:0").
struct DevicePlacement {
    Placer* placer = nullptr;
    DeviceMask devices = anyDevice;
};

/// Whether the text names a built-in policy, or devices.
bool isBuiltIn(const std::string& text, PolicyKind kind);
/// Refuses a name that is taken by one of those.
void checkNewPolicyName(const std::string& name);
/// Refuses a text that names none of the policies of that kind, or gives one wrong parameters. It loads nothing.
void checkPolicyText(const std::string& text, PolicyKind kind, std::span<const Plugin> plugins);

class PolicyRegistry {
public:
    explicit PolicyRegistry(Machine& machine) : machine_(machine) {}

    void add(const std::string& name, std::shared_ptr<policy::Policy> policy, PolicyKind kind);
    void add(const Plugin& plugin);

    /// One text always gives the same object, which lasts as long as the registry.
    DevicePlacement placement(const std::string& text);
    Selector& selector(const std::string& text);
    /// Makes policies begin afresh. No task may be using one.
    void reset();

    /// If it is set, it is told the name of a policy from outside before that runs, and "" afterwards.
    using Watch = std::function<void(const char*)>;
    Watch watch;

private:
    struct Own {
        std::shared_ptr<policy::Policy> policy;
        PolicyKind kind;
    };

    std::shared_ptr<policy::Policy> outsider(const std::string& text, PolicyKind kind);

    Machine& machine_;
    std::mutex mutex_;
    std::map<std::string, Own> own_;
    std::vector<Plugin> plugins_;
    std::map<std::string, std::pair<std::unique_ptr<Placer>, DeviceMask>> placers_;
    std::map<std::string, std::unique_ptr<Selector>> selectors_;
    /// Those that were replaced, which tasks may still be using.
    std::vector<std::shared_ptr<void>> retired_;
};

} // namespace tutti::tasks

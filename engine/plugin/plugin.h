// A library that holds a policy: what it says of itself, how it is named with parameters, and how it is loaded.
#pragma once

#include "core/error.h"
#include "core/fields.h"
#include "core/files.h"
#include "core/json.h"

#include <span>
#include <tutti/policy.hpp>

namespace tutti {

enum class PolicyKind { Device, Variant, Partition, Strategy };

inline constexpr std::array allPolicyKinds{PolicyKind::Device, PolicyKind::Variant, PolicyKind::Partition,
                                           PolicyKind::Strategy};

/// "device", "variant", "partition" or "strategy".
const char* nameOf(PolicyKind kind);

struct PluginParameter {
    std::string name;
    std::string description;
    Value initial; ///< Its type is the parameter's.
    std::optional<double> least;
    std::optional<double> most;
    std::vector<std::string> choices; ///< Of a text, if it is not free.

    TUTTI_FIELDS(name, description, initial, least, most, choices)
};

struct Plugin {
    enum class Form { Qt, Plain, Iris };
    static constexpr std::size_t maxFileBytes = 256 * mebibyte;

    Path file;
    Form form = Form::Plain;
    std::string name;
    std::string description;
    PolicyKind kind = PolicyKind::Device;
    std::vector<PluginParameter> parameters;

    TUTTI_FIELDS(file, form, name, description, kind, parameters)
};

/// What a Qt plugin's metadata gives as its IID, before the interface's version.
constexpr std::string_view pluginInterface = "org.tutti.Policy/";

/// Reads its metadata, and runs none of its code. Refuses anything that this Tutti could not use, with the reason.
Plugin describePlugin(const Path& file);

/// Of "threshold:limit=16", the part before the colon.
std::string policyNameIn(const std::string& text);
/// Every parameter's value: those in the text, and else the defaults.
NamedValues parametersIn(const std::string& text, const Plugin& plugin);
/// Refuses a text that is not of the parameter's type, or is outside its limits.
Value parameterValue(const PluginParameter& parameter, const std::string& text, const std::string& policy);
/// The shortest text that gives these values.
std::string policyText(const Plugin& plugin, const NamedValues& values);

/// Runs the library's code in this process, where it stays.
std::shared_ptr<policy::Policy> loadPolicy(const Plugin& plugin, const NamedValues& parameters,
                                           std::span<const policy::Device> devices);

/// One of IRIS's custom policies. With `onlyKernels`, it is not asked about a task that has none.
std::shared_ptr<policy::DevicePolicy> loadIrisPolicy(const Path& library, const std::string& name, void* parameters,
                                                     std::span<const policy::Device> devices, bool onlyKernels);
/// The device's type as <iris/iris.h> has it.
int irisTypeOf(const policy::Device& device);

} // namespace tutti

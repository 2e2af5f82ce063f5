// The kinds of implementation. A kind builds a variant from its spec, and loads it on a device.
//
// Each is one file in this folder, and one line in kinds.cpp.
#pragma once

#include "core/files.h"
#include "kernel/variant.h"

namespace tutti {

class ImplementationKind {
public:
    virtual ~ImplementationKind() = default;

    virtual bool handles(const KernelSpec& spec) const = 0;
    /// It may load a vendor's compiler into this process.
    virtual std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& device) const = 0;
    /// What a user would type in the project's `folder` to build the same.
    virtual std::vector<std::string> compileCommand(const DeviceInfo& device, const KernelSpec& spec,
                                                    const Path& folder) const = 0;
    virtual std::unique_ptr<LoadedVariant> load(const Variant& variant, Device& device) const = 0;
    /// Whether its code works on Tutti's buffers, in the process that loads it. If not, each run starts afresh, and it
    /// can join neither a graph nor a scenario.
    virtual bool sharesBuffers() const { return true; }
    /// The name and version of its compiler on this machine, unless that is the device's own. Throws if it is missing.
    virtual std::optional<std::string> ownCompiler() const { return std::nullopt; }
    /// What the compiler is told beyond the sources, the options and the arguments' types. It is part of a cache's key.
    virtual Json furtherCompilerInputs(const KernelSpec& /*spec*/) const { return {}; }
    /// Each step's launch, if the compiler has decided any of it. Otherwise it is empty.
    virtual std::vector<Launch> launchesOf(const KernelSpec& /*spec*/, const Binary& /*binary*/) const { return {}; }
};

const ImplementationKind& kindOf(const KernelSpec& spec);

inline std::unique_ptr<LoadedVariant> loadVariant(const Variant& variant, Device& device) {
    return kindOf(variant.spec).load(variant, device);
}

/// The device, with the compiler that this machine has for the language on it.
DeviceInfo withCompilerFor(Language language, DeviceInfo device);

const ImplementationKind& nativeSourceKind();
const ImplementationKind& compiledCodeKind();
const ImplementationKind& launcherKind();
const ImplementationKind& programKind();
const ImplementationKind& pythonFunctionKind();
const ImplementationKind& tritonKind();

} // namespace tutti

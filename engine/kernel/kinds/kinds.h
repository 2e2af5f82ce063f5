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
};

const ImplementationKind& kindOf(const KernelSpec& spec);

inline std::unique_ptr<LoadedVariant> loadVariant(const Variant& variant, Device& device) {
    return kindOf(variant.spec).load(variant, device);
}

const ImplementationKind& nativeSourceKind();
const ImplementationKind& launcherKind();
const ImplementationKind& programKind();

} // namespace tutti

// A folder of code that was compiled beforehand, perhaps on another machine.
#pragma once

#include "kernel/build/stored_code.h"

namespace tutti {

/// It holds code for one target and one version of the sources, and keeps failures too, since the machine that measures
/// may be unable to compile.
class StagedCode {
public:
    explicit StagedCode(Path folder) : folder_(std::move(folder)) {}

    /// The same for two variants that compile alike.
    Path pathOf(KernelSpec spec) const;
    bool has(const KernelSpec& spec) const;
    /// Nothing if the entry is missing or damaged, which read() refuses.
    std::optional<Compiled> find(const KernelSpec& spec) const;
    Compiled read(const KernelSpec& spec) const;
    void write(const KernelSpec& spec, const Compiled& compiled) const;

    std::string compiler;              ///< That made the code.
    std::vector<std::string> features; ///< What the code needs of the host's processor.

private:
    Path folder_;
};

} // namespace tutti

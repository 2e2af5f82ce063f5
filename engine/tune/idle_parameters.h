// Finds the parameters that change neither a kernel's code nor its launch, so that a sweep of them measures only noise.
#pragma once

#include "kernel/plan/task.h"
#include "space/configuration_table.h"

namespace tutti {

class IdleParameters {
public:
    explicit IdleParameters(const TuningTask& task) : task_(task), evidence_(task.space.parameters().size()) {}

    /// `codeHash` is empty if the compiled code is not known.
    void note(const FullResult& result, const std::string& codeHash);
    /// Compiled code decides where two configurations differed in one parameter alone. Elsewhere the source's text
    /// does.
    std::vector<Warning> warnings(const ConfigurationTable& table) const;

private:
    struct Evidence {
        bool matters = false;
        std::size_t equalPairs = 0;
        /// The hash of a variant's code and launch, by the hash of the other parameters' values.
        std::map<std::string, std::string> variants;
    };

    bool isMentioned(const std::string& macro) const;
    bool reachesKernel(std::size_t parameter, const ConfigurationTable& table) const;

    const TuningTask& task_;
    std::vector<Evidence> evidence_;
};

} // namespace tutti

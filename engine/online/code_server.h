// Builds a running program's variants in the background.
#pragma once

#include "kernel/build/builder.h"
#include "online/libraries.h"
#include "online/setup.h"
#include "store/records.h"

namespace tutti::online {

class CodeServer {
public:
    /// A configuration's code, once it is all built.
    struct Build {
        std::vector<std::string> keys; ///< Of binaries, one for each function or kernel.
        std::optional<std::string> failure;
    };

    /// Refuses a source that cannot be read, and a compiler that does not run. What is built is added to `libraries`.
    CodeServer(const Setup& setup, const DeviceInfo& device, const std::vector<std::string>& parameters,
               Libraries& libraries);

    /// All that decides what is built.
    Json identity() const;
    VariantRecord describe(const Configuration& configuration) const;

    /// Nothing while it is being built. The first call orders it.
    std::optional<Build> poll(const Configuration& configuration);
    Build wait(const Configuration& configuration);
    const Binary& binary(const std::string& key) const { return binaries_.at(key); }

    /// Drops the orders that have not begun.
    void abandon();
    /// Suspends the compilers, so that they do not disturb a measurement.
    void setQuiet(bool quiet);

private:
    struct Source {
        Code code;
        DeviceInfo device;
        Language language = Language::Program;
        std::vector<std::string> compiler;
        std::shared_ptr<const SourceFiles> files;
        std::vector<std::size_t> mentioned; ///< The other parameters need no build of their own.
    };

    Source sourceOf(const Code& code, const DeviceInfo& device) const;
    KernelSpec specOf(const Source& source, const Configuration& configuration) const;
    /// Orders whatever has not been ordered, and gives the key in orders_ for each source.
    std::vector<std::string> order(const Configuration& configuration);

    const Setup& setup_;
    std::vector<std::string> parameters_;
    Libraries& libraries_;
    std::vector<Source> sources_;
    std::map<std::string, std::shared_future<Compiled>> orders_;
    std::map<std::string, Binary> binaries_;
    std::map<Configuration, Build> builds_;
    Arbiter arbiter_;
    RunControl control_;
    Builder builder_;
    std::optional<Arbiter::Quiet> quiet_;
};

} // namespace tutti::online

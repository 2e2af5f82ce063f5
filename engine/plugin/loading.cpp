// A Qt plugin also exports the plain module's entry, so the processes that run policies need no Qt of their own.
#include "core/shared_library.h"
#include "plugin/plugin.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace tutti {
namespace {

class GivenParameters final : public policy::Parameters {
public:
    explicit GivenParameters(const NamedValues& values) : values_(values) {}

    std::int64_t integer(const std::string& name) const override { return get<std::int64_t>(name, "integer"); }
    double number(const std::string& name) const override { return get<double>(name, "number"); }
    bool flag(const std::string& name) const override { return get<bool>(name, "boolean"); }
    std::string text(const std::string& name) const override { return get<std::string>(name, "string"); }

private:
    template <typename T>
    T get(const std::string& name, const char* type) const {
        const T* value = std::get_if<T>(findValue(values_, name));
        if (value == nullptr) {
            throw Error::badInput(fmt::format("its metadata declares no parameter '{}' of the type {}", name, type));
        }
        return *value;
    }

    const NamedValues& values_;
};

} // namespace

void* symbolIn(const Path& library, const std::string& symbol) {
    void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const address = handle != nullptr ? dlsym(handle, symbol.c_str()) : nullptr;
    if (address == nullptr) {
        throw Error::badInput(fmt::format("cannot load it: {}", loadingError()), {library});
    }
    return address;
}

std::shared_ptr<policy::Policy> loadPolicy(const Plugin& plugin, const NamedValues& parameters,
                                           std::span<const policy::Device> devices) {
    if (plugin.form == Plugin::Form::Iris) {
        return loadIrisPolicy(plugin.file, plugin.name,
                              reinterpret_cast<void*>(GivenParameters(parameters).integer("params")), devices, true);
    }
    const char* kind = "";
    const auto make = reinterpret_cast<policy::Policy* (*)(const char**)>(symbolIn(plugin.file, "tuttiMakePolicy"));
    std::shared_ptr<policy::Policy> made(make(&kind));
    if (kind != std::string_view(nameOf(plugin.kind))) {
        throw Error::badInput(fmt::format(R"(its class is a {0} policy, so its metadata must say "kind": "{0}")", kind),
                              {plugin.file});
    }
    made->configure(GivenParameters(parameters));
    return made;
}

} // namespace tutti

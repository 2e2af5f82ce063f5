#include "kernel/kinds/kinds.h"

#include "core/error.h"
#include "worker/discovery.h"

namespace tutti {

const ImplementationKind& kindOf(const KernelSpec& spec) {
    static const ImplementationKind* const kinds[] = {
        &compiledCodeKind(), &launcherKind(), &pythonFunctionKind(), &tritonKind(), &nativeSourceKind(), &programKind(),
    };
    for (const ImplementationKind* kind : kinds) {
        if (kind->handles(spec)) {
            return *kind;
        }
    }
    throw Error::failure(std::string("no kind of implementation handles the language ") + nameOf(spec.language));
}

DeviceInfo withCompilerFor(Language language, DeviceInfo device) {
    if (const std::optional<std::string> own = kindOf({language}).ownCompiler()) {
        device.compiler = *own;
    }
    return device.compiler.empty() ? withCompiler(device) : device;
}

} // namespace tutti

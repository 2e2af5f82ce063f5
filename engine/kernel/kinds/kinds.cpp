#include "kernel/kinds/kinds.h"

#include "core/error.h"

namespace tutti {

const ImplementationKind& kindOf(const KernelSpec& spec) {
    static const ImplementationKind* const kinds[] = {
        &launcherKind(),
        &nativeSourceKind(),
        &programKind(),
    };
    for (const ImplementationKind* kind : kinds) {
        if (kind->handles(spec)) {
            return *kind;
        }
    }
    throw Error::failure(std::string("no kind of implementation handles the language ") + nameOf(spec.language));
}

} // namespace tutti

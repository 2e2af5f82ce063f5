#include "kernel/kinds/kinds.h"

#include "core/error.h"

namespace tutti {

const ImplementationKind& kindOf(Language language) {
    static const ImplementationKind* const kinds[] = {
        &nativeSourceKind(),
        &programKind(),
    };
    for (const ImplementationKind* kind : kinds) {
        if (kind->handles(language)) {
            return *kind;
        }
    }
    throw Error::failure(std::string("no kind of implementation handles the language ") + nameOf(language));
}

} // namespace tutti

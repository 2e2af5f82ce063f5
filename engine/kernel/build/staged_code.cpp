#include "kernel/build/staged_code.h"

#include "core/error.h"
#include "core/hash.h"

namespace tutti {

Path StagedCode::pathOf(KernelSpec spec) const {
    spec.sourceHash.clear(); // It can cover a toolkit's headers, which the machine that measures need not have.
    const std::string name = contentHash(dumpJson(compilerInputs(spec)));
    return folder_ / name.substr(0, 2) / name.substr(2);
}

bool StagedCode::has(const KernelSpec& spec) const {
    std::error_code ignored;
    return is_regular_file(pathOf(spec), ignored);
}

std::optional<Compiled> StagedCode::find(const KernelSpec& spec) const {
    return readCompiled(pathOf(spec));
}

Compiled StagedCode::read(const KernelSpec& spec) const {
    std::optional<Compiled> compiled = find(spec);
    if (!compiled) {
        throw Error::badInput("this staged code is missing or damaged; copy the folder again, or stage again",
                              {pathOf(spec)});
    }
    return std::move(*compiled);
}

void StagedCode::write(const KernelSpec& spec, const Compiled& compiled) const {
    writeCompiled(pathOf(spec), compiled);
}

} // namespace tutti

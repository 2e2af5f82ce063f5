#include "device/built_in.h"

#include "core/files.h"
#include "core/hash.h"

namespace tutti {
namespace {

constexpr std::string_view dialectSource =
#include "dialect.text"
    ;

} // namespace

CompileResult compileBuiltIn(Compiler& compiler, KernelSpec spec, std::string_view source) {
    const TemporaryFolder folder;
    const std::string text = std::string(dialectSource).append(source);
    spec.file = folder.path() / "built_in";
    spec.sourceHash = contentHash(text);
    saveFile(spec.file, text, AtomicFile::Sync::No);
    return compiler.compile(spec);
}

} // namespace tutti

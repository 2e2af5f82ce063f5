// Any bytes may be a kernel's source, a preprocessor's output, a compiler's list of headers, a cubin, an object file or
// a disassembler's listing.
#include "device/cuda/cubin.h"
#include "device/cuda/pruning.h"
#include "device/dependencies.h"
#include "device/elf_file.h"
#include "device/listing.h"
#include "device/source_text.h"
#include "device/symbol_names.h"
#include "kernel/source/signature.h"
#include "python/outline.h"
#include "tune/init/proposal.h"

#include <algorithm>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    const std::string_view text(data, size);
    cuda::parameterSizes(text, "k");
    cuda::resourcesOfOnlyKernel(text);
    cuda::resourcesOf(text, "k");
    cuda::variablesIn(text);
    FunctionName::of(std::string(text.substr(0, 200)));
    python::definitionIn(text, "k");
    python::importsIn(text);
    prerequisitesIn(text);
    InstructionMix::of(Listing::parse(text, {"k"})).describe();
    ElfFile(text).symbolsReachedFrom("k");
    if (std::ranges::count(cuda::pruned(text, {"k"}), '\n') != std::ranges::count(text, '\n')) {
        std::abort(); // What stays must keep its line.
    }

    static const TemporaryFolder folder;
    saveFile(folder.path() / "k.c", text);
    try {
        const PreparedSource prepared = prepareSource({.file = "k.c", .defines = {{"TILE", 1L}}}, folder.path());
        if (!prepared.overridden.empty() && !prepared.changed) {
            std::abort();
        }
        init::Signatures(folder.path() / "k.c", Language::OpenCl).compare("k", {{.name = "x"}});
    } catch (const Error& error) {
        if (error.where().file.empty()) {
            std::abort();
        }
    }
    // A folder of its own keeps it from finding neighbours.
    const Path source = folder.path() / "a/b/c" / (size % 4 == 0 ? "k.c" : "k.cu");
    create_directories(source.parent_path());
    saveFile(source, text);
    try {
        Proposal::of({.source = source, .tried = false}, RunControl());
    } catch (const Error& error) {
        if (error.where().file.empty()) {
            std::abort();
        }
    }
    return 0;
}

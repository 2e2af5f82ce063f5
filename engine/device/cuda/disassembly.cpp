#include "device/cuda/disassembly.h"

#include "core/error.h"
#include "core/lists.h"
#include "device/cuda/installations.h"
#include "device/elf_file.h"
#include "device/tools.h"

#include <fmt/format.h>

namespace tutti::cuda {
namespace {

std::optional<Path> programAmong(const std::vector<Installation>& installations, const std::string& name) {
    for (const Installation& installation : installations) {
        const Path& root = installation.root;
        for (const Path& folder :
             {root / "bin", root / "../triton/backends/nvidia/bin", root / "../../triton/backends/nvidia/bin"}) {
            if (std::error_code absent; is_regular_file(folder / name, absent)) {
                return folder / name;
            }
        }
    }
    return std::nullopt;
}

std::string toolkitProgram(const std::string& name) {
    if (const std::optional<Path> found = programAmong(findInstallations(), name)) {
        return *found;
    }
    try {
        runToEnd({{name, "--version"}});
        return name;
    } catch (const Error&) {
        if (const std::optional<Path> found = programAmong(askPythonForInstallations(), name)) {
            return *found;
        }
    }
    throw Error::failure(fmt::format("SASS needs {}, which comes with CUDA's toolkit, or with `conda install -c "
                                     "conda-forge cuda-nvdisasm cuda-cuobjdump`",
                                     name));
}

std::string disassembled(const Path& cubin) {
    return outputOf({{toolkitProgram("nvdisasm"), "--print-code", "--print-line-info-inline", cubin}});
}

} // namespace

std::string sassOf(const std::string& code, const std::string& architecture) {
    const TemporaryFolder folder;
    const Path file = folder.path() / "code";
    const std::optional<Elf64_Ehdr> header = code.starts_with(ELFMAG) ? recordAt<Elf64_Ehdr>(code, 0) : std::nullopt;
    saveFile(file, header ? code : code.substr(0, code.find('\0')), AtomicFile::Sync::No);
    if (header && header->e_machine == EM_CUDA) {
        return disassembled(file);
    }
    if (header) {
        outputOf({.arguments = {toolkitProgram("cuobjdump"), "--extract-elf", "all", file}, .folder = folder.path()});
    } else {
        outputOf({{toolkitProgram("ptxas"), "-lineinfo", "-arch=" + architecture, file, "-o",
                   folder.path() / "code.cubin"}});
    }
    std::string text;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
        if (entry.path().extension() == ".cubin") {
            text += disassembled(entry.path());
        }
    }
    return text;
}

} // namespace tutti::cuda

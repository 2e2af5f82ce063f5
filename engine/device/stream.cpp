#include "device/stream.h"

#include "core/error.h"
#include "device/device.h"
#include "device/elf_file.h"

#include <algorithm>

namespace tutti {

std::unique_ptr<Stream> Device::openStream(bool /*urgent*/) {
    throw Error::failure("this device has no streams");
}

std::unique_ptr<LaunchGraph> Device::makeLaunchGraph() {
    throw Error::failure("this device has no graphs of launches");
}

bool hasGlobalVariables(const Binary& binary) {
    if (!binary.code.starts_with(ELFMAG)) { // It is PTX, or a bundle that holds objects.
        return std::ranges::any_of(std::array{"\n.global", ".visible .global", ".nv.global", ".bss", ".data"},
                                   [&](const char* sign) { return binary.code.find(sign) != std::string::npos; });
    }
    const ElfFile file(binary.code);
    return std::ranges::any_of(file.symbols(), [](const ElfFile::Symbol& symbol) {
        const bool writable =
            symbol.section.starts_with(".nv.global") || symbol.section == ".bss" || symbol.section == ".data";
        return writable && symbol.size > 0 && !symbol.name.starts_with("__hip_cuid"); // Clang adds that one to all.
    });
}

} // namespace tutti

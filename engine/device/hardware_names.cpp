#include "device/hardware_names.h"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <map>

namespace tutti {

std::string pciAddress(unsigned domain, unsigned bus, unsigned device, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::string pciAddressIn(const std::string& hardware) {
    return hardware.substr(0, hardware.find('/'));
}

std::vector<unsigned> amdDomainsWith(unsigned bus, unsigned device, const Path& pciFolder) {
    const std::string ending = fmt::format(":{:02x}:{:02x}.0", bus, device);
    std::vector<unsigned> domains;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(pciFolder, absent)) {
        const std::string address = entry.path().filename();
        std::string vendor;
        if (address.ends_with(ending) && std::ifstream(entry.path() / "vendor") >> vendor && vendor == "0x1002") {
            domains.push_back(std::strtoul(address.c_str(), nullptr, 16));
        }
    }
    std::ranges::sort(domains);
    return domains;
}

void nameMigInstance(DeviceInfo& device, const Uuid& uuid) {
    if (device.name.find(" MIG ") != std::string::npos) { // As in "NVIDIA A100-SXM4-40GB MIG 1g.5gb".
        device.hardware += fmt::format("/MIG-{:02x}", fmt::join(uuid, ""));
    }
}

void tellApart(std::span<DeviceInfo> devices) {
    std::map<std::string, int> seen;
    for (DeviceInfo& device : devices) {
        if (const int earlier = seen[device.hardware]++; earlier > 0 && device.hardware != hostHardware) {
            device.hardware += fmt::format("/{}", earlier);
        }
    }
}

} // namespace tutti

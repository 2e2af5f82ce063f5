#include "device/opencl/opencl_hardware.h"

#include "core/lists.h"
#include "device/hardware_names.h"

#include <CL/cl_ext.h>

namespace tutti::opencl {
namespace {

// NVIDIA's driver answers these, though Khronos' headers lack them.
constexpr cl_device_info nvidiaPciBus = 0x4008;
constexpr cl_device_info nvidiaPciSlot = 0x4009;
constexpr cl_device_info nvidiaPciDomain = 0x400A;

template <typename T>
bool tells(cl_device_id device, cl_device_info name, T& answer) {
    return api().clGetDeviceInfo(device, name, sizeof answer, &answer, nullptr) == CL_SUCCESS;
}

/// AMD's driver leaves out the domain, which on some machines is all that differs. Its GPUs are taken to be in the
/// order of their domains, so this is the first address that none of the earlier devices has.
std::string amdAddress(const cl_device_topology_amd& topology, std::span<const DeviceInfo> earlier,
                       const Path& pciFolder) {
    const unsigned bus = static_cast<unsigned char>(topology.pcie.bus);
    const unsigned device = static_cast<unsigned char>(topology.pcie.device);
    const unsigned function = static_cast<unsigned char>(topology.pcie.function);
    std::string address = pciAddress(0, bus, device, function);
    for (const unsigned domain : amdDomainsWith(bus, device, pciFolder)) {
        address = pciAddress(domain, bus, device, function);
        if (!contains(earlier, address, &DeviceInfo::hardware)) {
            break;
        }
    }
    return address;
}

std::optional<std::string> addressOf(cl_device_id device, std::span<const DeviceInfo> earlier, const Path& pciFolder) {
    if (cl_device_pci_bus_info_khr bus{}; tells(device, CL_DEVICE_PCI_BUS_INFO_KHR, bus)) {
        return pciAddress(bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
    }
    if (cl_device_topology_amd topology{};
        tells(device, CL_DEVICE_TOPOLOGY_AMD, topology) && topology.raw.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
        return amdAddress(topology, earlier, pciFolder);
    }
    if (cl_uint bus = 0; tells(device, nvidiaPciBus, bus)) {
        const auto slot = fact<cl_uint>(device, nvidiaPciSlot);
        return pciAddress(fact<cl_uint>(device, nvidiaPciDomain), bus, slot / 8, slot % 8);
    }
    return std::nullopt;
}

void nameHardwareOfPlatform(std::span<const cl_device_id> handles, std::span<DeviceInfo> devices,
                            const Path& pciFolder) {
    for (std::size_t i = 0; i < devices.size(); ++i) {
        DeviceInfo& device = devices[i];
        if (device.type == DeviceType::Cpu) {
            device.hardware = hostHardware;
            continue;
        }
        device.hardware = addressOf(handles[i], devices.first(i), pciFolder).value_or(device.name);
        if (Uuid uuid{}; tells(handles[i], CL_DEVICE_UUID_KHR, uuid)) {
            nameMigInstance(device, uuid);
        }
    }
    tellApart(devices);
}

} // namespace

void nameHardware(std::span<const cl_device_id> handles, std::span<DeviceInfo> devices, const Path& pciFolder) {
    // Two platforms may well list the same GPU, so each is taken alone.
    const auto platformOf = [&](std::size_t i) { return fact<cl_platform_id>(handles[i], CL_DEVICE_PLATFORM); };
    std::size_t first = 0;
    for (std::size_t end = 1; end <= handles.size(); ++end) {
        if (end == handles.size() || platformOf(end) != platformOf(first)) {
            nameHardwareOfPlatform(handles.subspan(first, end - first), devices.subspan(first, end - first), pciFolder);
            first = end;
        }
    }
}

} // namespace tutti::opencl

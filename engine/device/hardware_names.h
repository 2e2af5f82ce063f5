// How a GPU's DeviceInfo::hardware is written. It is the PCI address, as in "0000:c1:00.0". Where several devices share
// an address, a slash follows, and then what tells them apart.
#pragma once

#include "core/files.h"
#include "device/device_info.h"

#include <array>
#include <span>

namespace tutti {

using Uuid = std::array<unsigned char, 16>;

std::string pciAddress(unsigned domain, unsigned bus, unsigned device, unsigned function);
/// The address of the whole GPU, by which its sensors are found.
std::string pciAddressIn(const std::string& hardware);
/// The domains in which an AMD device has this bus and device number, in rising order.
std::vector<unsigned> amdDomainsWith(unsigned bus, unsigned device, const Path& pciFolder = "/sys/bus/pci/devices");

/// Adds the UUID to the hardware of a MIG instance. Other instances, in other processes too, have the same address.
void nameMigInstance(DeviceInfo& device, const Uuid& uuid);
/// One driver does not list a GPU twice. So of its devices that still have the same hardware, the later get a number.
void tellApart(std::span<DeviceInfo> devices);

} // namespace tutti

// An OpenCL layer that makes PoCL's devices answer as GPUs of 8 GiB do. $DOUBLE_OPENCL says whose driver it plays:
//
//   amd      tells an address only by CL_DEVICE_TOPOLOGY_AMD, with a bus for each device
//   domains  likewise, on a machine whose GPUs differ only in their PCI domain
//   mig      lists instances of one NVIDIA GPU
//   silent   tells no address
//
// It notes each context and queue that is made, with the process, in the file $DOUBLE_OPENCL_LOG.
#include "engine/device/gpu_double.h"

#undef CL_TARGET_OPENCL_VERSION // The lint reads this file together with others.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <fstream>
#include <unistd.h>

using gpu_double::setting;

namespace {

const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch own{};

struct Reply {
    std::size_t room;
    void* place;
    std::size_t* size;

    template <typename T>
    cl_int operator()(const T& value) const {
        if (size != nullptr) {
            *size = sizeof value;
        }
        if (place != nullptr && room >= sizeof value) {
            std::memcpy(place, &value, sizeof value);
        }
        return place == nullptr || room >= sizeof value ? CL_SUCCESS : CL_INVALID_VALUE;
    }
};

int numberOf(cl_device_id device) {
    cl_platform_id platform = nullptr;
    driver->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
    std::array<cl_device_id, 8> devices{};
    driver->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
    return static_cast<int>(std::ranges::find(devices, device) - devices.begin());
}

cl_int describe(cl_device_id device, cl_device_info name, std::size_t room, void* place, std::size_t* size) {
    const Reply reply{room, place, size};
    const std::string role = setting("DOUBLE_OPENCL");
    const bool amd = role == "amd" || role == "domains";
    if (name == CL_DEVICE_TYPE) {
        return reply(cl_device_type{CL_DEVICE_TYPE_GPU});
    }
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE) {
        return reply(cl_ulong{8} << 30);
    }
    if (amd && name == CL_DEVICE_NAME) {
        return reply("gfx90a:sramecc+:xnack-");
    }
    if (amd && name == CL_DEVICE_TOPOLOGY_AMD) {
        cl_device_topology_amd topology{};
        topology.raw.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD;
        topology.pcie.bus = static_cast<cl_char>(0xc1 + (role == "amd" ? numberOf(device) : 0));
        return reply(topology);
    }
    if (role == "mig" && name == CL_DEVICE_NAME) {
        return reply("Test double MIG 1g.10gb");
    }
    if (role == "mig" && name == CL_DEVICE_PCI_BUS_INFO_KHR) {
        return reply(cl_device_pci_bus_info_khr{0, 0xc2, 0, 0});
    }
    if (role == "mig" && name == CL_DEVICE_UUID_KHR) {
        std::array<char, CL_UUID_SIZE_KHR> uuid{};
        uuid.fill(static_cast<char>('a' + numberOf(device)));
        return reply(uuid);
    }
    return driver->clGetDeviceInfo(device, name, room, place, size);
}

void note(const char* what) {
    std::ofstream(setting("DOUBLE_OPENCL_LOG"), std::ios::app) << what << ' ' << getpid() << '\n';
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's names are not in our style.
cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* place, std::size_t* size) {
    return name == CL_LAYER_API_VERSION ? Reply{room, place, size}(cl_layer_api_version{CL_LAYER_API_VERSION_100})
                                        : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* ownEntries, const cl_icd_dispatch** table) {
    driver = next;
    own.clGetDeviceInfo = describe;
    own.clCreateContext = [](auto... arguments) {
        note("context");
        return driver->clCreateContext(arguments...);
    };
    own.clCreateCommandQueue = [](auto... arguments) {
        note("queue");
        return driver->clCreateCommandQueue(arguments...);
    };
    *ownEntries = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
    *table = &own;
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

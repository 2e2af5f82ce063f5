// The requests through which a device on another host is used, and the worker there that answers them.
//
// The asking side numbers the buffers and modules. Each request is answered when its work has ended.
#pragma once

#include "core/files.h"
#include "device/device.h"
#include "worker/services.h"
#include <stop_token>

namespace tutti {

struct OpenDevice {
    DeviceInfo device;

    TUTTI_FIELDS(device)
};

struct IsDeviceUsable {
    using Reply = bool;
};

struct AllocateBuffer {
    std::uint64_t number = 0;
    std::size_t bytes = 0;

    TUTTI_FIELDS(number, bytes)
};

struct LoadModule {
    std::uint64_t number = 0;
    Binary binary;

    TUTTI_FIELDS(number, binary)
};

struct FreeObject {
    std::uint64_t number = 0;

    TUTTI_FIELDS(number)
};

struct SetSymbol {
    std::uint64_t module = 0;
    std::string name;
    Bytes bytes;

    TUTTI_FIELDS(module, name, bytes)
};

struct RemoteRange {
    std::uint64_t buffer = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
    bool onlyRead = false;

    TUTTI_FIELDS(buffer, offset, size, onlyRead)
};

struct WriteRange {
    RemoteRange to;
    Bytes bytes;

    TUTTI_FIELDS(to, bytes)
};

struct ReadRange {
    using Reply = Bytes;
    RemoteRange from;

    TUTTI_FIELDS(from)
};

struct FillRange {
    RemoteRange range;
    std::byte value{};

    TUTTI_FIELDS(range, value)
};

struct CopyRange {
    RemoteRange to;
    RemoteRange from;

    TUTTI_FIELDS(to, from)
};

struct LaunchKernels {
    using Reply = Nanoseconds;

    struct Call {
        std::uint64_t module = 0;
        std::size_t entry = 0;
        Launch launch;
        std::vector<std::variant<RemoteRange, Bytes, LocalMemory>> arguments;

        TUTTI_FIELDS(module, entry, launch, arguments)
    };

    std::vector<Call> calls;

    TUTTI_FIELDS(calls)
};

void addDeviceService(Services& services);

/// To an agent: passes a request on to the channel's own worker.
struct RelayToWorker {
    struct Reply {
        Message answer; ///< It is never an error.
        std::string printed;

        TUTTI_FIELDS(answer, printed)
    };

    Message request;

    TUTTI_FIELDS(request)
};

/// The worker starts with the first request, in the folder that `folder` then gives.
void addRelayService(Services& services, const std::function<Path()>& folder, const std::stop_token& stop);

} // namespace tutti

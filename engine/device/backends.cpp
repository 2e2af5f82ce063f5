#include "device/backends.h"

#include "core/error.h"
#include "core/text.h"
#include "device/launcher.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace tutti {

void checkArgumentCount(std::size_t wanted, std::size_t given) {
    if (wanted != given) {
        throw Error::badInput(
            fmt::format("the kernel takes {}, but the project gives it {}", counted(wanted, "argument"), given));
    }
}

void checkSymbolSize(const std::string& name, std::size_t room, std::size_t given) {
    if (given > room) {
        throw Error::badInput(
            fmt::format("the symbol {} has {}, but the project gives it {}", name, counted(room, "byte"), given));
    }
}

void Module::setSymbol(const std::string& name, std::span<const std::byte> /*bytes*/) {
    throw Error::failure("this back end has no symbols, such as " + name);
}

std::uintptr_t Device::addressOf(const BufferRange& /*range*/) {
    throw Error::badInput("a struct cannot hold a buffer's address on this device; pass the buffer itself");
}

Bytes Device::encode(const TensorMap& /*map*/, std::uintptr_t /*address*/) {
    throw Error::badInput("only NVIDIA's GPUs from sm_90 on have tensor maps");
}

std::unique_ptr<Launcher> Device::loadLauncher(const Binary& /*binary*/) {
    throw Error::badInput("a launcher needs a CUDA or HIP device of this machine; to use another machine's in a graph, "
                          "run the graph there");
}

std::span<const BackendKind> backendKinds() {
    static const BackendKind kinds[] = {
        {"cuda", "CUDA", {Language::Cuda, Language::Hip, Language::Triton}, cudaBackend},
        {"hip", "HIP", {Language::Hip, Language::Triton}, hipBackend},
        {"openmp", "OpenMP", {Language::C, Language::Cpp, Language::Program}, openMpBackend},
        {"opencl", "OpenCL", {Language::OpenCl}, openClBackend},
    };
    return kinds;
}

const BackendKind& findBackend(const std::string& name) {
    std::vector<std::string> names;
    for (const BackendKind& kind : backendKinds()) {
        if (name == kind.name) {
            return kind;
        }
        names.emplace_back(kind.name);
    }
    throw Error::badInput(fmt::format("unknown back end '{}'; a device's id begins with one of {}, as `tutti devices` "
                                      "lists them",
                                      name, join(names, ", ")));
}

Capabilities capabilitiesOf(const DeviceInfo& device) {
    const auto kind = std::ranges::find(backendKinds(), device.backend, &BackendKind::name);
    return kind != backendKinds().end() ? kind->instance().capabilities(device) : Capabilities();
}

Capabilities capabilitiesOfId(const std::string& id) {
    return capabilitiesOf({.backend = lowerCase(id.substr(0, id.find_first_of(":@")))});
}

DeviceId DeviceId::parse(const std::string& text) {
    if (const std::size_t at = text.find('@'); at != std::string::npos) {
        DeviceId id = parse(text.substr(0, at));
        id.host = lowerCase(text.substr(at + 1));
        if (id.host.empty() || id.part) {
            throw Error::badInput(fmt::format("'{}' is not a remote device's id, such as {}:0@HOST", text, id.backend));
        }
        return id;
    }
    const std::size_t colon = text.find(':');
    DeviceId id{lowerCase(text.substr(0, colon))};
    findBackend(id.backend);
    if (colon != std::string::npos) {
        const char* last = text.data() + text.size();
        std::from_chars_result read = std::from_chars(text.data() + colon + 1, last, id.index);
        if (read.ec == std::errc() && read.ptr != last && *read.ptr == '.') {
            read = std::from_chars(read.ptr + 1, last, id.part.emplace());
        }
        if (read.ec != std::errc() || read.ptr != last) {
            throw Error::badInput(fmt::format("'{}' is not a device's id, such as {}:0", text, id.backend));
        }
    }
    return id;
}

std::string DeviceId::text() const {
    return fmt::format("{}:{}{}{}", backend, index, part ? "." + std::to_string(*part) : "",
                       host.empty() ? "" : "@" + host);
}

std::vector<DeviceInfo> listDevices(const std::string& backend, CompilerIs compiler) {
    const Backend& instance = findBackend(backend).instance();
    std::vector<DeviceInfo> devices = instance.list();
    for (std::size_t i = 0; i < devices.size(); ++i) {
        devices[i].backend = backend;
        devices[i].id = DeviceId{backend, i}.text();
        try {
            devices[i].compiler = instance.compilerOf(devices[i]);
        } catch (const Error&) {
            if (compiler == CompilerIs::Needed) {
                throw;
            }
        }
    }
    return devices;
}

DeviceInfo describeDevice(const std::string& id, CompilerIs compiler) {
    const DeviceId parsed = DeviceId::parse(id);
    if (parsed.part) {
        throw Error::badInput(fmt::format("{} is a part of a device, and this needs a whole one", parsed.text()));
    }
    if (!parsed.host.empty()) {
        throw Error::badInput(fmt::format("{} is on another machine, which only `tutti tune`, `run` and `compare` "
                                          "can use",
                                          parsed.text()));
    }
    std::string reason;
    try {
        const std::vector<DeviceInfo> devices = listDevices(parsed.backend, compiler);
        if (parsed.index < devices.size()) {
            return devices[parsed.index];
        }
        reason = fmt::format("{} has {}, numbered from 0", parsed.backend, counted(devices.size(), "device"));
    } catch (const Error& error) {
        reason = error.what();
    }
    throw Error::badInput(fmt::format("there is no device {}: {}", parsed.text(), reason));
}

DeviceInfo hostDevice(CompilerIs compiler) {
    return describeDevice(hostDeviceId, compiler);
}

std::unique_ptr<Device> openDevice(const DeviceInfo& device) {
    return findBackend(device.backend).instance().open(DeviceId::parse(device.id).index);
}

std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& device) {
    return findBackend(device.backend).instance().compiler(device);
}

} // namespace tutti

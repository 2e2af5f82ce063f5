// The back ends, and devices by their ids. Each call loads a vendor's libraries into this process.
#pragma once

#include "device/capabilities.h"
#include "device/device.h"

namespace tutti {

class Backend {
public:
    virtual ~Backend() = default;

    /// Leaves `id`, `backend` and `compiler` to the caller. With no device, it throws an Error that says how to get
    /// one.
    virtual std::vector<DeviceInfo> list() const = 0;
    virtual std::unique_ptr<Device> open(std::size_t index) const = 0;
    /// It must load no driver.
    virtual Capabilities capabilities(const DeviceInfo& device) const = 0;
    /// The compiler's name and version. With none, it throws an Error that says how to get one.
    virtual std::string compilerOf(const DeviceInfo& device) const { return device.compiler; }
    /// For CUDA and HIP, the device need not be present.
    virtual std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const = 0;
};

struct BackendKind {
    const char* name;
    const char* title;
    std::vector<Language> languages; ///< What it compiles, best first.
    const Backend& (*instance)();
};

/// In order of preference, among devices of one type.
std::span<const BackendKind> backendKinds();
const BackendKind& findBackend(const std::string& name);

struct DeviceId {
    std::string backend;
    std::size_t index = 0;
    std::optional<std::size_t> part;
    std::string host; ///< Empty for this machine.

    /// "cuda:1", in any letter case, or "cuda" for the first. "cuda:1.0" is a part of it, and "cuda:1@node"
    /// is on another machine.
    static DeviceId parse(const std::string& text);
    std::string text() const;
    std::string whole() const { return DeviceId{backend, index, std::nullopt, host}.text(); }
};

/// Code that was compiled elsewhere can run on a device that has no compiler.
enum class CompilerIs { Needed, Optional };

std::vector<DeviceInfo> listDevices(const std::string& backend, CompilerIs compiler = CompilerIs::Needed);
DeviceInfo describeDevice(const std::string& id, CompilerIs compiler = CompilerIs::Needed);
/// The device that calls functions on the host. Unlike the others, describing it loads no driver.
constexpr const char* hostDeviceId = "openmp:0";
DeviceInfo hostDevice(CompilerIs compiler = CompilerIs::Needed);
std::unique_ptr<Device> openDevice(const DeviceInfo& device);
std::unique_ptr<Compiler> makeCompiler(const DeviceInfo& device);

const Backend& cudaBackend();
const Backend& hipBackend();
const Backend& openClBackend();
const Backend& openMpBackend();

} // namespace tutti

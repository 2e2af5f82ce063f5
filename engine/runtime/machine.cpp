#include "runtime/machine.h"

#include "core/cache.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "runtime/streams/device_streams.h"

#include <algorithm>
#include <fmt/format.h>
#include <sstream>

namespace tutti::tasks {
namespace {

std::vector<std::string> namesIn(const std::string& list) {
    std::vector<std::string> names;
    std::istringstream stream(lowerCase(list));
    for (std::string name; std::getline(stream, name, ',');) {
        name = trimmed(name);
        if (const auto request = DivisionRequest::parse(name)) {
            name = request->device;
        } else if (name.find_first_of(":@") != std::string::npos) {
            name = DeviceId::parse(name).text();
        }
        std::vector<std::string> known{"all", "cpu", "gpu", "accelerator"};
        std::ranges::transform(backendKinds(), std::back_inserter(known), &BackendKind::name);
        if (name.find(':') == std::string::npos && !contains(known, name)) {
            throw Error::badInput(
                fmt::format("'{}' is not a device's id, such as cuda:0, nor one of {}", name, join(known, ", ")));
        }
        names.push_back(name);
    }
    return names;
}

bool hasName(const DeviceInfo& device, const std::string& name) {
    return name == "all" || (!device.division.empty() && name == device.id.substr(0, device.id.find('.'))) ||
           name == device.id || name == device.backend || name == nameOf(device.type);
}

void divideAsAsked(std::vector<DeviceInfo>& devices, const std::string& names) {
    std::istringstream stream(names);
    for (std::string name; std::getline(stream, name, ',');) {
        if (const auto request = DivisionRequest::parse(name)) {
            const auto whole = std::ranges::find(devices, request->device, &DeviceInfo::id);
            if (whole == devices.end()) {
                throw Error::badInput(fmt::format("{} is divided twice; give all its parts at once", request->device));
            }
            const std::vector<DeviceInfo> parts = partsOf(*whole, request->counts);
            devices.insert(devices.erase(whole), parts.begin(), parts.end());
        }
    }
}

/// One of queuesOf(). Its kernels overlap the others', so their times are not the whole device's.
bool isQueue(const DeviceInfo& device) {
    return !device.division.empty() && device.division.front() <= 0;
}

std::size_t sizeClassOf(std::size_t bytes) {
    return std::bit_width(bytes | 1) - 1;
}

Samples Timing::*samplesOf(Direction direction) {
    return direction == Direction::ToDevice ? &Timing::toDevice : &Timing::toHost;
}

RuntimeSettings withQueues(RuntimeSettings settings) {
    const std::string text(trimmed(environmentVariable(queuesVariable).value_or("")));
    if (!settings.queues && !text.empty()) {
        if (text.size() > 1 || text[0] < '0' || std::cmp_greater(text[0] - '0', mostStreams)) {
            throw Error::badInput(
                fmt::format("{} is '{}', and must be a number from 0 to {}", queuesVariable, text, mostStreams));
        }
        settings.queues = text[0] - '0';
    }
    settings.queues = settings.queues.value_or(mostStreams);
    return settings;
}

} // namespace

std::string nameOfQueue(std::uint32_t queue) {
    return queue < firstStreamQueue ? fmt::format("Worker {}", queue + 1)
                                    : fmt::format("Queue {}", queue - firstStreamQueue + 1);
}

std::vector<std::size_t> devicesIn(DeviceMask mask) {
    std::vector<std::size_t> devices;
    for (; mask != 0; mask &= mask - 1) {
        devices.push_back(firstOf(mask));
    }
    return devices;
}

std::unique_ptr<Device> DividedDevice::open(const DeviceInfo& part) {
    const std::scoped_lock lock(mutex_);
    const DeviceId id = DeviceId::parse(part.id);
    if (!division_) {
        whole_ = openDevice(part);
        division_ = whole_->divide(isQueue(part) ? std::vector<std::int64_t>() : part.division);
    }
    if (isQueue(part)) {
        return division_->open(0, static_cast<int>(-part.division.at(id.part.value())));
    }
    if (division_->granted != part.division) {
        throw Error::failure(fmt::format("the driver grants parts of {0} compute units, not {1}; ask for {2}/{0}",
                                         fmt::format("{}", fmt::join(division_->granted, "+")),
                                         fmt::join(part.division, "+"), id.whole()));
    }
    return division_->open(*id.part);
}

DeviceContext::DeviceContext(Machine& machine, DeviceInfo info, std::size_t executors, std::uint64_t memoryLimit)
    : machine(machine), info(std::move(info)), index(machine.contexts.size()), executors(executors),
      identity(fmt::format("{}, {}, {}, {} units{}", this->info.isRemote() ? this->info.id : this->info.backend,
                           this->info.name, this->info.driver, this->info.limits.computeUnits,
                           isQueue(this->info) ? ", shared" : "")),
      profiled(machine.profiler.device(this->info.id)),
      keeper(this->info.division.empty() || this->info.id.ends_with(".0") ? *this : machine.contexts.back()->keeper),
      parent(&keeper != this               ? keeper.parent
             : this->info.division.empty() ? nullptr
                                           : std::make_shared<DividedDevice>()),
      memory(*this, memoryLimit) {
    for (std::uint32_t executor = 0; executor < executors; ++executor) {
        machine.profiler.nameQueue(profiled, executor, nameOfQueue(executor));
    }
    if (capabilitiesOf(this->info).runsAhead && !this->info.isRemote()) {
        // One kernel fills a CPU's cores, and a part of a GPU has one stream.
        const std::size_t most = this->info.type == DeviceType::Cpu || parent ? 1 : mostStreams;
        streams = std::make_unique<DeviceStreams>(*this, std::min(machine.settings.queues.value_or(most), most));
    }
}

DeviceContext::~DeviceContext() = default;

bool DeviceContext::reaches(DeviceContext& other) {
    const DeviceMask mask = maskOf(other.index);
    if ((peersAsked_ & mask) == 0) {
        Device& source = other.device();
        peers_ |= device().reaches(source) ? mask : 0;
        peersAsked_ |= mask;
    }
    return (peers_ & mask) != 0;
}

Device& DeviceContext::device() {
    std::call_once(opening_, [this] {
        device_ = parent ? parent->open(info) : openDevice(info);
        device_->queue().waitBusily();
    });
    device_->attach();
    return *device_;
}

void DeviceContext::adopt(std::unique_ptr<Device> device) {
    std::call_once(opening_, [&] { device_ = std::move(device); });
}

Timing& DeviceContext::copiesOf(std::size_t sizeClass) {
    if (copies_[sizeClass] == nullptr) {
        copies_[sizeClass] = &machine.history.of({.device = identity, .bytes = std::int64_t{1} << sizeClass});
    }
    return *copies_[sizeClass];
}

void DeviceContext::noteCopy(Direction direction, std::size_t bytes, Nanoseconds time) {
    const std::size_t sizeClass = sizeClassOf(bytes);
    const double share = std::ldexp(1, static_cast<int>(sizeClass)) / static_cast<double>(bytes);
    machine.history.add(copiesOf(sizeClass), samplesOf(direction), fromSeconds(toSeconds(time) * share));
}

Nanoseconds DeviceContext::estimateCopy(Direction direction, std::size_t bytes) {
    if (bytes == 0 || isHost()) {
        return {};
    }
    const std::size_t sizeClass = sizeClassOf(bytes);
    const Samples& samples = copiesOf(sizeClass).*samplesOf(direction);
    const auto size = static_cast<double>(bytes);
    // Until some have been seen: a round trip to the driver, and one core's memcpy.
    return fromSeconds(samples.count() > 0
                           ? std::ldexp(toSeconds(samples.median()) * size, -static_cast<int>(sizeClass))
                           : 15e-6 + size / 8e9);
}

Machine::Machine(const std::vector<DeviceInfo>& devices, const runtime::Options& options,
                 const RuntimeSettings& settings)
    : ownProfiler_(options.profiler != nullptr ? nullptr : std::make_unique<profiling::Profiler>()),
      profiler(options.profiler != nullptr ? *options.profiler : *ownProfiler_), settings(withQueues(settings)),
      history(options.history ? Path(*options.history) : cacheFolder() / "history.sqlite") {
    if (devices.empty() || devices.size() > maxDevices) {
        throw Error::failure(fmt::format("a runtime needs from 1 to {} devices", maxDevices));
    }
    const auto others = std::ranges::count_if(devices, [](const auto& other) { return other.type != DeviceType::Cpu; });
    for (const DeviceInfo& info : devices) {
        const auto spare = static_cast<std::size_t>(
            std::max<std::int64_t>(info.limits.computeUnits - (info.division.empty() ? others : 0), 1));
        const std::size_t workers = !computesOnHost(info) ? 1 : options.cpuWorkers > 0 ? options.cpuWorkers : spare;
        contexts.push_back(
            std::make_unique<DeviceContext>(*this, info, info.type == DeviceType::Cpu ? workers : 2,
                                            options.memoryLimit > 0 ? options.memoryLimit : info.memoryBytes / 10 * 9));
        facts.push_back({info.id, info.backend, info.name, static_cast<policy::DeviceType>(info.type),
                         info.limits.computeUnits, info.memoryBytes, workers});
    }
}

DeviceMask Machine::select(const std::string& names) const {
    DeviceMask mask = 0;
    for (const auto& context : contexts) {
        mask |= names.empty() || isNamedBy(context->info, names) ? maskOf(context->index) : 0;
    }
    return mask;
}

std::string Machine::idsOf(DeviceMask mask) const {
    const std::vector<std::string> ids =
        listOf(devicesIn(mask & all()), [&](std::size_t device) { return facts[device].id; });
    return join(ids, ", ");
}

void Machine::close() {
    hostPins.clear();
    for (const auto& context : contexts) {
        if (context->streams) {
            context->streams->close();
        }
        context->memory.clear();
    }
}

bool isNamedBy(const DeviceInfo& device, const std::string& names) {
    return std::ranges::any_of(namesIn(names), [&](const std::string& name) { return hasName(device, name); });
}

std::vector<DeviceInfo> chooseDevices(std::vector<DeviceInfo> present, const std::string& names) {
    const std::vector<std::string> ids = listOf(present, &DeviceInfo::id);
    const std::vector<std::string> wanted = namesIn(names.empty() ? "all" : names);
    // One on another machine is used only if its own id is given.
    std::erase_if(present, [&](const DeviceInfo& one) { return one.isRemote() && !contains(wanted, one.id); });
    for (const std::string& name : wanted) {
        if (std::ranges::none_of(present, [&](const DeviceInfo& device) { return hasName(device, name); })) {
            throw Error::badInput(fmt::format("there is no device '{}' here, only {}", name, join(ids, ", ")));
        }
    }
    std::erase_if(present, [&](const DeviceInfo& device) {
        const bool secondWay = capabilitiesOf(device).isSecondWay;
        return std::ranges::none_of(wanted, [&](const std::string& name) {
            return hasName(device, name) && (!secondWay || name.starts_with(device.backend));
        });
    });
    std::ranges::stable_partition(present, [](const DeviceInfo& device) { return device.type != DeviceType::Cpu; });
    divideAsAsked(present, names);
    return present;
}

std::set<std::string> hostsIn(const std::string& names) {
    std::set<std::string> hosts;
    for (const std::string& name : namesIn(names)) {
        if (name.find('@') != name.npos) {
            hosts.insert(DeviceId::parse(name).host);
        }
    }
    return hosts;
}

std::vector<DeviceInfo> presentDevices() {
    std::vector<DeviceInfo> devices;
    for (const BackendKind& kind : backendKinds()) {
        try {
            append(devices, listDevices(kind.name));
        } catch (const Error&) {
            continue; // `tutti devices` says why.
        }
    }
    return devices;
}

} // namespace tutti::tasks

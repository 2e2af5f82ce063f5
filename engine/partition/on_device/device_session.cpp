#include "partition/on_device/device_session.h"

#include "core/lists.h"
#include "core/statistics.h"
#include "core/text.h"
#include "device/division.h"
#include "partition/file/scenario_file.h"
#include "partition/planner.h"
#include "partition/simulation/partition_plugins.h"
#include "worker/discovery.h"

#include <charconv>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

using partition::Scenario;

const Scenario& withinDeviceLimits(const Scenario& scenario) {
    if (scenario.kernels.size() > DeviceSession::maxKernels ||
        partition::withQueuesApart(scenario).subDevices.size() > DeviceSession::maxQueues) {
        throw Error::badInput(fmt::format("on a device, a scenario may have at most {} kernels on {} queues",
                                          DeviceSession::maxKernels, DeviceSession::maxQueues),
                              {scenario.file});
    }
    return scenario;
}

/// Each writer before its readers.
std::vector<std::size_t> alongPipes(const Scenario& scenario) {
    std::vector<std::size_t> order;
    const auto isPlaced = [&](std::size_t kernel) { return contains(order, kernel); };
    for (std::size_t before = 1; order.size() != before;) {
        before = order.size();
        for (std::size_t kernel = 0; kernel < scenario.kernels.size(); ++kernel) {
            const auto starves = [&](const partition::Pipe& pipe) { return pipe.to == kernel && !isPlaced(pipe.from); };
            if (!isPlaced(kernel) && std::ranges::none_of(scenario.pipes, starves)) {
                order.push_back(kernel);
            }
        }
    }
    for (const partition::Pipe& pipe : scenario.pipes) {
        if (!isPlaced(pipe.from)) {
            throw Error::badInput(fmt::format("'{}' cannot be measured alone, since the pipes before it form a cycle",
                                              scenario.kernels[pipe.to].name),
                                  pipe.where);
        }
    }
    return order;
}

/// From the most down, so that the device is warm by the time that it is mostly idle.
std::vector<std::int64_t> sizesToMeasure(const partition::Gpu& gpu) {
    std::vector<std::int64_t> sizes;
    for (const int sixteenths : {16, 14, 12, 10, 8, 6, 4, 2, 1}) {
        const std::int64_t size = std::max<std::int64_t>(gpu.units * sixteenths / 16 / gpu.step, 1) * gpu.step;
        addOnce(sizes, size);
    }
    return sizes;
}

double toFourDigits(double value) {
    const std::string text = fmt::format("{:.4g}", value);
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

/// Refuses a scenario that cannot be laid out, now that the device is its GPU.
void checkLayoutOn(const Scenario& scenario, const DeviceInfo& device) try {
    partition::Layout::of(scenario);
} catch (const Error& error) {
    if (device.type != DeviceType::Cpu || *capabilitiesOf(device).unitsVariable == '\0' || scenario.pipes.empty() ||
        scenario.gpu.units >= std::ssize(scenario.kernels)) {
        throw;
    }
    throw Error::badInput(fmt::format("{}. With {}={} set, {} has that many units, which take turns on its cores",
                                      error.cause(), capabilitiesOf(device).unitsVariable, scenario.kernels.size(),
                                      device.id),
                          error.where());
}

/// A calibration replaces the scenario, so it must leave one that can be simulated. Times do not decide that.
void checkFitsAfterCalibration(Scenario scenario, const DeviceInfo& device) try {
    for (partition::Kernel& kernel : scenario.kernels) {
        kernel.work = std::max<Time>(kernel.work, 1);
    }
    checkLayoutOn(scenario, device);
} catch (const Error& error) {
    throw Error::badInput(
        fmt::format("it does not fit {}, so it was not calibrated there: {}", device.id, error.cause()), error.where());
}

Time makespanOf(const PassRecord& pass) {
    Time makespan = 0;
    for (const std::vector<partition::Run>& own : pass.runs) {
        makespan = std::max(makespan, own.back().end);
    }
    return makespan;
}

} // namespace

double DeviceCheck::error() const {
    return static_cast<double>(predicted.outcome.makespan) / static_cast<double>(measured.makespan) - 1;
}

void checkCalibratedFor(const Scenario& scenario, const DeviceInfo& device) {
    if (scenario.gpu.units != device.limits.computeUnits) {
        throw Error::badInput(fmt::format("the scenario's GPU has {}, and {} has {}; calibrate it on {} first",
                                          counted(scenario.gpu.units, "CU"), device.id, device.limits.computeUnits,
                                          device.id),
                              {scenario.file});
    }
    checkLayoutOn(scenario, device);
}

DeviceInfo DeviceSession::deviceFor(const Scenario& scenario, const std::string& id, const std::stop_token& stop) {
    if (!id.empty() || !scenario.gpu.device.empty()) {
        return findDevice(id.empty() ? scenario.gpu.device : id, stop);
    }
    const std::vector<DeviceInfo> devices = discoverDevices(stop).devices;
    if (devices.empty()) {
        throw Error::failure("there is no device");
    }
    const auto same = std::ranges::find(devices, scenario.gpu.calibratedOn, &DeviceInfo::id);
    return same != devices.end() ? *same : devices[0];
}

template <typename Request>
ReplyTo<Request> DeviceSession::ask(const Request& request, Nanoseconds limit) {
    control_.checkpoint();
    try {
        return worker_.ask(request, limit);
    } catch (const WorkerLost& lost) {
        const std::string cause =
            lost.timedOut ? "have not ended within " + formatDuration(limit) : "ran in a process that " + lost.cause;
        throw Error::failure(trimmed(fmt::format("the kernels on {} {}\n{}", device_.id, cause, lost.output)),
                             {scenario_.file});
    } catch (const Error& error) {
        throw Error(error.kind(), {scenario_.file}, fmt::format("on {}, {}", device_.id, error.what()));
    }
}

DeviceSession::DeviceSession(const Scenario& scenario, DeviceInfo device, const RunControl& control, Options options)
    : scenario_(withinDeviceLimits(scenario)), device_(std::move(device)), control_(control),
      options_(std::move(options)),
      kernels_(scenario_, device_, control, [this](double share) { options_.progress("Compiling", share); }),
      worker_("/", control.stopToken(), Worker::Purpose::Graphs) {
    options_.progress("Filling the buffers", 0);
    ask(LoadScenario{device_, formatScenario(scenario_), kernels_.kernels()}, patientLimit);
    hostWorkgroups_ = ask(CountWorkgroups(), patientLimit);
}

Scenario DeviceSession::asBuilt(Scenario scenario) const {
    for (std::size_t number = 0; number < scenario.kernels.size(); ++number) {
        partition::Kernel& kernel = scenario.kernels[number];
        kernels_.describe(number, kernel);
        if (capabilitiesOf(device_).callsHostFunctions) { // A plain function's own loops are taken to spread evenly.
            kernel.workgroups =
                hostWorkgroups_[number] > 0 ? hostWorkgroups_[number] : 64 * device_.limits.computeUnits;
        }
    }
    return scenario;
}

Calibration DeviceSession::calibrate() {
    Calibration made{asBuilt(scenario_), std::vector<Calibration::Entry>(scenario_.kernels.size())};
    moveToGpu(made.scenario, partition::Gpu::of(device_));
    partition::Gpu& gpu = made.scenario.gpu;
    gpu.calibratedOn = device_.id;
    gpu.plainFunctions = capabilitiesOf(device_).callsHostFunctions && !byWorkgroups();
    const std::vector<std::int64_t> sizes = sizesToMeasure(gpu);
    const std::vector<std::size_t> order = alongPipes(scenario_);
    checkFitsAfterCalibration(made.scenario, device_);
    std::vector<Time> overheads;
    std::vector<partition::Timing> copies;
    double copied = 0;
    // What even the smallest launch takes by the device's clock is a cost of launching, and no workgroup's work.
    Time floor = 0;
    for (const std::int64_t& size : sizes) {
        options_.progress("Measuring on " + counted(size, "CU"),
                          static_cast<double>(&size - sizes.data()) / static_cast<double>(sizes.size()));
        const TimeAlone::Reply alone = ask(TimeAlone{size, order}, options_.limit);
        for (std::size_t kernel = 0; kernel < made.kernels.size(); ++kernel) {
            made.kernels[kernel].timings.push_back({alone.granted, alone.kernels[kernel].onDevice});
            overheads.push_back(alone.kernels[kernel].overhead);
        }
        if (device_.type == DeviceType::Gpu && sizes.size() >= 4) {
            const TimeCopy::Reply copy = ask(TimeCopy(), options_.limit);
            copied = static_cast<double>(copy.bytes);
            floor = copies.empty() ? copy.oneWorkgroup : std::min(floor, copy.oneWorkgroup);
            copies.push_back({alone.granted, copy.whole});
        }
    }
    gpu.launch = percentile(overheads, 50) + floor;
    if (!copies.empty()) {
        fitMemory(gpu, copied, copies);
        gpu.bytesPerNanosecond = toFourDigits(gpu.bytesPerNanosecond);
        gpu.knee = toFourDigits(gpu.knee);
    }
    for (std::size_t number = 0; number < made.kernels.size(); ++number) {
        options_.progress("Fitting", static_cast<double>(number) / static_cast<double>(made.kernels.size()));
        control_.checkpoint();
        partition::Kernel& kernel = made.scenario.kernels[number];
        made.kernels[number].worstError = fitKernel(gpu, kernel, made.kernels[number].timings, floor);
        kernel.share = toFourDigits(kernel.share);
        kernel.bytes = toFourDigits(kernel.bytes);
    }
    return made;
}

bool DeviceSession::byWorkgroups() const {
    return !contains(hostWorkgroups_, 0);
}

std::vector<std::int64_t> DeviceSession::countsFor(const Scenario& scenario, const partition::Layout& layout) const {
    std::vector<std::int64_t> counts;
    if (scenario.policy == "priority" && !partition::Abilities::of(device_.id, !byWorkgroups()).hasPriorities) {
        throw Error::badInput(
            fmt::format("{} has no priorities{}", device_.id,
                        capabilitiesOf(device_).callsHostFunctions ? " for kernels that lack for_each_workgroup" : ""),
            scenario.policyAt);
    }
    if (layout.whole || byWorkgroups()) {
        return counts;
    }
    const bool pooled = layout.domains.back().adaptive;
    std::ranges::transform(layout.domains, std::back_inserter(counts), &partition::Domain::count);
    std::set<std::size_t> queues;
    for (const partition::Layout::Place& place : layout.kernels) {
        if (layout.domains[place.domain].adaptive) {
            queues.insert(place.queue);
        }
    }
    if (queues.size() > 1) {
        const auto plain = std::ranges::find(hostWorkgroups_, 0) - hostWorkgroups_.begin();
        throw Error::badInput(
            capabilitiesOf(device_).callsHostFunctions
                ? fmt::format("cores are handed over only between workgroups, and '{}' has none: write "
                              "it with for_each_workgroup, or use fixed sub-devices",
                              scenario.kernels[plain].name)
                : fmt::format("{} cannot run an adaptive pool of {}. {} Use fixed sub-devices, or let "
                              "the planner choose them",
                              device_.id, counted(queues.size(), "queue"), describeParts(device_)),
            scenario.policyAt);
    }
    try {
        // A pool with one queue never changes hands, so it is a fixed part of what the others leave.
        counts = unitsGranted(device_, {counts.begin(), counts.end() - (pooled ? 1 : 0)});
        const std::int64_t rest = scenario.gpu.units - std::reduce(counts.begin(), counts.end());
        if (pooled) {
            counts.push_back(std::max<std::int64_t>(rest - rest % divisionStep(device_), 1));
        }
        return unitsGranted(device_, counts);
    } catch (const Error& error) {
        throw Error::badInput(error.cause(), scenario.subDevices[0].where);
    }
}

DeviceCheck DeviceSession::check(const Scenario& scenario, const std::vector<Plugin>& plugins, std::size_t passes) {
    checkCalibratedFor(scenario, device_);
    const Scenario built = asBuilt(scenario);
    for (std::size_t number = 0; number < built.kernels.size(); ++number) {
        if (const partition::Kernel& kernel = scenario.kernels[number];
            kernel.workgroups != built.kernels[number].workgroups) {
            throw Error::badInput(fmt::format("on {}, '{}' has {}, not {}; calibrate the scenario there", device_.id,
                                              kernel.name, counted(built.kernels[number].workgroups, "workgroup"),
                                              withThousands(kernel.workgroups)),
                                  kernel.where);
        }
    }
    partition::Layout layout = partition::Layout::of(built);
    ArrangeScenario request{formatScenario(built), countsFor(built, layout), byWorkgroups()};
    if (const Plugin* plugin = pluginOf(scenario, plugins)) {
        request.plugin = *plugin;
    }
    options_.progress("Dividing " + device_.id, 0);
    const std::vector<std::int64_t> granted = ask(request, options_.limit);
    for (std::size_t domain = 0, first = 0; domain < granted.size(); first += granted[domain++]) {
        layout.domains[domain].first = first;
        layout.domains[domain].count = granted[domain];
    }
    DeviceCheck made{device_.id, Simulation::of(scenario, layout, {.plugins = plugins, .stop = control_.stopToken()})};
    const Nanoseconds limit =
        options_.limit + 10 * Nanoseconds(std::min(made.predicted.outcome.makespan, Scenario::maxTime / 10));
    const RunPass::Reply verdict = ask(RunPass{.verifies = true}, limit);
    made.complaint = verdict.complaint;
    made.flaw = verdict.flaw;
    made.against = kernels_.verifiesAgainst().value_or(Against::Unknown);
    if (!made.complaint.empty() || (kernels_.verifiesAgainst() && made.flaw.empty())) {
        made.verified = made.complaint.empty();
    }
    std::multimap<Time, PassRecord> records;
    while (records.size() < passes) {
        options_.progress("Running on " + device_.id,
                          static_cast<double>(records.size()) / static_cast<double>(passes));
        PassRecord record = ask(RunPass(), limit).record;
        made.makespans.push_back(makespanOf(record));
        records.emplace(made.makespans.back(), std::move(record));
    }
    const auto& [makespan, median] = *std::next(records.begin(), (std::ssize(records) - 1) / 2);
    made.measured =
        partition::Assessment::of(scenario, {.makespan = makespan, .runs = median.runs}, timesAlone(scenario));
    made.workgroupsByCore = median.workgroupsByCore;
    made.handOvers = median.handOvers;
    return made;
}

} // namespace tutti

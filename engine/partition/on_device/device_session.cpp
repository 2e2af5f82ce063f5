#include "partition/on_device/device_session.h"

#include "core/lists.h"
#include "core/parallel.h"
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
    if (const std::size_t queues = partition::withQueuesApart(scenario).subDevices.size();
        queues > DeviceSession::maxQueues) {
        throw Error::badInput(fmt::format("on a device, a scenario may have at most {} queues, and this one has {}",
                                          DeviceSession::maxQueues, withThousands(queues)),
                              {scenario.file});
    }
    return scenario;
}

/// Each writer before its readers.
std::vector<std::size_t> alongPipes(const Scenario& scenario) {
    std::vector<std::size_t> order;
    std::vector<bool> placed(scenario.kernels.size());
    const auto isPlaced = [&](std::size_t kernel) -> bool { return placed[kernel]; };
    for (std::size_t before = 1; order.size() != before;) {
        before = order.size();
        for (std::size_t kernel = 0; kernel < scenario.kernels.size(); ++kernel) {
            const auto starves = [&](const partition::Pipe& pipe) { return pipe.to == kernel && !isPlaced(pipe.from); };
            if (!isPlaced(kernel) && std::ranges::none_of(scenario.pipes, starves)) {
                order.push_back(kernel);
                placed[kernel] = true;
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

std::int64_t sixteenthsOf(const partition::Gpu& gpu, int sixteenths) {
    return std::max<std::int64_t>(gpu.units * sixteenths / 16 / gpu.step, 1) * gpu.step;
}

/// From the most down, so that the device is warm by the time that it is mostly idle.
std::vector<std::int64_t> sizesToMeasure(const partition::Gpu& gpu) {
    std::vector<std::int64_t> sizes;
    for (const int sixteenths : {16, 14, 12, 10, 8, 6, 4, 2, 1}) {
        addOnce(sizes, sixteenthsOf(gpu, sixteenths));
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

void fitLaunches(partition::Gpu& gpu, const TimeLatency::Reply& latencies) {
    const Time idle = percentile(latencies.besideArithmetic, 50);
    const Time loaded = percentile(latencies.besideCopy, 50);
    gpu.coldLaunch = std::max<Time>(idle - gpu.launch, 0);
    gpu.loadedLaunch = std::max<Time>(loaded - idle, 0);
    // A burst of other work on the host spoils only the stretches in which it falls.
    constexpr std::ptrdiff_t stretch = 40;
    std::vector<Time> highs;
    for (auto first = latencies.besideArithmetic.begin(); latencies.besideArithmetic.end() - first >= stretch;
         first += stretch) {
        highs.push_back(percentile(std::vector(first, first + stretch), 95));
    }
    gpu.launchJitter = std::max<Time>(percentile(highs, 50) - idle, 0);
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
    ask(LoadScenario{device_, formatScenario(scenario_), kernels_.instances(), kernels_.instanceOf()},
        patientLimit + limitFor(kernels_.kernelsByCode().size()));
    hostWorkgroups_ = ask(CountWorkgroups(), patientLimit);
}

Scenario DeviceSession::asBuilt(Scenario scenario) const {
    for (std::size_t number = 0; number < scenario.kernels.size(); ++number) {
        partition::Kernel& kernel = scenario.kernels[number];
        if (!kernel.code) {
            continue;
        }
        kernels_.describe(number, kernel);
        if (capabilitiesOf(device_).callsHostFunctions) { // A plain function's own loops are taken to spread evenly.
            kernel.workgroups =
                hostWorkgroups_[number] > 0 ? hostWorkgroups_[number] : 64 * device_.limits.computeUnits;
        }
    }
    return scenario;
}

Nanoseconds DeviceSession::limitFor(std::size_t kernels) const {
    return options_.limit * static_cast<std::int64_t>(1 + kernels / 256);
}

std::vector<Time> DeviceSession::measure(const partition::Gpu& gpu, const std::vector<TimedKernel>& kernels,
                                         std::vector<Calibration::Entry>& entries) {
    std::vector<Time> overheads;
    const auto measureOn = [&](std::int64_t size, const std::vector<std::size_t>& places) {
        const TimeAlone::Reply alone =
            ask(TimeAlone{size, listOf(places, [&](std::size_t place) { return kernels[place]; })},
                limitFor(places.size()));
        for (std::size_t number = 0; number < places.size(); ++number) {
            entries[places[number]].timings.push_back({alone.granted, alone.kernels[number].onDevice});
            overheads.push_back(alone.kernels[number].overhead);
        }
    };
    entries.assign(kernels.size(), {});
    std::vector<std::size_t> places(kernels.size());
    std::iota(places.begin(), places.end(), 0);
    const std::vector<std::int64_t> sizes = sizesToMeasure(gpu);
    for (const std::int64_t& size : sizes) {
        options_.progress("Measuring on " + counted(size, "CU"),
                          static_cast<double>(&size - sizes.data()) / static_cast<double>(sizes.size()));
        measureOn(size, places);
    }
    // A short kernel is often given the smallest part, on which its workgroups crowd as they do on no other.
    std::erase_if(places, [&](std::size_t place) {
        return kernels[place].probe || entries[place].timings.back().time > 500'000;
    });
    if (sizes.back() > gpu.step && !places.empty() && scenario_.pipes.empty()) {
        measureOn(gpu.step, places);
    }
    return overheads;
}

void DeviceSession::measureBeside(const partition::Gpu& gpu, const std::vector<TimedKernel>& kernels,
                                  std::vector<Calibration::Entry>& entries) {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < kernels.size(); ++place) {
        const TimedKernel& one = kernels[place];
        if (one.probe ? one.probe == Probe::Read : pipesOf(scenario_, one.kernel).empty()) {
            places.push_back(place);
        }
    }
    for (int sixteenths = 2; sixteenths < 16 && !places.empty(); sixteenths += 2) {
        const std::int64_t size = sixteenthsOf(gpu, sixteenths);
        options_.progress("Measuring beside a load, on " + counted(size, "CU"), sixteenths / 16.0);
        const TimeBeside::Reply reply =
            ask(TimeBeside{size, listOf(places, [&](std::size_t place) { return kernels[place]; })},
                limitFor(places.size()));
        for (std::size_t probe = 0; probe < reply.byProbe.size(); ++probe) {
            for (std::size_t number = 0; number < places.size(); ++number) {
                const TimeBeside::Entry& one = reply.byProbe[probe][number];
                entries[places[number]].beside.push_back({probe, reply.granted.at(0), reply.granted.at(1),
                                                          partition::withoutFloor(one.onDevice, one.floor),
                                                          one.probeSlowdown, one.duty});
            }
        }
    }
}

void DeviceSession::calibrateMemory(partition::Gpu& gpu) {
    const std::vector<TimedKernel> probes{{0, Probe::Copy}, {0, Probe::Read}, {0, Probe::Empty}};
    std::vector<Calibration::Entry> entries;
    measure(gpu, probes, entries);
    measureBeside(gpu, probes, entries);
    floor_ = std::ranges::min(entries[2].timings, {}, &partition::Timing::time).time;
    std::erase_if(entries[1].beside, [](const partition::TimingBeside& timing) { return timing.probe != 0; });
    probes_ = fitProbes(gpu, static_cast<double>(OwnKernels::copiedBytes(device_)), entries[0].timings,
                        entries[1].timings, entries[1].beside);
    gpu.bytesPerNanosecond = toFourDigits(gpu.bytesPerNanosecond);
    gpu.knee = toFourDigits(gpu.knee);
}

void DeviceSession::fit(Scenario& scenario, const std::vector<std::size_t>& group, Calibration::Entry& entry) const {
    partition::Kernel fitted = scenario.kernels[group.front()];
    fitKernel(scenario.gpu, fitted, entry.timings, floor_);
    if (!entry.beside.empty()) {
        entry.worstErrorBeside = fitContention(scenario.gpu, fitted, probes_, entry.timings, floor_, entry.beside);
    }
    entry.worstError = worstErrorAlone(scenario.gpu, fitted, entry.timings, floor_);
    for (const std::size_t number : group) {
        scenario.kernels[number].work = fitted.work;
        for (const auto figure : {&partition::Kernel::share, &partition::Kernel::bytes, &partition::Kernel::knee,
                                  &partition::Kernel::bandwidthSensitivity, &partition::Kernel::latencySensitivity}) {
            scenario.kernels[number].*figure = toFourDigits(fitted.*figure);
        }
    }
}

Calibration DeviceSession::calibrate() {
    Calibration made{asBuilt(scenario_), std::vector<Calibration::Entry>(scenario_.kernels.size())};
    moveToGpu(made.scenario, partition::Gpu::of(device_));
    partition::Gpu& gpu = made.scenario.gpu;
    gpu.calibratedOn = device_.id;
    gpu.plainFunctions = capabilitiesOf(device_).callsHostFunctions && !byWorkgroups();
    std::map<std::size_t, const std::vector<std::size_t>*> groups; // By their first kernels.
    for (const std::vector<std::size_t>& group : kernels_.kernelsByCode()) {
        groups[group.front()] = &group;
    }
    std::vector<TimedKernel> kernels;
    for (const std::size_t kernel : alongPipes(scenario_)) {
        if (groups.contains(kernel)) {
            kernels.push_back({kernel});
        }
    }
    checkFitsAfterCalibration(made.scenario, device_);
    const bool sharesMemory = device_.type == DeviceType::Gpu && sizesToMeasure(gpu).size() >= 4;
    if (sharesMemory) {
        calibrateMemory(gpu);
    }
    if (kernels.empty()) { // The cost of a launch is wanted all the same.
        kernels.push_back({0, Probe::Empty});
    }
    std::vector<Calibration::Entry> entries;
    gpu.launch = percentile(measure(gpu, kernels, entries), 50) + floor_;
    if (sharesMemory) {
        measureBeside(gpu, kernels, entries);
        fitLaunches(gpu, ask(TimeLatency(), options_.limit));
    }
    options_.progress("Fitting", 0);
    forEachInParallel(groups.size(), [&](std::size_t place) {
        throwIfStopped(control_.stopToken());
        const std::vector<std::size_t>& group = *groups.at(kernels[place].kernel);
        fit(made.scenario, group, entries[place]);
        for (const std::size_t kernel : group) {
            made.kernels[kernel] = entries[place];
        }
    });
    return made;
}

std::vector<std::size_t> DeviceSession::sharersOf(std::size_t kernel) const {
    std::vector<std::size_t> sharers;
    for (std::size_t other = 0; other < scenario_.kernels.size(); ++other) {
        if (kernels_.instanceOf()[other] == kernels_.instanceOf()[kernel]) {
            sharers.push_back(other);
        }
    }
    return sharers;
}

void DeviceSession::reconfigure(std::size_t kernel, const Configuration& configuration) {
    ask(ReplaceVariant{kernel, kernels_.reconfigure(kernel, configuration)}, options_.limit);
    hostWorkgroups_ = ask(CountWorkgroups(), options_.limit);
}

Scenario DeviceSession::recalibrate(Scenario scenario, std::size_t kernel) {
    const std::vector<std::size_t> group = sharersOf(kernel);
    const Scenario built = asBuilt(scenario);
    for (const std::size_t number : group) {
        scenario.kernels[number] = built.kernels[number];
    }
    const std::vector<TimedKernel> kernels{{group.front()}};
    std::vector<Calibration::Entry> entries;
    measure(scenario.gpu, kernels, entries);
    if (!probes_.empty()) {
        measureBeside(scenario.gpu, kernels, entries);
    }
    fit(scenario, group, entries[0]);
    return scenario;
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
    if (const std::size_t queues = layout.queuesInPool(); queues > 1) {
        const auto plain = std::ranges::find(hostWorkgroups_, 0) - hostWorkgroups_.begin();
        throw Error::badInput(
            capabilitiesOf(device_).callsHostFunctions
                ? fmt::format("cores are handed over only between workgroups, and '{}' has none: write "
                              "it with for_each_workgroup, or use fixed sub-devices",
                              scenario.kernels[plain].name)
                : fmt::format("{} cannot run an adaptive pool of {}. {} Use fixed sub-devices, or let "
                              "the planner choose them",
                              device_.id, counted(queues, "queue"), describeParts(device_)),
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
    const std::vector<std::int64_t> granted = ask(request, limitFor(scenario.kernels.size()));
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
    const std::vector<Time> alone = timesAlone(scenario);
    const std::vector<partition::Assessment> all = listOf(records, [&](const auto& pass) {
        return partition::Assessment::of(scenario, {.makespan = pass.first, .runs = pass.second.runs}, alone);
    });
    const std::ptrdiff_t middle = (std::ssize(records) - 1) / 2;
    const PassRecord& median = std::next(records.begin(), middle)->second;
    made.measured = all.at(middle);
    // The makespan says nothing of how typical a pass's latencies were, so each figure is its own median.
    for (std::size_t kernel = 0; kernel < scenario.kernels.size(); ++kernel) {
        const auto medianOf = [&](auto figure) {
            return percentile(listOf(all, [&](const auto& pass) { return pass.kernels[kernel].*figure; }), 50);
        };
        partition::KernelVerdict& verdict = made.measured.kernels[kernel];
        if (scenario.kernels[kernel].repeats > 1) {
            verdict.medianLatency = medianOf(&partition::KernelVerdict::medianLatency);
            verdict.latency95 = medianOf(&partition::KernelVerdict::latency95);
            verdict.worstLatency = medianOf(&partition::KernelVerdict::worstLatency);
            verdict.missedDeadlines = medianOf(&partition::KernelVerdict::missedDeadlines);
        }
    }
    made.workgroupsByCore = median.workgroupsByCore;
    made.handOvers = median.handOvers;
    made.standIns = static_cast<std::size_t>(std::ranges::count(kernels_.instanceOf(), partition::nobody));
    return made;
}

} // namespace tutti

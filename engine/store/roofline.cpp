#include "store/roofline.h"

#include "core/text.h"
#include "store/records.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

/// Nsight Compute speaks of latency when neither the memory system nor the arithmetic units are this busy.
constexpr double busyShare = 0.6;
/// Without counters, a kernel that is further than this from every ceiling is taken to wait on latency. Ordinary code
/// gets much less of a CPU's peak, which takes the widest vectors on every core.
constexpr double farOnGpu = 0.25;
constexpr double farOnCpu = 0.03;
/// A ceiling that is nearer than this says more about the bound than the machine code does.
constexpr double tellingShare = 0.25;
/// Ceilings are measured too, so a kernel may pass one by this much.
constexpr double measuringSlack = 1.15;

constexpr std::array workSourceNames{"", "buffers", "counters", "project"};

Work workFromJson(const Json& json) {
    const auto* name = std::ranges::find(workSourceNames, json.at("from").get<std::string>());
    return {json.at("amount"), name == workSourceNames.end() ? WorkSource::Unknown
                                                             : static_cast<WorkSource>(name - workSourceNames.begin())};
}

Json workJson(const Work& work) {
    return {{"amount", work.amount}, {"from", nameOf(work.source)}};
}

std::string tensorTypeFor(const std::string& type) {
    if (type.starts_with("float8")) {
        return "float8";
    }
    return type == "uint8" ? "int8" : type;
}

/// Null if the kernel does not run on tensor cores whose rate is known.
const double* tensorRateOf(const Roofline& roofline) {
    const auto found = roofline.ceilings.tensorCores.find(tensorTypeFor(roofline.type));
    return roofline.usesTensorCores && found != roofline.ceilings.tensorCores.end() ? &found->second : nullptr;
}

/// A type that has no ceiling of its own is computed in a wider one.
std::string arithmeticTypeOf(const Roofline& roofline) {
    const std::string& type = roofline.type;
    if (roofline.ceilings.arithmetic.contains(type)) {
        return type;
    }
    if (type.find("float") == std::string::npos) {
        return "int32";
    }
    return roofline.ceilings.arithmetic.contains("float16") && type == "bfloat16" ? "float16" : "float32";
}

/// The shortest time that the ceilings allow, with every doubt in the kernel's favour. Even with cold caches, what a
/// kernel writes can still be in the cache when it ends.
double shortestPossible(const Roofline& roofline, bool coldCaches) {
    const Ceilings& ceilings = roofline.ceilings;
    const double bytes = roofline.bytes.amount;
    const double footprint = std::min(bytes, roofline.footprint);
    const auto cache = static_cast<double>(ceilings.cacheBytes());
    double shortest = bytes / ceilings.bandwidthFor(footprint / 2);
    if (coldCaches) {
        shortest = std::max(shortest, (footprint - std::min(cache, footprint / 2)) / ceilings.memoryBandwidth());
    }
    const std::optional<double> peak = roofline.peakRate();
    return std::max(shortest, peak ? roofline.flops.amount / *peak : 0);
}

/// Counters tell better than the roofline what a kernel waits for. They give the share too, unless the project has said
/// which work is useful.
void applyCounters(ShareOfLimit& limit, const Roofline& roofline, const BusyUnits& used) {
    const double busiest = std::max(used.compute, used.memory);
    const std::string unit = used.memory > used.compute ? used.memoryUnit : "the compute units";
    const Bound side = used.memory > used.compute ? Bound::Memory : Bound::Compute;
    const bool workIsGiven =
        roofline.flops.source == WorkSource::Project || roofline.bytes.source == WorkSource::Project;
    if (busiest > limit.share && !workIsGiven) {
        limit = {.nearest = ShareOfLimit::Nearest::BusiestUnit,
                 .share = busiest,
                 .ceiling = "the peak of " + unit,
                 .rates = busiest > limit.share + 0.1 ? "but " + limit.brief() : "",
                 .workFrom = WorkSource::Counters};
    } else if (busiest > limit.share + 0.1 && !limit.ceiling.starts_with(unit)) {
        limit.busiest = fmt::format("{}, at {}", unit, formatPercent(busiest));
    }
    if (busiest >= busyShare) {
        limit.bound = side;
    } else if (limit.share < busyShare + 0.1) { // A measured ceiling lies a little under the counters' peak.
        limit.bound = Bound::Latency;
    }
}

} // namespace

const char* nameOf(WorkSource source) {
    return workSourceNames.at(static_cast<std::size_t>(source));
}

const char* labelOf(WorkSource source) {
    constexpr std::array labels{"", "the buffers' sizes", "counters", "the project"};
    return labels.at(static_cast<std::size_t>(source));
}

const char* nameOf(Bound bound) {
    constexpr std::array names{"memory", "compute", "latency"};
    return names.at(static_cast<std::size_t>(bound));
}

double Roofline::bandwidth(bool coldCaches) const {
    // Counters give the bytes that reached the memory.
    return coldCaches || bytes.source == WorkSource::Counters
               ? ceilings.memoryBandwidth()
               : ceilings.bandwidthFor(std::min(footprint, bytes.amount));
}

std::optional<double> Roofline::peakRate() const {
    if (const double* rate = tensorRateOf(*this)) {
        return *rate;
    }
    const auto found = ceilings.arithmetic.find(arithmeticTypeOf(*this));
    if (found == ceilings.arithmetic.end() || (usesTensorCores && ceilings.tensorCores.empty())) {
        return std::nullopt;
    }
    return found->second;
}

bool Roofline::isInCache(bool coldCaches) const {
    return bandwidth(coldCaches) > ceilings.memoryBandwidth() &&
           std::min(footprint, bytes.amount) < 1.4 * static_cast<double>(ceilings.cacheBytes());
}

std::string Roofline::bandwidthName(bool coldCaches) const {
    return isInCache(coldCaches) ? "the cache's bandwidth" : "the memory's bandwidth";
}

std::string Roofline::peakRateName() const {
    return tensorRateOf(*this) != nullptr ? fmt::format("the tensor cores' {} rate", tensorTypeFor(type))
                                          : fmt::format("the {} arithmetic rate", arithmeticTypeOf(*this));
}

std::string Roofline::describeWork() const {
    const std::string doubt = ceilings.disturbed ? "; the ceilings may be low, since other programs ran meanwhile" : "";
    if (flops.source == WorkSource::Unknown) {
        return fmt::format(R"(bytes from {}; arithmetic is not counted, since the project gives no "flops"{})",
                           labelOf(bytes.source), doubt);
    }
    return flops.source == bytes.source ? fmt::format("operations and bytes from {}{}", labelOf(flops.source), doubt)
                                        : fmt::format("operations from {}, bytes from {}{}", labelOf(flops.source),
                                                      labelOf(bytes.source), doubt);
}

Json toJson(const Roofline& roofline) {
    Json json{{"ceilings", toJson(roofline.ceilings)},
              {"flops", workJson(roofline.flops)},
              {"bytes", workJson(roofline.bytes)},
              {"footprint", roofline.footprint},
              {"type", roofline.type},
              {"tensor_cores", roofline.usesTensorCores},
              {"mostly_computes", roofline.mostlyComputes}};
    if (const std::optional<BusyUnits>& used = roofline.busy) {
        json["busy"] = {{"configuration", toJson(used->configuration)},
                        {"compute", used->compute},
                        {"memory", used->memory},
                        {"memory_unit", used->memoryUnit}};
    }
    return json;
}

Roofline rooflineFromJson(const Json& json) {
    Roofline roofline{.ceilings = ceilingsFromJson(json.at("ceilings"))};
    roofline.flops = workFromJson(json.at("flops"));
    roofline.bytes = workFromJson(json.at("bytes"));
    roofline.footprint = json.at("footprint");
    roofline.type = json.at("type");
    roofline.usesTensorCores = json.at("tensor_cores");
    roofline.mostlyComputes = json.value("mostly_computes", false);
    if (json.contains("busy")) {
        const Json& stored = json["busy"];
        BusyUnits& used = roofline.busy.emplace();
        used.configuration = namedValuesFromJson(stored.at("configuration"));
        used.compute = stored.at("compute");
        used.memory = stored.at("memory");
        used.memoryUnit = stored.at("memory_unit");
    }
    return roofline;
}

std::optional<ShareOfLimit> ShareOfLimit::of(const Experiment& experiment, const Result& result) {
    return result.ok() ? of(experiment, result.configuration, result.timing.median) : std::nullopt;
}

std::optional<ShareOfLimit> ShareOfLimit::of(const Experiment& experiment, const Configuration& configuration,
                                             Nanoseconds time) {
    if (!experiment.roofline || time.count() <= 0) {
        return std::nullopt;
    }
    const Roofline& roofline = *experiment.roofline;
    const bool cold = experiment.coldCaches().value_or(false);
    const auto nanoseconds = static_cast<double>(time.count());
    const auto against = [&](Nearest nearest, const Work& work, double peak, std::string name) {
        const double rate = work.amount / nanoseconds;
        const bool moves = nearest == Nearest::Bandwidth;
        return ShareOfLimit{
            nearest,         rate / peak,
            std::move(name), fmt::format("{} of {} {}", formatRate(rate), formatRate(peak), moves ? "GB/s" : "GFLOP/s"),
            work.source,     moves ? Bound::Memory : Bound::Compute};
    };
    std::vector<ShareOfLimit> limits{
        against(Nearest::Bandwidth, roofline.bytes, roofline.bandwidth(cold), roofline.bandwidthName(cold))};
    if (const std::optional<double> peak = roofline.peakRate()) {
        limits.push_back(against(Nearest::Arithmetic, roofline.flops, *peak, roofline.peakRateName()));
    }
    const Nanoseconds launch = roofline.ceilings.launch;
    limits.push_back({Nearest::Launch, std::min(1.0, static_cast<double>(launch.count()) / nanoseconds),
                      "the speed of an empty kernel", "which takes " + formatDuration(launch)});

    ShareOfLimit limit = std::ranges::max(limits, {}, &ShareOfLimit::share);
    if (roofline.busy &&
        std::ranges::is_permutation(roofline.busy->configuration, withNames(experiment.parameters, configuration))) {
        applyCounters(limit, roofline, *roofline.busy);
    } else if (roofline.mostlyComputes && limit.share < tellingShare) {
        limit.bound = Bound::Compute;
    } else if (limit.share < (experiment.device.type == DeviceType::Cpu ? farOnCpu : farOnGpu)) {
        limit.bound = Bound::Latency;
        limit.mayCompute = roofline.flops.source == WorkSource::Unknown;
    }
    limit.suspect = static_cast<double>((time + experiment.timerStep()).count()) * measuringSlack <
                    shortestPossible(roofline, cold);
    return limit;
}

std::string ShareOfLimit::brief() const {
    return fmt::format("{} of {}", formatPercent(share), ceiling);
}

std::string ShareOfLimit::describe() const {
    const std::string text = rates.empty() ? brief() : fmt::format("{} ({})", brief(), rates);
    if (suspect) {
        return text + ", which is suspect";
    }
    if (mayCompute) {
        return text + "; bound by latency, or by arithmetic that is not counted";
    }
    return fmt::format("{}; bound by {}{}{}", text, nameOf(bound), busiest.empty() ? "" : ", and busiest in ", busiest);
}

std::string formatPercent(double share) {
    return share < 0.1 ? fmt::format("{:.2g}%", 100 * share) : withThousands(std::llround(100 * share)) + "%";
}

Json limitJson(const Experiment& experiment, const std::optional<ShareOfLimit>& limit) {
    Json json;
    for (const char* key : {"bound", "share_of_limit", "limit", "suspect", "flops_from", "bytes_from"}) {
        json[key] = nullptr;
    }
    if (limit && experiment.roofline) {
        const Roofline& roofline = *experiment.roofline;
        json.update({{"bound", nameOf(limit->bound)},
                     {"share_of_limit", std::min(limit->share, 1.0)},
                     {"limit", limit->ceiling},
                     {"suspect", limit->suspect},
                     {"bytes_from", nameOf(roofline.bytes.source)}});
        if (roofline.flops.source != WorkSource::Unknown) {
            json["flops_from"] = nameOf(roofline.flops.source);
        }
    }
    return json;
}

} // namespace tutti

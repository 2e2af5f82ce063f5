// Words the largest losses. Each rule proposes at most one finding.
#include "trace/analysis/findings.h"

#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::trace {
namespace {

constexpr std::size_t mostFindings = 8;
/// A loss is worth a sentence from this share of the trace.
constexpr Time leastShare = 100;

class Rules {
public:
    Rules(const Analyser& analyser, const Analysis& analysis, std::string_view scope)
        : analyser_(analyser), trace_(analyser.trace()), analysis_(analysis), scope_(scope),
          kernels_(thoseWhere(analysis.kernels(),
                              [this](const NameStatistics& own) { return !trace_.families[own.family].isCollective; })),
          noun_(analysis.computeKind == Kind::Kernel ? "kernel" : "slice") {}

    std::vector<Finding> apply() && {
        for (const IdleCause cause : idleCauses) {
            idleTime(cause);
        }
        if (!kernels_.empty()) {
            largestKernel();
            outlier();
        }
        hostOnPath();
        exposedCommunication();
        straggler();
        if (std::optional<Finding> finding = findMisalignedProducts(analyser_, analysis_)) {
            propose(finding->time, std::move(finding->sentence), finding->evidence);
        }
        std::ranges::stable_sort(found_, std::greater(), &Finding::time);
        found_.resize(std::min(found_.size(), mostFindings));
        return std::move(found_);
    }

private:
    Time whole() const { return analysis_.span.length(); }
    Time deviceCount() const { return std::max<Time>(1, std::ssize(analysis_.use.devices)); }
    std::string amount(Time time) const {
        return fmt::format("{} ({} of {})", formatDuration(time), showShare(time, whole()), scope_);
    }

    void propose(Time time, std::string sentence, Evidence evidence) {
        if (time > 0 && time >= whole() / leastShare) {
            found_.push_back({std::move(sentence), time, evidence});
        }
    }

    std::string why(IdleCause cause) const {
        switch (cause) {
        case IdleCause::Host:
            return analysis_.computeKind == Kind::Kernel ? ", waiting for the host to give it work" : " between slices";
        case IdleCause::Copy:
            return ", waiting for copies that no computation hides";
        case IdleCause::Dependency:
            return ", waiting for work elsewhere";
        case IdleCause::Latency:
            return fmt::format(" before {}s that were ready to run; fewer and longer ones would lose less", noun_);
        default:
            return fmt::format(" after its last {}", noun_);
        }
    }

    void idleTime(IdleCause cause) {
        const std::vector<DeviceUse>& devices = analysis_.use.devices;
        if (devices.empty()) {
            return;
        }
        const auto lost = [cause](const DeviceUse& device) { return device.idleFor(cause).total; };
        const DeviceUse& worst = *std::ranges::max_element(devices, {}, lost);
        Time mean = 0;
        for (const DeviceUse& device : devices) {
            mean += lost(device) / deviceCount();
        }
        std::string sentence =
            fmt::format("{} is idle for {}{}.", shortName(worst.name), amount(lost(worst)), why(cause));
        const Range longest = worst.idleFor(cause).longest;
        if (cause == IdleCause::Host && longest.start == analysis_.span.start) {
            sentence += fmt::format(" Of that, {} is at the very start.", formatDuration(longest.length()));
        } else if (formatDuration(longest.length()) != formatDuration(lost(worst))) {
            sentence += fmt::format(" The longest stretch is {}.", formatDuration(longest.length()));
        }
        if (cause == IdleCause::Copy && !analysis_.use.copies.empty()) {
            const CopyUse& copy = *std::ranges::max_element(analysis_.use.copies, {},
                                                            [](const CopyUse& c) { return c.total - c.overlapped; });
            const std::optional<double> rate = copy.gigabytesPerSecond();
            sentence += fmt::format(" The largest part is {}{}.", shortName(copy.name),
                                    rate ? fmt::format(", at {:.1f} GB/s", *rate) : "");
        }
        if (devices.size() > 1) {
            sentence += fmt::format(" The mean of the {} is {}.",
                                    counted(devices.size(), analysis_.computeKind == Kind::Kernel ? "device" : "track"),
                                    showShare(mean, whole()));
        }
        propose(mean, std::move(sentence), {longest, worst.track});
    }

    void largestKernel() {
        const NameStatistics& top = *std::ranges::max_element(kernels_, {}, &NameStatistics::self);
        Time all = 0;
        for (const NameStatistics& kernel : kernels_) {
            addTo(all, kernel.self);
        }
        std::string sentence =
            fmt::format("{} takes {} of all {} time: {} in {}.", shortName(top.name), showShare(top.self, all),
                        analysis_.communication.collectives.empty() ? noun_ : "computing", formatDuration(top.self),
                        counted(top.count, "run"));
        for (const CriticalPath::Share& share : analysis_.path.shares) {
            if (analysis_.path.knowsDependencies && share.name == top.name && share.kind == top.kind) {
                sentence += fmt::format(" Of that, {} is on the critical path.", formatDuration(share.time));
            }
        }
        if (const SliceRef launcher = analyser_.launches().operatorOf(top.longestSlice)) {
            const std::string& name = trace_.families[trace_.labelOf(launcher).family].name;
            sentence +=
                fmt::format(" {} is launched by {}.", top.count == 1 ? "It" : "Its longest run",
                            trimmed(shortName(name) + ' ' + shortName(analyser_.launches().shapesOf(launcher).text())));
        }
        found_.push_back({std::move(sentence), top.self / deviceCount(), Evidence::of(trace_, top.longestSlice)});
    }

    void outlier() {
        const auto excess = [](const NameStatistics& own) {
            return own.count >= 5 && own.longest / 3 > own.median ? own.longest - own.median : 0;
        };
        const NameStatistics& worst = *std::ranges::max_element(kernels_, {}, excess);
        propose(excess(worst) / deviceCount(),
                fmt::format("One run of {} takes {}, where its median is {}.", shortName(worst.name),
                            formatDuration(worst.longest), formatDuration(worst.median)),
                Evidence::of(trace_, worst.longestSlice));
    }

    void hostOnPath() {
        const auto& shares = analysis_.path.shares;
        const auto top = std::ranges::find_if(shares, [](const auto& share) { return !isDeviceWork(share.kind); });
        if (analysis_.computeKind == Kind::Kernel && analysis_.path.knowsDependencies && top != shares.end()) {
            propose(top->time,
                    fmt::format("On the host, {} holds up the critical path most, for {}.", shortName(top->name),
                                amount(top->time)),
                    Evidence::of(trace_, top->longest.slice));
        }
    }

    void exposedCommunication() {
        const std::vector<DeviceUse>& devices = analysis_.use.devices;
        if (analysis_.communication.collectives.empty()) {
            return;
        }
        const DeviceUse& worst = *std::ranges::max_element(devices, {}, &DeviceUse::exposed);
        const CollectiveUse& largest = analysis_.communication.collectives.front();
        std::string sentence =
            fmt::format("{} communicates with no computation beside it for {}, which is {} of its busy time.",
                        shortName(worst.name), amount(worst.exposed()), showShare(worst.exposed(), worst.busy));
        sentence += fmt::format(" The largest collective is {}", shortName(trace_.families[largest.family].name));
        if (largest.waiting > 0) {
            sentence += fmt::format(", which waits for other ranks during {} of its time",
                                    showShare(largest.waiting, largest.total));
        }
        Time mean = 0;
        for (const DeviceUse& device : devices) {
            mean += device.exposed() / deviceCount();
        }
        propose(mean, sentence + '.', Evidence::of(trace_, largest.example));
    }

    void straggler() {
        if (const std::optional<Straggler>& slowest = analysis_.communication.slowest) {
            const DeviceWaits& waits = analysis_.communication.devices[slowest->device];
            propose(
                slowest->delay,
                fmt::format(
                    "The others wait for rank {}, which is the last to arrive at {} of {} and costs them {} each. {}",
                    analysis_.use.devices[slowest->device].rank, withThousands(waits.timesLast),
                    counted(analysis_.communication.matched, "collective"), amount(slowest->delay), slowest->cause),
                Evidence::of(trace_, waits.longestWaitForIt));
        }
    }

    const Analyser& analyser_;
    const Trace& trace_;
    const Analysis& analysis_;
    std::string_view scope_;
    std::vector<NameStatistics> kernels_;
    const char* noun_;
    std::vector<Finding> found_;
};

} // namespace

std::vector<Finding> findLosses(const Analyser& analyser, const Analysis& analysis, std::string_view scope) {
    return Rules(analyser, analysis, scope).apply();
}

} // namespace tutti::trace

#include "capture/confirm.h"

#include "capture/edits.h"
#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

using Job = probe::Order::Job;

/// The kernel's launches in one run.
struct KernelInRun {
    std::size_t launches = 0;
    Nanoseconds time{};
    std::vector<std::size_t> matches; ///< For each swap.
    Nanoseconds unmatchedTime{};
    std::map<std::string, std::size_t> reasons; ///< Why launches match no swap, and how many.
};

/// Whether the driver ran what the probe put into its call.
bool ranAsSwapped(const TimedLaunch& launch, const probe::Swap& swap) {
    constexpr std::uint32_t fewestReported = 16; // CUPTI says that of any kernel with fewer registers.
    const auto registers = [&](std::uint32_t count) { return std::max(count, fewestReported); };
    return launch.made().language != Language::Cuda ||
           (std::ranges::equal(launch.ran->grid, swap.launch.grid) &&
            std::ranges::equal(launch.ran->block, swap.launch.block) &&
            registers(launch.ran->registers) == registers(launch.logged->registers));
}

KernelInRun kernelIn(const RunLog& log, const probe::Order& order) {
    KernelInRun found{.matches = std::vector<std::size_t>(order.swaps.size())};
    const std::vector<KernelCost> costs = kernelCostsIn(log);
    const KernelCost* named = findBy(costs, &KernelCost::symbol, order.kernel);
    KernelCost unseen = named != nullptr ? *named : KernelCost(); // What remains was launched with no call of its own.
    for (const TimedLaunch& launch : launchesOf(log, order.kernel)) {
        const std::optional<std::size_t> swap = launch.logged->swap;
        if (swap && order.job == Job::Swap && !ranAsSwapped(launch, order.swaps.at(*swap))) {
            throw Error::failure(
                "this driver ran another launch than the one that was put in its call, so no kernel can be swapped");
        }
        if (log.processes[launch.process].all.names.at(launch.ran->name) == order.kernel) {
            --unseen.launches;
            unseen.time -= launch.time();
        }
        ++found.launches;
        found.time += Nanoseconds(launch.time());
        found.unmatchedTime += Nanoseconds(swap ? 0 : launch.time());
        ++(swap ? found.matches.at(*swap) : found.reasons[launch.made().obstacle]);
    }
    if (unseen.launches > 0) {
        found.launches += unseen.launches;
        found.time += Nanoseconds(unseen.time);
        found.unmatchedTime += Nanoseconds(unseen.time);
        found.reasons["they are part of a CUDA graph"] += unseen.launches;
    }
    return found;
}

class Confirmer {
public:
    Confirmer(const Project& project, const UserProgram& program, const ProgramConsole& console,
              const RunControl& control)
        : project_(project), record_(CaptureRecord::of(project)), console_(console), control_(control),
          program_(program, console, control), done_{record_.kernel, program.name()} {}

    Confirmation confirm(std::size_t rounds) && {
        planSwaps();
        for (std::size_t round = 0; round < rounds && (round == 0 || done_.replaced > 0); ++round) {
            for (const bool swaps :
                 {round % 2 == 1, round % 2 == 0}) { // Neither way always finds the other's warm caches.
                console_.tell(
                    fmt::format("Round {} of {}, {} the winner…", round + 1, rounds, swaps ? "with" : "without"));
                measure(swaps);
            }
            if (exits_[false].status() != exits_[true].status()) {
                throw Error::failure(
                    fmt::format("without the winner the program {}, and with it the program {}; do not use this winner",
                                exits_[false].describe(), exits_[true].describe()));
            }
        }
        explain();
        if (done_.replaced > 0) {
            done_.save(project_.folder());
        }
        return std::move(done_);
    }

private:
    void planSwaps() {
        console_.tell("Building the winner…");
        std::optional<Error> firstRefusal;
        for (const CapturedShape& shape : record_.shapes) {
            try {
                planned_.push_back(planSwap(project_, record_, shape, control_));
            } catch (const Error& error) {
                firstRefusal = firstRefusal.value_or(error);
                done_.notes.push_back(
                    fmt::format("The size {} is not swapped: {}.", toText(shape.size), error.cause()));
            }
        }
        if (planned_.empty()) {
            const Location& where = firstRefusal.value().where();
            throw Error(firstRefusal->kind(), where.file.empty() ? Location{project_.file} : where,
                        firstRefusal->cause());
        }
        order_.kernel = record_.shapes.front().pattern.function;
        order_.swaps = listOf(planned_, &PlannedSwap::swap);
    }

    void measure(bool swaps) {
        order_.job = swaps ? Job::Swap : Job::Compare;
        const RunLog log = program_.run(order_);
        control_.checkpoint();
        if (!log.problems.empty() || !log.whyEmpty().empty()) {
            throw Error::failure(log.problems.empty() ? log.whyEmpty() : join(log.problems, "; "));
        }
        exits_[swaps] = log.exit;
        const KernelInRun kernel = kernelIn(log, order_);
        (swaps ? done_.kernelTimes.after : done_.kernelTimes.before).push_back(kernel.time);
        (swaps ? done_.programTimes.after : done_.programTimes.before).emplace_back(log.end - log.start);
        if (swaps) {
            swapped_ = kernel;
            done_.launches = kernel.launches;
            done_.replaced = 0;
            std::ranges::for_each(kernel.matches, [this](std::size_t count) { done_.replaced += count; });
        } else {
            launchesBefore_ = kernel.launches;
        }
    }

    void explain() {
        done_.predictedBefore = done_.predictedAfter = swapped_.unmatchedTime;
        for (std::size_t place = 0; place < planned_.size(); ++place) {
            const PlannedSwap& planned = planned_[place];
            if (const auto count = static_cast<Time>(swapped_.matches[place]); count > 0) {
                done_.predictedBefore += count * planned.originalTime;
                done_.predictedAfter += count * planned.time;
                done_.winners.push_back({toText(planned.task.size),
                                         toText(withNames(planned.task.space.parameters(), planned.winner)),
                                         editsFor(planned, record_)});
            }
        }
        if (done_.launches == 0) {
            done_.notes.push_back(fmt::format("The program never launched {}.", record_.kernel));
        }
        for (const auto& [reason, count] : swapped_.reasons) {
            done_.notes.push_back(
                fmt::format("Left as they were: {} of the launches, because {}.", withThousands(count), reason));
        }
        if (!swapped_.reasons.empty() && !done_.edits().empty()) {
            done_.notes.emplace_back(
                "An edit would change those launches too, and nothing has verified the winner for them.");
        }
        if (launchesBefore_ != done_.launches) {
            done_.notes.push_back(fmt::format(
                "Without the winner, the program made {} of its launches, so the two times are not of the same work.",
                withThousands(launchesBefore_)));
        }
        if (!exits_[true].succeeded()) {
            done_.notes.push_back(fmt::format("With and without the winner, the program {}.", exits_[true].describe()));
        }
    }

    const Project& project_;
    CaptureRecord record_;
    const ProgramConsole& console_;
    const RunControl& control_;
    ProbedProgram program_;
    Confirmation done_;
    std::vector<PlannedSwap> planned_;
    probe::Order order_;
    std::map<bool, Exit> exits_; ///< Of the latest runs, by whether they swapped.
    KernelInRun swapped_;
    std::size_t launchesBefore_ = 0;
};

} // namespace

Confirmation confirmWinners(const Project& project, const UserProgram& program, std::size_t rounds,
                            const ProgramConsole& console, const RunControl& control) {
    return Confirmer(project, program, console, control).confirm(rounds);
}

} // namespace tutti::capture

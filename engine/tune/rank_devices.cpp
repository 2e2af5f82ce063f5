#include "tune/rank_devices.h"

#include "core/hash.h"
#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"
#include "kernel/remote/remote_measure_queue.h"
#include "worker/remote/mpi_job.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

std::string likenessOf(const DeviceInfo& device) {
    return dumpJson(
        {device.backend, device.name, device.architecture, device.driver, device.compiler, device.limits.computeUnits});
}

bool answersTo(const DeviceInfo& device, const std::string& name) {
    return name == "all" || lowerCase(name) == device.backend ||
           (name.find(':') != name.npos && DeviceId::parse(name).text() == device.id);
}

std::function<bool(const DeviceInfo&)> choiceOf(const std::vector<RankFacts>& ranks,
                                                const std::vector<std::string>& wanted) {
    std::vector<DeviceInfo> all;
    std::set<std::string> ids;
    for (const RankFacts& rank : ranks) {
        append(all, rank.devices);
        std::ranges::transform(rank.devices, std::inserter(ids, ids.end()), &DeviceInfo::id);
    }
    for (const std::string& name : wanted.empty() ? std::vector<std::string>{"all"} : wanted) {
        if (std::ranges::none_of(all, [&](const DeviceInfo& device) { return answersTo(device, name); })) {
            throw Error::badInput(
                fmt::format("no rank has a device {}that can run the kernel{}; `tutti devices` on a node says why",
                            name == "all" ? "" : "'" + name + "' ",
                            ids.empty() ? "" : ", only " + join({ids.begin(), ids.end()}, ", ")));
        }
    }
    if (wanted.empty()) {
        const DeviceInfo best = std::ranges::min(all, {}, [](const auto& one) { return one.type == DeviceType::Cpu; });
        return [best](const DeviceInfo& device) { return device.backend == best.backend && device.type == best.type; };
    }
    return [wanted](const DeviceInfo& device) {
        return std::ranges::any_of(wanted, [&](const std::string& name) { return answersTo(device, name); });
    };
}

/// By host and hardware, the rank that drives each GPU: of those that see it, the one with the fewest so far.
std::map<std::pair<std::string, std::string>, std::size_t>
ownersOf(const std::vector<RankFacts>& ranks, const std::function<bool(const DeviceInfo&)>& chosen) {
    std::map<std::pair<std::string, std::string>, std::set<std::size_t>> viewers;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const DeviceInfo& device : ranks[rank].devices) {
            if (device.hardware != hostHardware && chosen(device)) {
                viewers[{ranks[rank].host, device.hardware}].insert(rank);
            }
        }
    }
    std::map<std::pair<std::string, std::string>, std::size_t> owners;
    std::vector<std::size_t> owned(ranks.size());
    for (const auto& [gpu, seeing] : viewers) {
        ++owned[owners[gpu] = std::ranges::min(seeing, {}, [&](std::size_t rank) { return owned[rank]; })];
    }
    return owners;
}

std::size_t ranksSharingCores(const std::vector<RankFacts>& ranks, std::size_t rank) {
    const RankFacts& own = ranks[rank];
    return std::ranges::count_if(ranks, [&](const RankFacts& other) {
        return other.host == own.host && std::ranges::find_first_of(own.cores, other.cores) != own.cores.end();
    });
}

/// A rank's share of the cores that it has in common with others.
unsigned coresFor(const std::vector<RankFacts>& ranks, std::size_t rank) {
    return std::max<std::size_t>(ranks[rank].cores.size() / std::max<std::size_t>(ranksSharingCores(ranks, rank), 1),
                                 1);
}

/// An experiment replaces an earlier one with its device's id and name, so groups that have both in common get a mark.
void keepApart(std::vector<RankAssignment::Group>& groups) {
    std::map<std::pair<std::string, std::string>, std::vector<DeviceInfo*>> alike;
    for (RankAssignment::Group& group : groups) {
        alike[{group.device.id, group.device.name}].push_back(&group.device);
    }
    for (const auto& [key, devices] : alike) {
        for (DeviceInfo* device : devices) {
            if (devices.size() > 1) {
                device->id += fmt::format("@{:.6}", contentHash(likenessOf(*device)));
            }
        }
    }
}

} // namespace

RankAssignment assignDevices(const std::vector<RankFacts>& ranks, const std::vector<std::string>& wanted) {
    const auto chosen = choiceOf(ranks, wanted);
    const auto owners = ownersOf(ranks, chosen);
    RankAssignment assignment;
    std::map<std::string, std::size_t> groups;
    std::set<std::size_t> busy;
    bool crowded = false;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const DeviceInfo& device : ranks[rank].devices) {
            const bool processor = device.hardware == hostHardware;
            if (!chosen(device) || (!processor && owners.at({ranks[rank].host, device.hardware}) != rank)) {
                continue;
            }
            const auto [entry, isNew] = groups.try_emplace(likenessOf(device), groups.size());
            RankAssignment::Group& group =
                isNew ? assignment.groups.emplace_back(device) : assignment.groups[entry->second];
            if (device.id < group.device.id) {
                group.device = device;
            }
            group.members.emplace_back(rank, device.id);
            busy.insert(rank);
            crowded = crowded || (processor && ranksSharingCores(ranks, rank) > 1);
        }
    }
    keepApart(assignment.groups);
    if (busy.size() < ranks.size()) {
        assignment.warnings.push_back(fmt::format(
            "only {} of the {} ranks get a device, since a GPU is timed by one alone", busy.size(), ranks.size()));
    }
    if (crowded) {
        assignment.warnings.emplace_back("ranks that share cores disturb each other's times; bind each to cores of its "
                                         "own, or start one for each node");
    }
    return assignment;
}

std::vector<RankFacts> surveyRanks(const MpiJob& job, const SurveyMachine& survey, RunControl& control) {
    std::vector<RankFacts> ranks(job.ranks().size());
    forEachInParallel(ranks.size(), mostConversations, control, [&](std::size_t rank) {
        const SurveyMachine::Reply reply = job.ranks()[rank]->ask(0, survey, control.stopToken());
        ranks[rank] = {reply.host, reply.cores, reply.found.devices};
    });
    return ranks;
}

std::vector<std::shared_ptr<RemoteWorkspace>> openWorkspaces(const MpiJob& job, const std::vector<RankFacts>& ranks,
                                                             const Path& folder, unsigned compileJobs) {
    std::vector<std::shared_ptr<RemoteWorkspace>> workspaces;
    workspaces.reserve(ranks.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        workspaces.push_back(std::make_shared<RemoteWorkspace>(job.ranks()[rank], folder,
                                                               RemoteWorkspace::Files::InPlaceIfThere,
                                                               compileJobs > 0 ? compileJobs : coresFor(ranks, rank)));
    }
    return workspaces;
}

std::vector<std::unique_ptr<MeasureQueue>> queuesOfMpiJob(const SweepOptions& options, RunControl& control,
                                                          const std::function<void(const Warning&)>& warn) {
    std::vector<std::string> backends;
    for (const std::string& name : options.devices) {
        if (name.find('@') != name.npos) {
            throw Error::badInput(
                fmt::format("{} is on another host, and an MPI job uses its own nodes' devices", name));
        }
        backends.push_back(name == "all" ? name : DeviceId::parse(name).backend);
    }
    if (contains(backends, "all")) {
        backends.clear();
    }
    std::vector<RankFacts> ranks = surveyRanks(*options.mpiJob, {backends, options.compiler}, control);
    for (RankFacts& rank : ranks) {
        std::erase_if(rank.devices, std::not_fn(options.suits));
    }
    const RankAssignment assignment = assignDevices(ranks, options.devices);
    std::ranges::for_each(assignment.warnings, [&](const std::string& text) { warn({{}, text}); });
    const auto workspaces = openWorkspaces(*options.mpiJob, ranks, options.folder, options.compileJobs);
    std::vector<std::unique_ptr<MeasureQueue>> queues;
    for (const RankAssignment::Group& group : assignment.groups) {
        std::vector<AgentDevice> opened(group.members.size());
        std::vector<std::optional<Error>> failures(opened.size());
        forEachInParallel(opened.size(), mostConversations, control, [&](std::size_t i) {
            try {
                const auto& [rank, id] = group.members[i];
                opened[i] = openAgentDevice(workspaces[rank], id, options.compiler, control.stopToken());
            } catch (const Error& error) {
                failures[i] = error;
            }
        });
        std::erase_if(opened, [](const AgentDevice& one) { return !one.connection; });
        for (const std::optional<Error>& failure : failures) {
            if (failure && opened.empty()) {
                throw Error(*failure);
            }
            if (failure) {
                warn({{}, fmt::format("the sweep goes on without a device {}", failure->what())});
            }
        }
        queues.push_back(std::make_unique<RemoteMeasureQueue>(group.device, opened, options.profiler, control, warn));
    }
    return queues;
}

} // namespace tutti

#include "tune/staging/staging.h"

#include "core/folder_lock.h"
#include "core/lists.h"
#include "core/parallel.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/openmp/processor.h"
#include "hardware/presets.h"
#include "kernel/build/staged_code.h"
#include "kernel/kinds/kinds.h"
#include "kernel/kinds/program.h"
#include "project/plan/plan.h"
#include "project/stage_manifest.h"
#include "space/search_table.h"
#include "space/survey.h"
#include "tune/rank_devices.h"
#include "tune/staging/project_copy.h"
#include "worker/discovery.h"
#include "worker/remote/mpi_job.h"

#include <atomic>
#include <deque>
#include <fmt/format.h>
#include <numeric>
#include <random>

namespace tutti {
namespace {

/// With the limits of a preset that has this architecture, or else of the same vendor's last.
DeviceInfo gpuWith(const std::string& architecture) {
    const GpuPreset* nearest = nullptr;
    for (const GpuPreset& preset : gpuPresets()) {
        if (preset.architecture[0] == architecture[0] &&
            (nearest == nullptr || nearest->architecture != architecture)) {
            nearest = &preset;
        }
    }
    DeviceInfo device = presetDevice(nearest != nullptr ? nearest->id : architecture);
    device.id = device.name = device.architecture = architecture;
    device.memoryBytes = UINT64_MAX;
    return device;
}

std::vector<Configuration> configurationsToStage(const TuningTask& task, const StageRequest& request,
                                                 const std::stop_token& stop) {
    const Enumerator enumerator(task.space, stop);
    const std::optional<Configuration> preferred = task.defaultConfiguration();
    auto [table, whole] = makeSearchTable(enumerator, {request.sample.value_or(1), false, request.seed, preferred});
    if (table.size() == 0) {
        throw Error::badInput(
            fmt::format("no configuration is valid on {}: {}", request.target.id, whyEmpty(enumerator)),
            {task.space.file()});
    }
    if (!request.sample && table.isOpen()) {
        throw Error::badInput(fmt::format("it has {} valid configurations, and at most {} can be staged; give --sample",
                                          whole.describe(), withThousands(StageManifest::maxStaged)),
                              {task.space.file()});
    }
    std::vector<Row> rows(table.size());
    std::iota(rows.begin(), rows.end(), 0);
    if (request.sample && *request.sample < rows.size()) {
        std::ranges::shuffle(rows, std::mt19937_64(request.seed));
        if (const auto first = std::ranges::find(rows, preferred ? table.find(*preferred) : std::nullopt);
            first != rows.end()) {
            std::iter_swap(rows.begin(), first);
        }
        rows.resize(*request.sample);
        std::ranges::sort(rows);
    }
    return listOf(rows, [&table = table](Row row) { return table.configuration(row); });
}

class Stager {
public:
    Stager(const Project& project, const StageRequest& request, RunControl& control)
        : project_(project), request_(request), control_(control), stage_(request.folder / StageManifest::codeFolder) {
        const Implementation& implementation = implementationOf(project.kernel(request.kernel), request.target);
        request_.target = withCompilerFor(implementation.function.language, request.target);
    }

    StageOutcome run() {
        plan();
        prepareFolder();
        const std::vector<std::shared_ptr<RemoteWorkspace>> workspaces = openAgents();
        compileReferencesAndBaselines(*workspaces.front());
        forEachInParallel(workspaces.size(), workspaces.size(), control_, [&](std::size_t i) { feed(*workspaces[i]); });
        manifest_.complete = true;
        manifest_.write(request_.folder);
        outcome_.configurations = work_.size();
        return outcome_;
    }

private:
    void plan() {
        const ProjectKernel& kernel = project_.kernel(request_.kernel);
        tasks_ = planTasks(project_, kernel, request_.target, request_.settings);
        checkSettings(request_.settings, tasks_.front().space.settableNames(), {project_.file});
        manifest_ = {.kernel = kernel.name, .settings = request_.settings, .target = request_.target};
        std::set<Configuration> sampled;
        for (TuningTask& task : tasks_) {
            task.compileLimit = request_.compileLimit.value_or(task.compileLimit);
            std::ranges::for_each(task.warnings, request_.warning);
            for (const Configuration& configuration : configurationsToStage(task, request_, control_.stopToken())) {
                work_.emplace_back(&task, configuration);
                if (request_.sample && sampled.insert(configuration).second) {
                    manifest_.sample.push_back(configuration);
                }
            }
        }
        manifest_.parameters = tasks_.front().space.parameters();
        if (capabilitiesOf(request_.target).callsHostFunctions) {
            host_ = request_.target;
        } else if (tasks_.front().referenceOnHost()) {
            host_ = withCompiler(namedProcessor(""));
        }
        if (host_) {
            manifest_.features = featuresUsedFor(*host_);
        }
    }

    void prepareFolder() {
        const ProjectCopy copy(project_, tasks_);
        manifest_.project = copy.projectFile();
        manifest_.sources = copy.sourceHashes();
        const FileDescriptor lock = lockFolder(request_.folder);
        if (!StageManifest::isIn(request_.folder)) {
            makeEmptyFolder(request_.folder);
        } else if (const StageManifest before = StageManifest::read(request_.folder);
                   before.sources != manifest_.sources || toJson(before.target) != toJson(manifest_.target)) {
            remove_all(request_.folder / StageManifest::codeFolder);
        }
        manifest_.write(request_.folder);
        copy.writeTo(request_.folder);
    }

    std::vector<std::shared_ptr<RemoteWorkspace>> openAgents() const {
        if (const MpiJob* job = request_.mpiJob) {
            const std::vector<RankFacts> ranks = surveyRanks(*job, {{"none"}, CompilerIs::Optional}, control_);
            return openWorkspaces(*job, ranks, project_.folder(), request_.compileJobs);
        }
        return {std::make_shared<RemoteWorkspace>(connectInProcess("", makeKernelAgent()), project_.folder(),
                                                  RemoteWorkspace::Files::InPlaceIfThere, request_.compileJobs)};
    }

    void compileReferencesAndBaselines(RemoteWorkspace& workspace) {
        for (const TuningTask& task : tasks_) {
            if (task.reference) {
                compileOther(workspace, task, *task.reference, task.referenceOnHost() ? *host_ : request_.target,
                             "reference");
            }
            if (task.baseline) {
                compileOther(workspace, task, *task.baseline, request_.target, "baseline");
            }
        }
    }

    void compileOther(RemoteWorkspace& workspace, const TuningTask& task, const KernelSource& source, DeviceInfo target,
                      const char* role) {
        const std::stop_token stop = control_.stopToken();
        const KernelSpec spec = task.build(source, task.baseConfiguration(stop));
        if (task.kernel.language == Language::Triton && !isWrittenInPython(source.language)) {
            target = withCompiler(target);
        }
        const Compiled compiled = await(workspace.build({target, spec, source.files, task.compileLimit}, stop), stop);
        if (!compiled.binary) {
            throw Error::badInput(fmt::format("the {} does not compile:\n{}", role, compiled.log),
                                  {project_.folder() / spec.file});
        }
        stage_.write(spec, compiled);
    }

    struct Started {
        std::size_t work = 0;
        KernelSpec spec;
        std::shared_future<Compiled> compiled;
    };

    /// Keeps the workspace's jobs busy for as long as there is work.
    void feed(RemoteWorkspace& workspace) {
        const std::size_t ahead = std::size_t{3} * workspace.compileJobs(control_.stopToken());
        std::deque<Started> started;
        for (std::size_t i = 0; (i = next_++) < work_.size() || !started.empty();) {
            throwIfStopped(control_.stopToken());
            if (const std::optional<KernelSpec> spec = i < work_.size() ? stillWanted(i) : std::nullopt) {
                const TuningTask& task = *work_[i].first;
                started.push_back({i, *spec,
                                   workspace.build({request_.target, *spec, task.kernel.files, task.compileLimit},
                                                   control_.stopToken())});
            }
            if (started.size() >= ahead || i >= work_.size()) {
                const Compiled& compiled = await(started.front().compiled, control_.stopToken());
                stage_.write(started.front().spec, compiled);
                note(started.front().work, &compiled, outcome_.compiled);
                started.pop_front();
            }
        }
    }

    /// Its variant, unless that is staged or on its way.
    std::optional<KernelSpec> stillWanted(std::size_t work) {
        std::optional<KernelSpec> spec = work_[work].first->variantIfAny(work_[work].second);
        if (spec && buildsInPlace(*spec)) {
            throw Error::badInput("a program can be staged only if its build writes ${output}", {project_.file});
        }
        std::unique_lock lock(mutex_);
        const bool first = spec && seen_.insert(stage_.pathOf(*spec)).second;
        lock.unlock();
        const std::optional<Compiled> staged = first ? stage_.find(*spec) : std::nullopt;
        if (first && (!staged || staged->timedOut)) {
            return spec;
        }
        note(work, staged ? &*staged : nullptr, outcome_.reused);
        return std::nullopt;
    }

    void note(std::size_t work, const Compiled* compiled, std::size_t& count) {
        const std::scoped_lock lock(mutex_);
        count += compiled != nullptr ? 1 : 0;
        if (compiled != nullptr && !compiled->binary && outcome_.failed++ == 0) {
            outcome_.firstFailure = toText(withNames(manifest_.parameters, work_[work].second)) + ":\n" + compiled->log;
        }
        request_.progress(++done_, work_.size());
    }

    const Project& project_;
    StageRequest request_; ///< Its target has the compiler.
    RunControl& control_;
    StagedCode stage_;
    std::vector<TuningTask> tasks_;
    StageManifest manifest_;
    std::optional<DeviceInfo> host_; ///< What code for the host's processor is made for, if there is any.
    std::vector<std::pair<const TuningTask*, Configuration>> work_;
    std::atomic<std::size_t> next_ = 0;
    std::mutex mutex_;
    std::set<Path> seen_;
    std::size_t done_ = 0;
    StageOutcome outcome_;
};

} // namespace

DeviceInfo stagingTarget(const std::string& name) {
    const std::string word = lowerCase(trimmed(name));
    if (Pattern("^(sm_[0-9]{2,3}[af]?|gfx[0-9a-f]{3,4})$").find(word)) {
        return gpuWith(word);
    }
    std::optional<DeviceInfo> preset;
    try {
        preset = presetDevice(word);
    } catch (const Error& noPreset) {
        try {
            preset = namedProcessor(word);
        } catch (const Error& noProcessor) {
            throw Error::badInput(
                fmt::format("{}; or name an architecture such as sm_86 or gfx942, or a processor:\n{}",
                            noPreset.cause(), noProcessor.cause()));
        }
    }
    return *preset;
}

std::string StageOutcome::whyUseless() const {
    return "No variant compiled. " +
           (failed > 0 ? "The first was " + abridged(firstFailure, 4000) : "No configuration has a valid launch.");
}

std::string StageOutcome::describe(const StageRequest& request) const {
    return fmt::format(
        "Staged {} for {}: {} compiled, {} reused, {} failed.\nMove the folder to the node, and there run: {}",
        counted(configurations, "configuration"), request.target.name, counted(compiled, "variant"),
        withThousands(reused), withThousands(failed), shellLine({"tutti", "tune", request.folder}));
}

StageOutcome stageProject(const Project& project, const StageRequest& request, RunControl& control) {
    return Stager(project, request, control).run();
}

} // namespace tutti

#include "tune/init/triton_proposal.h"

#include "core/lists.h"
#include "core/text.h"
#include "python/helper.h"
#include "python/interpreter.h"
#include "store/summary.h"
#include "tune/inspection.h"
#include "tune/tune_project.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using Outcome = ProposalTrial::Outcome;

Json& implementationIn(Proposal& proposal) {
    return proposal.project["kernels"][0]["implementations"][0];
}

DeviceInfo deviceForTriton(const ProposalRequest& request, const RunControl& control) {
    const Implementation triton{.function = ProjectFunction{Language::Triton}};
    if (!request.preset.empty()) {
        return presetDevice(request.preset);
    }
    try {
        return suitableDevices({.implementations = {triton}}, control.stopToken()).front();
    } catch (const Error&) {
        return standInFor(triton);
    }
}

Proposal draftInPython(const ProposalRequest& request, const DeviceInfo& device, const RunControl& control) {
    const auto options = listOf(request.includeFolders, [](const Path& one) { return "-I" + absolute(one).string(); });
    Json question = python::requestAbout("propose", request.source, request.function, options);
    question.update({{"backend", device.isNvidiaGpu() ? "cuda" : "hip"},
                     {"architecture", device.architecture},
                     {"device", toJson(constantsOf(device))},
                     {"defines", request.defines}});
    const Json answer =
        python::Helper(python::Helper::Watch{control.stopToken(), std::chrono::minutes(2)}).ask(question);

    const std::string name = answer["kernel"]["name"];
    const Path folder = request.folder.empty() ? request.source.parent_path() : request.folder;
    const auto fromProject = [from = weakly_canonical(absolute(folder / ".")).lexically_normal()](const Path& path) {
        return weakly_canonical(absolute(path)).lexically_proximate(from).string();
    };
    Json implementation{{"source", fromProject(request.source)}, {"function", name}, {"space", name + ".lanai"}};
    if (!request.includeFolders.empty()) {
        implementation["includes"] = listOf(request.includeFolders, fromProject);
    }
    implementation.update(answer["implementation"]);
    Json kernel = answer["kernel"];
    kernel["implementations"] = Json::array({implementation});
    return {.file = folder / (name + ".tutti"),
            .project = Json{{"tutti", Project::formatVersion}, {"name", name}, {"kernels", Json::array({kernel})}},
            .space = answer["space"],
            .notes = answer["notes"],
            .guesses = answer["guesses"],
            .trial = ProposalTrial{.text = "It was not tried."},
            .kernels = answer["kernels"]};
}

void dropReference(Proposal& proposal, const std::string& reason) {
    if (implementationIn(proposal).erase("reference") > 0) {
        proposal.notes.push_back(fmt::format(
            R"(It has no reference, so results will be unverified: {} When that is mended, add "reference": "default".)",
            reason));
    }
}

/// The first listed configuration that the device can launch becomes the default.
FullResult compileDefault(Proposal& proposal, const DeviceInfo& device, const RunControl& control) {
    constexpr std::size_t mostTried = 6;
    Json& implementation = implementationIn(proposal);
    Json candidates = implementation.value("try_first", Json::array());
    candidates.insert(candidates.begin(), implementation["default"]);
    const TemporaryFolder scratch;
    const Project project = proposal.projectIn(scratch.path());
    std::optional<FullResult> first;
    for (std::size_t place = 0; place < std::min(candidates.size(), mostTried); ++place) {
        FullResult result =
            Inspection(project, {}, device, std::nullopt, {}, namedValuesFromJson(candidates[place]), control)
                .compile();
        if (result.ok() && first) {
            implementation["default"] = candidates[place];
            proposal.notes.push_back("The list's first configuration cannot be the default: " + headlineOf(first->log));
        }
        if (result.ok() || result.status == Status::Timeout) {
            return result;
        }
        first = first.value_or(result);
    }
    return first.value();
}

void runDefault(Proposal& proposal, const DeviceInfo& device, const RunControl& control) {
    ProposalTrial& trial = proposal.trial;
    const TemporaryFolder scratch;
    const Trials done = Inspection(proposal.projectIn(scratch.path()), {}, device, std::nullopt, {}, {}, control).run();
    const FullResult& result = done.results.front();
    if (!result.ok()) {
        throw Error::failure(result.log);
    }
    trial.outcome = Outcome::Ran;
    trial.text = fmt::format("The default ran on {} in {}.", device.id, formatDuration(result.timing.median));
    if (const auto& check = done.experiment.check; check && !check->flaw.empty()) {
        dropReference(proposal, check->flaw);
    }
}

void tryProposal(Proposal& proposal, const DeviceInfo& device, const RunControl& control) {
    ProposalTrial& trial = proposal.trial = {.device = device.id};
    bool compilerWorked = false;
    try {
        const FullResult compiled = compileDefault(proposal, device, control);
        compilerWorked = true;
        if (compiled.status == Status::CompileError) {
            trial = {Outcome::CompileError, device.id,
                     "It does not compile. If a constant or a type is wrong, give it with -D NAME=VALUE.",
                     abridged(compiled.log, 4000)};
        } else if (!compiled.ok()) {
            throw Error::failure(compiled.log);
        } else if (device.isPreset()) {
            trial.outcome = Outcome::Compiled;
            trial.text = fmt::format("It compiles for {}. With no such device here, it was not run.", device.name);
        } else {
            runDefault(proposal, device, control);
        }
    } catch (const Error& error) {
        if (!compilerWorked && error.kind() == Error::Kind::Failure) {
            trial.text = std::string("It was not tried: ") + error.what();
            return;
        }
        trial = {Outcome::Failed, device.id, "Its default failed. Check the shapes, the grid and the inputs.",
                 abridged(error.cause(), 4000)};
        dropReference(proposal, "its trial failed.");
    }
}

} // namespace

Proposal proposeForTriton(const ProposalRequest& request, const RunControl& control) {
    requireFile(request.source, {request.source});
    python::tritonCompiler();
    const DeviceInfo device = deviceForTriton(request, control);
    Proposal proposal = draftInPython(request, device, control);
    if (request.tried) {
        tryProposal(proposal, device, control);
    }
    return proposal;
}

} // namespace tutti

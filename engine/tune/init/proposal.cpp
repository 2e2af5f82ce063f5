#include "tune/init/proposal.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/json/json_document.h"
#include "project/plan/plan.h"
#include "tune/init/draft_trial.h"
#include "tune/init/functions.h"
#include "tune/init/names.h"
#include "tune/init/triton_proposal.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using evidence::Draft;
using evidence::Routine;
using Routines = std::vector<const Routine*>;

std::vector<std::string> namesOfRoutines(const Routines& routines) {
    std::vector<std::string> names;
    for (const Routine* routine : routines) {
        if (names.size() < 1000) {
            addOnce(names, routine->qualifiedName());
        }
    }
    return names;
}

bool isVerified(const Proposal& proposal) {
    return proposal.project["kernels"][0]["implementations"][0].contains("reference");
}

class Proposer {
public:
    Proposer(const ProposalRequest& request, const RunControl& control)
        : request_(request), control_(control), sources_(request), kernels_(evidence::rankedKernels(sources_)),
          launchers_(evidence::possibleLaunchers(sources_)) {}

    Proposal propose() {
        using enum ProposalTrial::Outcome;
        std::optional<Proposal> first;
        for (const Routine* routine : request_.function.empty() ? likeliest() : Routines{&named()}) {
            control_.checkpoint();
            Proposal proposal = proposalFor(*routine);
            const ProposalTrial::Outcome outcome = proposal.trial.outcome;
            const bool isLauncher = draftOf(*routine).kind == Draft::Kind::Launcher;
            // A launcher needs nvcc or hipcc, where its kernel may not.
            const bool lacksCompiler =
                request_.tried && outcome == NotTried && (isLauncher || (first && first->trial.outcome == NotTried));
            if (outcome != CompileError && outcome != Failed && !lacksCompiler && isVerified(proposal)) {
                if (first) {
                    const bool wasBuilt =
                        first->trial.outcome != CompileError && (first->trial.outcome != NotTried || !request_.tried);
                    proposal.notes.push_back(fmt::format("{} was tried first, and could not be {}.",
                                                         first->file.stem().string(), wasBuilt ? "verified" : "built"));
                }
                return proposal;
            }
            if (!first) {
                first = std::move(proposal);
            }
            // The file's other kernels would fare no better, unless the fault may lie in a doubtful draft.
            if (((outcome == CompileError && draftOf(*routine).doubt.empty()) || lacksCompiler) &&
                (!isLauncher || first->trial.text.starts_with("The header"))) {
                break;
            }
        }
        return std::move(first).value();
    }

private:
    const Routine& named() const {
        const auto isNamed = [&](const Routine* routine) {
            return ("::" + routine->qualifiedName()).ends_with("::" + request_.function);
        };
        Routines all = kernels_;
        append(all, launchers_);
        for (const Routine& routine : sources_.program->declarations().routines) {
            if (sources_.holds(routine) && !routine.attributes.onDevice && routine.owner == nullptr &&
                routine.name != "main" && (sources_.language == Language::Cuda || sources_.language == Language::Hip)) {
                all.push_back(&routine);
            }
        }
        if (const auto found = std::ranges::find_if(all, isNamed); found != all.end()) {
            return **found;
        }
        std::vector<std::string> names = namesOfRoutines(kernels_);
        append(names, namesOfRoutines(launchers_));
        refuseIfEmpty();
        throw Error::badInput(
            fmt::format("it has no kernel '{}', only {}", request_.function, abridged(join(names, ", "), 1000)));
    }

    void refuseIfEmpty() const {
        if (!kernels_.empty() || !launchers_.empty()) {
            return;
        }
        if (sources_.language == Language::OpenCl) {
            throw Error::badInput("it defines no __kernel function");
        }
        throw Error::badInput(usesGrid(sources_.language) ? "it defines no __global__ function"
                                                          : "it defines no function with arguments");
    }

    Draft& draftOf(const Routine& routine) {
        std::unique_ptr<Draft>& draft = drafts_[&routine];
        if (!draft) {
            draft = makeDraft(sources_, routine);
        }
        return *draft;
    }

    const Routine* launcherOf(const Routine& kernel) const {
        const auto found =
            std::ranges::find_if(launchers_, [&](const Routine* host) { return host->words.contains(kernel.name); });
        return found == launchers_.end() ? nullptr : *found;
    }

    /// A launcher comes first, unless it hides all that could be tuned.
    Routines likeliest() {
        constexpr std::size_t mostKernels = 3;
        refuseIfEmpty();
        if (kernels_.empty()) {
            return {launchers_.front()};
        }
        // A program that calls a library may have kernels only to fill its inputs and to check its outputs.
        const auto callsLibrary = [&](const Routine* host) {
            return !evidence::namedLikeHelper(host->name) &&
                   std::ranges::any_of(std::array{"cutlass", "cub", "hipcub"},
                                       [&](const char* library) { return host->words.contains(library); });
        };
        if (const auto host = std::ranges::find_if(launchers_, callsLibrary);
            host != launchers_.end() && evidence::namedLikeHelper(kernels_.front()->name)) {
            return {*host, kernels_.front()};
        }
        Routines order(kernels_.begin(),
                       kernels_.begin() + (usesGrid(sources_.language) ? std::min(kernels_.size(), mostKernels) : 1));
        std::erase_if(order, [&](const Routine* kernel) {
            return kernel != kernels_.front() && evidence::namedLikeHelper(kernel->name);
        });
        if (const Routine* launcher = launcherOf(*kernels_.front())) {
            const auto isTunable = [&](const Routine* routine) {
                return std::ranges::any_of(draftOf(*routine).tunables,
                                           [](const auto& tunable) { return tunable.values.size() > 1; });
            };
            const Draft& draft = draftOf(*launcher);
            if (draft.doubt.empty()) {
                const bool leads = isTunable(launcher) || draft.launches > 1 || !isTunable(order.front());
                order.insert(order.begin() + (leads ? 0 : 1), launcher);
            }
        }
        return order;
    }

    Proposal proposalFor(const Routine& routine) {
        Draft& draft = draftOf(routine);
        ProposalTrial trial{.text = "It was not tried."};
        if (request_.tried) {
            trial = tryDraft(draft, request_.preset, control_);
        }
        Proposal proposal = render(draft, request_.folder.empty() ? request_.source.parent_path() : request_.folder);
        proposal.trial = std::move(trial);
        proposal.kernels = namesOfRoutines(kernels_);
        proposal.launchers = namesOfRoutines(launchers_);
        std::vector<std::string> notes;
        if (draft.kind == Draft::Kind::Launcher) {
            notes.push_back(fmt::format("{} is proposed as a launcher: Tutti calls it, and times all that it launches. "
                                        "Name a kernel with --function to tune that kernel's own launch.",
                                        routine.name));
        } else if (const Routine* launcher = launcherOf(routine)) {
            notes.push_back(
                fmt::format("The launcher {0} could be tuned instead, with --function {0}.", launcher->name));
        }
        if (draft.kind == Draft::Kind::HostFunction && draft.tunables.empty()) {
            notes.emplace_back("The source has no tunable macro, so the space tries compiler flags.");
        }
        std::vector<std::string> others = proposal.kernels;
        std::erase(others, routine.qualifiedName());
        if (request_.function.empty() && !others.empty()) {
            notes.push_back(fmt::format("The file also has {}.", abridged(join(others, ", "), 200)));
        }
        proposal.notes.insert(proposal.notes.begin(), notes.begin(), notes.end());
        return proposal;
    }

    const ProposalRequest& request_;
    const RunControl& control_;
    evidence::Sources sources_;
    Routines kernels_;
    Routines launchers_;
    std::map<const Routine*, std::unique_ptr<Draft>> drafts_;
};

Path wrapperFileOf(const Proposal& proposal) {
    return proposal.file.parent_path() / proposal.project.value("/kernels/0/implementations/0/source"_json_pointer, "");
}

} // namespace

const char* nameOf(ProposalTrial::Outcome outcome) {
    constexpr std::array names{"not_tried", "compile_error", "failed", "compiled", "ran"};
    return names.at(static_cast<std::size_t>(outcome));
}

std::string ProposalRequest::warningOfImport() const {
    return languageOfFile(source) != Language::Triton
               ? ""
               : fmt::format("To read its kernels, Tutti imports {}, which runs its code with your rights.",
                             source.filename().string());
}

Proposal Proposal::of(const ProposalRequest& request, const RunControl& control) try {
    if (!request.preset.empty()) {
        presetDevice(request.preset);
    }
    if (languageOfFile(request.source) == Language::Triton) {
        return proposeForTriton(request, control);
    }
    return Proposer(request, control).propose();
} catch (const Error& error) {
    throw Error(error.kind(), error.where().file.empty() ? Location{request.source} : error.where(), error.cause());
}

Path Proposal::spaceFile() const {
    return file.parent_path() / project.value("/kernels/0/implementations/0/space"_json_pointer, "");
}

Project Proposal::projectIn(const Path& scratch) const {
    saveFile(scratch / "space", space);
    const Path standIn = scratch / wrapperFileOf(*this).filename();
    if (!wrapper.empty()) {
        saveFile(standIn, wrapper);
    }
    // Its folder may not exist yet, and a path cannot lead out of one that does not.
    const std::function<void(Json&, const std::string&)> anchor = [&](Json& value, const std::string& key) {
        const bool isPath =
            key == "source" || key == "file" || key == "expected_file" || key == "includes" || key == "inputs";
        if (value.is_string() && (isPath || key == "space")) {
            const Path whole = weakly_canonical(absolute(file).parent_path()) / value.get<std::string>();
            value = whole.lexically_normal().string();
            if (!exists(whole) && (key == "space" || (key == "source" && !wrapper.empty()))) {
                value = (key == "space" ? scratch / "space" : standIn).string();
            }
        }
        for (auto member = value.begin(); value.is_structured() && member != value.end(); ++member) {
            anchor(*member, value.is_object() ? member.key() : key);
        }
    };
    Json moved = project;
    anchor(moved, {});
    return Project::parse(formatJsonFile(moved), scratch / file.filename());
}

void Proposal::check() const {
    const TemporaryFolder scratch;
    checkPlans(projectIn(scratch.path()));
}

void Proposal::save() const {
    std::vector<std::pair<Path, std::string>> files{{spaceFile(), space}};
    if (!wrapper.empty()) {
        files.emplace_back(wrapperFileOf(*this), wrapper);
    }
    std::error_code problem;
    for (const Path& path : {file, files.front().first, files.back().first}) {
        if (exists(path, problem)) {
            throw Error::badInput("it exists already; move it away, or choose another folder", {path});
        }
    }
    create_directories(absolute(file).parent_path(), problem);
    try {
        for (const auto& [path, content] : files) {
            saveFile(path, content);
        }
        const std::string text = formatJsonFile(project);
        Project::parse(text, file);
        saveFile(file, text);
    } catch (const Error&) {
        for (const auto& made : files) {
            remove(made.first, problem);
        }
        throw;
    }
}

} // namespace tutti

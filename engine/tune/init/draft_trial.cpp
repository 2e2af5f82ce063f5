#include "tune/init/draft_trial.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/diagnostics.h"
#include "kernel/verify/right_answer.h"
#include "space/interpretation.h"
#include "tune/init/names.h"
#include "tune/inspection.h"
#include "tune/tune_project.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

using Outcome = ProposalTrial::Outcome;

/// A draft as a project in a folder of its own.
struct Staged {
    TemporaryFolder folder;
    Project project;

    explicit Staged(Draft& draft) : project(saved(draft, folder.path())) {}

    static Project saved(Draft& draft, const Path& folder) {
        const Proposal proposal = render(draft, folder);
        proposal.save();
        return Project::load(proposal.file);
    }
};

class DraftTrier {
public:
    DraftTrier(Draft& draft, const RunControl& control) : draft_(draft), control_(control) {}

    ProposalTrial attempt(const std::string& preset) {
        constexpr int mostRounds = 6;
        const std::string unseen = std::exchange(draft_.unseen, {});
        try {
            chooseDevice(preset);
            for (int round = 0; round < mostRounds; ++round) {
                if (!tryOnce()) {
                    break;
                }
            }
        } catch (const Error& error) {
            if (trial_.outcome != Outcome::Failed) {
                trial_ = {.text = "It was not tried: " + error.cause()};
            } else {
                trial_.log = error.cause();
            }
        }
        draft_.unseen = trial_.outcome == Outcome::Ran ? "" : unseen;
        if (trial_.outcome == Outcome::Failed && draft_.doubt.empty()) {
            draft_.doubt = "its trial failed";
        }
        return trial_;
    }

private:
    void chooseDevice(const std::string& preset) {
        const bool hasPresets = draft_.language() == Language::Cuda || draft_.language() == Language::Hip;
        if (hasPresets && !preset.empty()) {
            device_ = presetDevice(preset);
            return;
        }
        const Staged staged(draft_);
        const ProjectKernel& kernel = staged.project.kernel({});
        try {
            device_ = suitableDevices(kernel, control_.stopToken()).front();
        } catch (const Error&) {
            if (!hasPresets) {
                throw;
            }
            device_ = standInFor(kernel.implementations.front());
        }
    }

    /// True if it changed the draft, which should be tried again.
    bool tryOnce() {
        const Staged staged(draft_);
        trial_ = {Outcome::Failed, device_.id, "The proposal is not a valid project."};
        const Inspection inspection(staged.project, {}, device_, std::nullopt, {}, {}, control_);
        trial_ = {.device = device_.id};
        const auto start = std::chrono::steady_clock::now();
        const FullResult compiled = inspection.compile();
        if (compiled.status == Status::Timeout) {
            throw Error::failure("compiling it took too long");
        }
        if (const std::size_t place = compiled.log.find("Host code and the host's headers need nvcc");
            place != std::string::npos) {
            throw Error::failure(compiled.log.substr(place));
        }
        if (!compiled.ok()) {
            return afterCompileError(replaced(compiled.log, staged.folder.path().string() + "/", ""));
        }
        if (!device_.isPreset()) {
            return run(inspection);
        }
        trial_.outcome = Outcome::Compiled;
        trial_.text = fmt::format("It compiles for {}. With no such device here, it was not run.", device_.name);
        if (std::chrono::steady_clock::now() - start < std::chrono::seconds(2)) {
            compileOthers(staged, inspection);
        }
        return false;
    }

    bool afterCompileError(const std::string& log) {
        trial_.outcome = Outcome::CompileError;
        trial_.log = abridged(log, 4000);
        trial_.text = "It does not compile. If a macro is missing, define it with -D.";
        if (const std::string header = missingHeaderIn(log); !header.empty()) {
            const std::optional<Path> folder = folderWithHeader(header, draft_.sources.file);
            trial_.text =
                fmt::format("The header {} was not found. Name its folder with -I{}, or give --compile-commands.",
                            header, folder ? ", as in " + shellLine({"-I", *folder}) : "");
            return false;
        }
        for (const char* option : {"--expt-relaxed-constexpr", "--extended-lambda"}) { // nvcc's errors name them.
            if (log.find(option) != std::string::npos && !contains(draft_.options, option)) {
                draft_.options.emplace_back(option);
                return true;
            }
        }
        return draft_.sources.isIncluded() && !std::exchange(draft_.wrapped, true);
    }

    /// For each parameter, the valid configurations that differ from the default by its nearest values.
    std::vector<std::pair<Tunable*, Configuration>> neighbours(const Inspection& inspection) {
        constexpr std::size_t most = 12;
        std::vector<std::pair<Tunable*, Configuration>> found;
        for (std::size_t place = 0; place < draft_.tunables.size(); ++place) {
            Tunable& tunable = draft_.tunables[place];
            const auto usual = std::ranges::find(tunable.values, tunable.atom->value) - tunable.values.begin();
            for (const auto other : {usual - 1, usual + 1}) {
                if (other < 0 || other >= std::ssize(tunable.values) || found.size() == most) {
                    continue;
                }
                Configuration configuration = inspection.configuration();
                configuration[place] =
                    tunable.isBool ? Value(tunable.values[other] != 0) : Value(tunable.values[other]);
                if (isValid(inspection.task().space, configuration)) {
                    found.emplace_back(&tunable, configuration);
                }
            }
        }
        return found;
    }

    void pin(Tunable& tunable, const char* because) {
        tunable.values = {tunable.atom->value};
        draft_.notes.push_back(
            fmt::format("{} keeps its value, since the others that were tried {}.", tunable.atom->name, because));
    }

    void compileOthers(const Staged& staged, const Inspection& inspection) {
        std::map<Tunable*, bool> compiles;
        for (const auto& [tunable, configuration] : neighbours(inspection)) {
            if (!tunable->launchOnly && !compiles[tunable]) {
                const NamedValues values = withNames(inspection.task().space.parameters(), configuration);
                compiles[tunable] =
                    Inspection(staged.project, {}, device_, std::nullopt, {}, values, control_).compile().ok();
            }
        }
        for (const auto& [tunable, works] : compiles) {
            if (!works) {
                pin(*tunable, "do not compile");
            }
        }
    }

    bool run(const Inspection& inspection) {
        const auto others =
            draft_.doubt.empty() ? neighbours(inspection) : std::vector<std::pair<Tunable*, Configuration>>();
        std::vector<Configuration> configurations{inspection.configuration()};
        append(configurations, listOf(others, [](const auto& other) { return other.second; }));
        Trials trials;
        try {
            TuningTask task = inspection.task();
            if (device_.type == DeviceType::Gpu) { // Other values often leave a pipelined kernel waiting for ever.
                task.runLimit = std::chrono::seconds(2);
            }
            trials = TrialRunner(device_.id, inspection.folder(), control_).run(task, configurations);
        } catch (const Error& error) {
            return afterFailure(error.cause());
        }
        if (!trials.results.front().ok()) {
            return afterFailure(trials.results.front().log);
        }
        if (const std::string flaw = trials.experiment.check.value_or(CheckReport()).flaw; !flaw.empty()) {
            return afterFailure(flaw);
        }
        const auto isRounding = [](const FullResult& result) {
            return result.log.find("may be rounding") != std::string::npos;
        };
        if (std::ranges::any_of(trials.results, isRounding) && widenTolerance()) {
            return true;
        }
        for (Tunable& tunable : draft_.tunables) {
            std::vector<Status> statuses;
            for (std::size_t i = 0; i < others.size(); ++i) {
                if (others[i].first == &tunable) {
                    statuses.push_back(trials.results[i + 1].status);
                }
            }
            if (!statuses.empty() && !contains(statuses, Status::Ok)) {
                pin(tunable, contains(statuses, Status::WrongResult) ? "change the answer" : "fail");
            }
        }
        trial_.outcome = Outcome::Ran;
        trial_.text = fmt::format("It ran on {} ({}) in {:.3g} ms, and stayed inside its buffers.", device_.id,
                                  device_.name, toMilliseconds(trials.results.front().timing.median));
        if (draft_.doubt.empty()) {
            checkOutputs(inspection);
        }
        return false;
    }

    /// A border may be left unwritten. More than that is trusted only of the program's own launch and sizes.
    void checkOutputs(const Inspection& inspection) {
        if (!contains(draft_.slots, Access::Write, &Slot::access)) {
            return;
        }
        const TuningTask& task = inspection.task();
        bool whole = true;
        for (const auto& [place, bytes] : TrialRunner(device_.id, inspection.folder(), control_).rightAnswers(task)) {
            const ArgumentSpec& output = task.arguments[place].spec;
            const std::size_t size = traitsOf(output.type).size;
            const std::span<const std::byte> all = std::as_bytes(std::span(bytes));
            // A prime step samples a long output without following one of its columns.
            const std::size_t step = all.size() / size > 1'000'000 ? 61 : 1;
            std::size_t unwritten = 0;
            std::size_t looked = 0;
            for (std::size_t at = 0; output.access == Access::Write && at + size <= all.size();
                 at += size * step, ++looked) {
                unwritten += isPoison(output.type, all.subspan(at, size)) ? 1 : 0;
            }
            if (unwritten == 0 || (size == 1 && 100 * unwritten < looked)) {
                continue;
            }
            whole = false;
            const double share = 100.0 * static_cast<double>(unwritten) / static_cast<double>(looked);
            trial_.text += fmt::format(" It leaves {:.2g}% of {} unwritten.", share, output.name);
            if (share > 10 &&
                (draft_.guessesIntegers || (!draft_.launchWasRead && draft_.kind == Draft::Kind::Kernel))) {
                draft_.doubt = fmt::format("the launch does not cover {}", output.name);
            }
        }
        trial_.text += whole ? " It wrote all of each output." : "";
    }

    bool widenTolerance() {
        const auto isPrecise = [](const Slot& slot) {
            return slot.access != Access::Read && slot.kind == Slot::Kind::Buffer &&
                   slot.number.element >= ElementType::Float32;
        };
        return std::ranges::any_of(draft_.slots, isPrecise) && !std::exchange(draft_.accumulates, true);
    }

    bool mendBuffer(Slot& slot, const std::string& cause) {
        const auto says = [&](const std::string& before, const std::string& after) {
            return cause.find(before + slot.name + after) != std::string::npos;
        };
        if ((says("It changed ", "[") && slot.access == Access::Read) ||
            (says("wrote nothing to '", "'") && slot.access == Access::Write)) {
            slot.access = Access::ReadWrite;
            return true;
        }
        if (says("wrote to ", "[") && slot.allocatedBytes) {
            const Poly whole = draft_.algebra.roundedUp(draft_.folded(*slot.allocatedBytes, true),
                                                        slot.elementBytes(draft_.language()));
            return whole.value() > std::exchange(slot.length, whole).value();
        }
        return says("% of '", "'. Check the launch") && slot.scattered && !std::exchange(slot.sparse, true);
    }

    bool makeInputsPositive() {
        bool changed = false;
        for (Slot& slot : draft_.slots) {
            if (slot.kind == Slot::Kind::Buffer && isFloating(slot.number.element) && slot.access != Access::Write &&
                !slot.positive) {
                slot.positive = changed = true;
            }
        }
        if (changed) {
            draft_.guesses.emplace_back("The inputs are taken to be positive, since others gave no useful answer.");
        }
        return changed;
    }

    bool widenIntegers() {
        bool changed = false;
        for (Slot& slot : draft_.slots) {
            if (slot.kind == Slot::Kind::Buffer && !isFloating(slot.number.element) &&
                slot.number.element != ElementType::Bool && slot.access == Access::Read && slot.arrangement.empty() &&
                !slot.wide) {
                slot.wide = changed = true;
            }
        }
        if (changed) {
            draft_.guesses.emplace_back(
                "The integer inputs are taken to be large, since small ones gave no useful answer.");
        }
        return changed;
    }

    bool shrinkBlock() {
        for (Tunable& tunable : draft_.tunables) {
            if (tunable.launchOnly && contains(tunable.values, tunable.atom->value / 2)) {
                tunable.atom->value /= 2;
                return true;
            }
        }
        return false;
    }

    bool afterFailure(const std::string& cause) {
        trial_.outcome = Outcome::Failed;
        trial_.text = fmt::format("It compiles, but its run on {} failed.", device_.id);
        trial_.log = abridged(cause, 4000);
        if (std::ranges::any_of(
                draft_.slots, [&](Slot& slot) { return slot.kind == Slot::Kind::Buffer && mendBuffer(slot, cause); })) {
            return true;
        }
        if (nameHas(cause, {"NaN or infinite", "only zeros", "as it was", "would pass"})) {
            return makeInputsPositive() || widenIntegers();
        }
        if (nameHas(cause, {"may be rounding"}) && widenTolerance()) {
            return true;
        }
        if (nameHas(cause, {"registers", "too many resources", "OUT_OF_RESOURCES", "WORK_GROUP_SIZE"}) &&
            shrinkBlock()) {
            return true;
        }
        if (draft_.reference.is_null() || !nameHas(cause, {"Wrong: "})) {
            return false;
        }
        draft_.guesses.push_back(fmt::format("The program compares it with {}, but their answers differ here: {}",
                                             draft_.reference["function"].get<std::string>(), abridged(cause, 300)));
        draft_.doubt = "it does not match the function that the program compares it with";
        return true;
    }

    Draft& draft_;
    const RunControl& control_;
    DeviceInfo device_;
    ProposalTrial trial_;
};

} // namespace

ProposalTrial tryDraft(Draft& draft, const std::string& preset, const RunControl& control) {
    return DraftTrier(draft, control).attempt(preset);
}

} // namespace tutti::evidence

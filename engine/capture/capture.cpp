#include "capture/capture.h"

#include "capture/answers.h"
#include "capture/kernel_reader.h"
#include "capture/patterns.h"
#include "core/cache.h"
#include "core/encoding.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/symbol_names.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti::capture {
namespace {

using Job = probe::Order::Job;

/// The project's folder, which only its owner may enter. Unless it is kept, it is left as it was found.
class NewFolder {
public:
    explicit NewFolder(const Path& path) : path_(absolute(path).lexically_normal()), existed_(exists(path_)) {
        makeEmptyFolder(path);
        closeToOthers(path_);
    }
    NewFolder(const NewFolder&) = delete;
    NewFolder& operator=(const NewFolder&) = delete;
    ~NewFolder() {
        std::error_code ignored;
        remove_all(scratch(), ignored);
        if (kept_) {
            return;
        }
        for (const Path& entry : std::vector<Path>(std::filesystem::directory_iterator(path_, ignored), {})) {
            remove_all(entry, ignored);
        }
        if (!existed_) {
            remove(path_, ignored);
        }
    }

    const Path& path() const { return path_; }
    /// It is on the same disk, so that saved memory need not be copied.
    Path scratch() const { return path_ / "unfinished"; }
    void keep() { kept_ = true; }

private:
    Path path_;
    bool existed_;
    bool kept_ = false;
};

/// A launch to capture.
struct Choice {
    const Shape* shape = nullptr;
    TimedLaunch launch;
    bool cutsMemory = true;
};

class Capturer {
public:
    Capturer(const CaptureRequest& request, const ProgramConsole& console, const RunControl& control)
        : request_(request), console_(console), control_(control), program_(request.program, console, control),
          folder_(request.source.folder) {}

    CaptureOutcome capture() && {
        survey();
        chooseShapes();
        std::vector<ReadyLaunch> ready = takeLaunches();
        outcome_.project =
            request_.source.folder / saveProject(std::move(ready), outcome_.record, folder_.path()).filename();
        console_.tell("Verifying the project…");
        outcome_.check = checkProject(outcome_.project, device_, control_);
        folder_.keep();
        return std::move(outcome_);
    }

private:
    RunLog run(probe::Order order) {
        RunLog log = program_.run(std::move(order));
        control_.checkpoint();
        return log;
    }

    void survey() {
        console_.tell("Running the program, to time its kernels…");
        survey_ = run({.job = Job::Survey, .kernel = FunctionName::of(request_.kernel).bare()});
        launches_ = capturableLaunchesOf(survey_, request_.kernel);
        CaptureRecord& record = outcome_.record;
        record.program = {request_.program.arguments, absolute(request_.program.folder / ".").lexically_normal()};
        record.programTime = survey_.end - survey_.start;
        record.costs = kernelCostsIn(survey_);
        record.costs.resize(std::min(record.costs.size(), CaptureRecord::mostCosts));
        if (!survey_.exit.succeeded()) {
            outcome_.record.notes.push_back(fmt::format("The program {}.", survey_.exit.describe()));
        }
    }

    /// The one that was asked for, or else any of the code that costs most.
    TimedLaunch modelLaunch() const {
        if (!request_.launch) {
            const auto codeOf = [](const probe::ProgramLaunch& launch) {
                return probe::LaunchPattern{launch.function, launch.code, launch.deviceName};
            };
            return shapesOf(launches_, codeOf).front().typical();
        }
        const std::vector<TimedLaunch> all = launchesOf(survey_, request_.kernel);
        if (*request_.launch > all.size()) {
            throw Error::badInput(
                fmt::format("there is no launch {}: the kernel ran {}", *request_.launch, counted(all.size(), "time")));
        }
        const TimedLaunch& wanted = all[*request_.launch - 1];
        if (!wanted.made().obstacle.empty()) {
            throw Error::failure(fmt::format("launches such as {} cannot be captured, because {}", wanted.number,
                                             wanted.made().obstacle));
        }
        return wanted;
    }

    void chooseShapes() {
        constexpr Time leastShare = 10; // A shape that has less than a tenth of the kernel's time is not worth a size.
        const TimedLaunch model = modelLaunch();
        const probe::ProgramLaunch& made = model.made();
        std::erase_if(launches_, [&](const TimedLaunch& one) {
            return std::tie(one.made().function, one.made().code, one.made().deviceName) !=
                   std::tie(made.function, made.code, made.deviceName);
        });
        device_ = deviceLike(made.device, made.deviceName, control_.stopToken());
        ProposalRequest source = request_.source;
        source.folder = folder_.path();
        reader_.emplace(made, program_.codeOf(made), source);
        outcome_.record.device = device_.id;
        outcome_.record.options = reader_->code().options;

        const std::vector<DeclaredArgument> declared = reader_->read(made).arguments;
        shapes_ =
            shapesOf(launches_, [&](const probe::ProgramLaunch& launch) { return shapePatternOf(launch, declared); });
        Time total = 0;
        std::ranges::for_each(shapes_, [&](const Shape& shape) { total += shape.time; });
        for (const Shape& shape : shapes_) {
            if (request_.launch && contains(shape.launches, model.number, &TimedLaunch::number)) {
                choices_.push_back({&shape, model});
            } else if (!request_.launch && (choices_.empty() || (choices_.size() < request_.mostShapes &&
                                                                 leastShare * shape.time >= total))) {
                choices_.push_back({&shape, shape.typical()});
            }
        }
    }

    probe::WantedLaunch wantedFor(const Choice& choice) {
        probe::WantedLaunch wanted{.pattern = choice.shape->pattern,
                                   .hints = hintsIn(reader_->read(choice.launch.made()).arguments),
                                   .folder = folder_.scratch() / std::to_string(++foldersMade_)};
        for (const probe::LoggedLaunch& earlier : survey_.processes[choice.launch.process].all.launches) {
            if (&earlier == choice.launch.logged) {
                break;
            }
            wanted.skipped += !earlier.isTrial && wanted.pattern.differenceOf(earlier.made).empty() ? 1 : 0;
        }
        for (probe::PointerHint& hint : wanted.hints) {
            hint.reach = choice.cutsMemory ? hint.reach : std::nullopt;
        }
        return wanted;
    }

    /// The costliest shape gets a second chance: with its first launch, which a run that goes otherwise still makes and
    /// which finds its work undone, and with whole allocations.
    std::vector<ReadyLaunch> takeLaunches() {
        std::vector<ReadyLaunch> ready;
        create_directories(folder_.scratch());
        console_.tell("Running the program again, to save the kernel's arguments…");
        const std::vector<probe::WantedLaunch> wanted =
            listOf(choices_, [this](const Choice& one) { return wantedFor(one); });
        const RunLog log = save(wanted);
        for (std::size_t place = 0; place < choices_.size(); ++place) {
            try {
                ready.push_back(prepare(choices_[place], wanted[place].folder, log));
            } catch (const Error& error) {
                if (place > 0) {
                    outcome_.record.notes.push_back(fmt::format("Launch {}, of another costly shape, is left out: {}",
                                                                choices_[place].launch.number, error.cause()));
                    continue;
                }
                const Choice& first = choices_.front();
                const Choice other{first.shape, request_.launch ? first.launch : first.shape->launches.front(), false};
                const bool wasCut =
                    std::ranges::any_of(wanted.front().hints, [](const auto& hint) { return hint.reach.has_value(); });
                if (error.kind() == Error::Kind::BadInput || !log.problems.empty() ||
                    (other.launch.number == first.launch.number && !wasCut)) {
                    throw;
                }
                console_.tell("Running the program a third time, for another try…");
                const probe::WantedLaunch again = wantedFor(other);
                ready.push_back(prepare(other, again.folder, save({again})));
            }
        }
        return ready;
    }

    RunLog save(const std::vector<probe::WantedLaunch>& wanted) {
        return run({.job = Job::Save,
                    .kernel = wanted.front().pattern.function,
                    .wanted = wanted,
                    .mostBytes = request_.mostBytes});
    }

    static probe::SavedLaunch readSaved(const Path& folder, const RunLog& log) {
        if (std::error_code absent; !exists(folder / probe::savedLaunchName, absent)) {
            throw Error::failure(
                !log.problems.empty()
                    ? join(log.problems, "; ")
                    : fmt::format("when it ran again, the program {} before it had made the same launch; it must "
                                  "launch the kernel with the same sizes in every run",
                                  log.exit.describe()));
        }
        auto saved = decode<probe::SavedLaunch>(readData(folder / probe::savedLaunchName));
        if (!saved.changedVariables.empty()) {
            throw Error::badInput(
                fmt::format("the kernel writes to the __device__ variable {}, and a project can verify only buffers",
                            join(saved.changedVariables, " and ")));
        }
        return saved;
    }

    ReadyLaunch prepare(const Choice& choice, const Path& folder, const RunLog& log) {
        const probe::SavedLaunch saved = readSaved(folder, log);
        console_.tell(fmt::format("Replaying launch {}…", choice.launch.number));
        Snapshot snapshot = Snapshot::of(saved, reader_->read(saved.launch, folder), folder);
        const std::string& codeFolder = reader_->code().folder;
        Replayer replayer(snapshot, reader_->originalFor(saved.launch), codeFolder.empty() ? folder : Path(codeFolder),
                          device_, control_);
        std::vector<std::string> notes = snapshot.reading.notes;
        append(notes, findAnswers(snapshot, replayer));
        if (std::ranges::none_of(snapshot.buffers, [](const CapturedBuffer& one) {
                return one.isUsed && one.access != Access::Read && one.before != one.after;
            })) {
            throw Error::failure(
                fmt::format("launch {} changes no memory, so nothing could be verified; choose another with --launch",
                            choice.launch.number));
        }
        for (const CapturedBuffer& buffer : snapshot.buffers) {
            if (buffer.isUsed && buffer.kind != probe::MemoryKind::Device) {
                notes.push_back(fmt::format(
                    "{} is {} memory in the program, and the device's own in the project, so times may differ.",
                    buffer.name, buffer.kind == probe::MemoryKind::Managed ? "managed" : "host"));
            }
        }
        ReadyLaunch ready{writeKernel(snapshot), snapshot.reading.files,
                          capturedShapeOf(snapshot, choice.launch.made())};
        ready.shape.number = choice.launch.number;
        ready.shape.launches = choice.shape->launches.size();
        ready.shape.time = choice.shape->time;
        chooseTiming(ready.written.kernel, replayer, Nanoseconds(choice.shape->typical().time()));
        outcome_.record.parameters.clear();
        for (std::size_t place = 0; place < choice.launch.made().parameters.size(); ++place) {
            outcome_.record.parameters.push_back(
                {snapshot.reading.arguments[place].name, saved.launch.parameters[place].bytes.size()});
        }
        std::ranges::for_each(notes, [this](const std::string& note) { addOnce(outcome_.record.notes, note); });
        return ready;
    }

    /// Caches are kept as they seem to be in the program.
    void chooseTiming(Json& kernel, Replayer& replayer, Nanoseconds inProgram) const {
        const auto [warm, cold] = replayer.time();
        const auto distanceTo = [&](Nanoseconds time) {
            return std::abs(std::log(toSeconds(time) / toSeconds(inProgram)));
        };
        kernel["flush_cache"] = distanceTo(cold) < distanceTo(warm);
        if (const double limit = std::ceil(5 * toSeconds(cold)); limit > toSeconds(ProjectKernel().runLimit)) {
            kernel["timeout"] = limit;
        }
        if (device_.backend == "opencl") {
            kernel["implementations"][0]["device_type"] = nameOf(device_.type);
        }
    }

    const CaptureRequest& request_;
    const ProgramConsole& console_;
    const RunControl& control_;
    ProbedProgram program_;
    NewFolder folder_;
    RunLog survey_;
    std::vector<TimedLaunch> launches_;
    std::vector<Shape> shapes_;
    std::vector<Choice> choices_;
    DeviceInfo device_;
    std::optional<KernelReader> reader_;
    std::size_t foldersMade_ = 0;
    CaptureOutcome outcome_;
};

} // namespace

std::vector<std::string> CaptureOutcome::story() const {
    std::vector<std::string> lines = record.story();
    if (check.failure.find("the reference failed") != std::string::npos) {
        lines.push_back("But this time the program's own kernel gave other outputs, so it is not always deterministic. "
                        "Give that output a tolerance, or capture it again.\n" +
                        check.failure);
    } else if (!check.failure.empty()) {
        lines.push_back(
            "The project's default configuration does not give the program's outputs. The source, its macros "
            "or its options may not be the program's.\n" +
            check.failure);
    } else if (check.verification.verified) {
        lines.emplace_back("Verified: the project's default configuration gives the program's outputs.");
    }
    append(lines, check.verification.notes);
    return lines;
}

CaptureOutcome captureKernel(const CaptureRequest& request, const ProgramConsole& console, const RunControl& control) {
    if (!request.source.source.empty()) {
        requireFile(request.source.source, {});
    }
    return Capturer(request, console, control).capture();
}

} // namespace tutti::capture

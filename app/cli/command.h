// What each subcommand of `tutti` declares. Only main.cpp knows the library that parses it, which is slow to compile.
#pragma once

#include "core/duration.h"
#include "project/outputs.h"
#include "space/space.h"

#include <functional>
#include <limits>
#include <memory>
#include <variant>

namespace tutti::cli {

/// Exit statuses.
constexpr int done = 0;
constexpr int jobFailed = 1;
constexpr int badInput = 2;

struct Option {
    /// A number from `least` to `most`. If the option is not given, `store` is not called.
    template <typename Number>
    struct Range {
        std::function<void(Number)> store;
        Number least;
        Number most;
    };

    template <typename Target>
    static Range<std::int64_t> whole(Target* target, std::int64_t least,
                                     std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
        return {[target](std::int64_t number) { *target = number; }, least, most};
    }
    static Range<double> seconds(std::optional<Nanoseconds>* target, double most = 1e6) {
        return {[target](double number) { *target = fromSeconds(number); }, 0.001, most};
    }

    const char* names; ///< "--db", "-o,--output", or a bare word for a positional argument.
    const char* valueName;
    std::string help;
    std::variant<bool*, std::string*, std::vector<std::string>*, std::vector<Setting>*, Range<double>,
                 Range<std::int64_t>>
        target;
    bool required = false;

    bool isPositional() const { return names[0] != '-'; }
    /// It takes the words after `--`: a user's program, none of whose arguments is a path of Tutti's.
    bool isProgram() const { return valueName == std::string_view("PROGRAM"); }
};

class Subcommand {
public:
    virtual ~Subcommand() = default;

    virtual std::vector<Option> options() = 0;
    /// With `json`, standard output must be one JSON value.
    virtual int run(bool json) = 0;

    /// Whether it will change its input, or add to that project. An installed example is then copied first.
    virtual bool changesInput() const { return false; }
    /// It decides what its OUT may replace.
    virtual OutputKind outputKind() const { return OutputKind::Any; }
};

std::unique_ptr<Subcommand> makeCalibrateCommand();
std::unique_ptr<Subcommand> makeCaptureCommand();
std::unique_ptr<Subcommand> makeCeilingsCommand();
std::unique_ptr<Subcommand> makeCheckCommand();
std::unique_ptr<Subcommand> makeCompareCommand();
std::unique_ptr<Subcommand> makeConfirmCommand();
std::unique_ptr<Subcommand> makeDevicesCommand();
std::unique_ptr<Subcommand> makeDiffCommand();
std::unique_ptr<Subcommand> makeDoctorCommand();
std::unique_ptr<Subcommand> makeExplainCommand();
std::unique_ptr<Subcommand> makeExportCommand();
std::unique_ptr<Subcommand> makeHistoryCommand();
std::unique_ptr<Subcommand> makeHostsCommand();
std::unique_ptr<Subcommand> makeImportCommand();
std::unique_ptr<Subcommand> makeInitCommand();
std::unique_ptr<Subcommand> makeInspectCommand();
std::unique_ptr<Subcommand> makeKeepCommand();
std::unique_ptr<Subcommand> makeMergeCommand();
std::unique_ptr<Subcommand> makePlanCommand();
std::unique_ptr<Subcommand> makePluginsCommand();
std::unique_ptr<Subcommand> makeRecordCommand();
std::unique_ptr<Subcommand> makeRegressCommand();
std::unique_ptr<Subcommand> makeReplayCommand();
std::unique_ptr<Subcommand> makeReportCommand();
std::unique_ptr<Subcommand> makeResultsCommand();
std::unique_ptr<Subcommand> makeRunCommand();
std::unique_ptr<Subcommand> makeSelftestCommand();
std::unique_ptr<Subcommand> makeSimulateCommand();
std::unique_ptr<Subcommand> makeSpaceCommand();
std::unique_ptr<Subcommand> makeStageCommand();
std::unique_ptr<Subcommand> makeTraceCommand();
std::unique_ptr<Subcommand> makeTuneCommand();

} // namespace tutti::cli

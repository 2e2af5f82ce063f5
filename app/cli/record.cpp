// tutti record
#include "capture/recording.h"
#include "cli/console.h"
#include "cli/program_options.h"
#include "loop/hot_kernels.h"
#include "trace/analysis/analysis.h"
#include "trace/formats/formats.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Record : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"-o,--output", "OUT", "The trace, ending in .json, .pftrace, .paje or .trace", &output_, true},
                {"--events", "", "Also print each event, on standard error", &printsEvents_},
                programOption(program_)};
    }

    int run(bool json) override {
        trace::checkTraceName(output_);
        const AtomicFile writable(output_);
        RunControl control;
        const InterruptHandler interrupts(control);
        profiling::Profiler profiler;
        const profiling::Subscription printer =
            printsEvents_ ? printEvents(profiler, stderr) : profiling::Subscription();
        const capture::Recording recording =
            recordProgram(program_, consoleOfTerminal(json, interrupts), profiler, control);
        trace::saveTrace(recording.trace, output_);
        for (const std::string& problem : recording.problems) {
            printWarning({{}, problem});
        }
        std::vector<HotKernel> kernels = hotKernelsOf(recording.trace, recording.trace.span, nullptr);
        std::erase_if(kernels, [&](const HotKernel& kernel) { return kernel.device.empty(); });
        Table table{{{"Time", Table::Unit::Time, "total_ns"},
                     {"Launches", Table::Unit::Count, "count"},
                     {"Kernel", Table::Unit::Text, "name"}}};
        for (const HotKernel& kernel : kernels) {
            table.add({kernel.total, kernel.count, json ? kernel.name : trace::shortName(kernel.name, 120)});
        }
        if (json) {
            printJson({{"trace", output_},
                       {"status", recording.exit.status()},
                       {"kernels", toJson(table)},
                       {"problems", recording.problems}});
        } else { // Standard output is the program's.
            printNote(fmt::format("\nThe program {}. Wrote {}.", recording.exit.describe(), output_));
        }
        if (!json && !kernels.empty()) {
            printNote(fmt::format("{}\n{}", formatTable(table, 2), kernels.front().sentence()));
        }
        return recording.exit.status();
    }

private:
    capture::UserProgram program_;
    std::string output_;
    bool printsEvents_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeRecordCommand() {
    return std::make_unique<Record>();
}

} // namespace tutti::cli

// tutti capture
#include "capture/capture.h"
#include "cli/console.h"
#include "cli/program_options.h"
#include "cli/source_options.h"
#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>

namespace tutti::cli {
namespace {

class Capture : public Subcommand {
public:
    std::vector<Option> options() override {
        const auto setLimit = [this](double gigabytes) {
            request_.mostBytes = static_cast<std::uint64_t>(gigabytes * 1e9);
        };
        std::vector<Option> all{
            {"--kernel", "NAME", "The kernel, as the trace names it or by its plain name. Default: the costliest",
             &request_.kernel},
            {"--launch", "N", "Capture its Nth launch, from 1. Default: a typical one of the costliest shape",
             Option::whole(&request_.launch, 1)},
            {"--shapes", "N",
             "The most shapes that become sizes. Each must have a tenth of the kernel's time. Default: 4",
             Option::whole(&request_.mostShapes, 1, 10)},
            {"--source", "FILE", "The kernel's source, which is not changed. OpenCL and Triton need none", &source_}};
        append(all, sourceOptions_.options());
        append(all, {{"--limit", "GB", "The most memory that one launch may reach. Default: 16",
                      Option::Range<double>{setLimit, 1e-6, 32}},
                     {"-o,--output", "FOLDER", "A new or empty folder for the project", &folder_, true},
                     programOption(request_.program)});
        return all;
    }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        request_.source = {.source = source_, .folder = folder_};
        sourceOptions_.applyTo(request_.source);
        const capture::CaptureOutcome outcome = captureKernel(request_, consoleOfTerminal(json, interrupts), control);
        const bool failed = !outcome.check.failure.empty();
        Json answer{{"project", outcome.project.string()},
                    {"kernel", outcome.record.kernel},
                    {"device", outcome.record.device}};
        answer.update(outcome.check.verification.json());
        for (const capture::CapturedShape& shape : outcome.record.shapes) {
            answer["shapes"].push_back({{"size", toJson(shape.size)},
                                        {"launch", shape.number},
                                        {"launches", shape.launches},
                                        {"time_ms", toMilliseconds(Nanoseconds(shape.time))}});
        }
        answer["notes"] = outcome.story();
        printAnswer(json, answer,
                    fmt::format("\n{}\n\nWrote {}. {}: {}", join(outcome.story(), "\n"), outcome.project.string(),
                                failed ? "Correct it, and then" : "Next",
                                shellLine({"tutti", "tune", folder_, "--device", outcome.record.device})));
        if (failed) {
            printWarning({{outcome.project}, "its default configuration does not give the program's outputs"});
        }
        return failed ? jobFailed : done;
    }

private:
    capture::CaptureRequest request_;
    SourceOptions sourceOptions_;
    std::string source_;
    std::string folder_;
};

} // namespace

std::unique_ptr<Subcommand> makeCaptureCommand() {
    return std::make_unique<Capture>();
}

} // namespace tutti::cli

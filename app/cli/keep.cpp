// tutti keep
#include "tune/keep.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupt.h"

namespace tutti::cli {
namespace {

class Keep : public Subcommand {
public:
    std::vector<Option> options() override {
        return {{"project", "PROJECT", "A .tutti file or its folder", &project_, true},
                {"--device", "ID", "Where the default variant runs. Default: the best one", &device_},
                {"--kernel", "NAME", "Which of the project's kernels. Default: the first", &kernel_},
                {"--set", "NAME=VALUE", "Replace a size or a constant; may be repeated", &settings_}};
    }

    bool changesInput() const override { return true; }

    int run(bool json) override {
        RunControl control;
        const InterruptHandler interrupts(control);
        const std::vector<Path> files = keepOutputs(Project::load(project_), kernel_, device_, settings_, control);
        const std::vector<std::string> names(files.begin(), files.end());
        if (json) {
            printJson({{"files", names}});
        } else {
            std::ranges::for_each(names, [](const std::string& name) { printLine("Wrote " + name); });
            printLine("Every variant, the default too, must now give these outputs. Delete the files to undo that.");
        }
        return done;
    }

private:
    std::string project_;
    std::string device_;
    std::string kernel_;
    std::vector<Setting> settings_;
};

} // namespace

std::unique_ptr<Subcommand> makeKeepCommand() {
    return std::make_unique<Keep>();
}

} // namespace tutti::cli

// The options that narrow a command to some of a project's experiments.
#pragma once

#include "cli/command.h"
#include "core/lists.h"
#include "core/text.h"
#include "tune/stored_task.h"

namespace tutti::cli {

class ChoiceOptions {
public:
    /// Returns a command's `own` options, and then these.
    std::vector<Option> after(std::vector<Option> own) {
        append(own, {{"--kernel", "NAME", "Only this kernel", &kernel_},
                     {"--device", "ID", "Only this device", &device_},
                     {"--size", "NAME=VALUE", "Only sizes that have this value; may be repeated", &size_}});
        return own;
    }

    ExperimentChoice choice() const { return {kernel_, device_, Setting::valuesOf(join(size_, " "))}; }

private:
    std::string kernel_;
    std::string device_;
    std::vector<std::string> size_;
};

} // namespace tutti::cli

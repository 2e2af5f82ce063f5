#include "project/plan/kept_outputs.h"

#include "core/text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// Different texts give different names, and none leaves its folder.
std::string fileNameFor(const std::string& text) {
    std::string name;
    for (const char letter : text) {
        const bool plain =
            std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '=' || letter == '-';
        name += plain ? std::string(1, letter) : fmt::format("%{:02x}", static_cast<unsigned char>(letter));
    }
    return name;
}

} // namespace

Path keptFile(const TuningTask& task, const ArgumentSpec& output, const Path& folder) {
    std::vector<std::string> size;
    for (const NamedValue& extent : task.size) {
        size.push_back(fileNameFor(extent.name + "=" + toText(extent.value)));
    }
    std::ranges::sort(size);
    return (folder / keptFolderName / fileNameFor(task.name) / join(size, ",") / (fileNameFor(output.name) + ".npy"))
        .lexically_normal();
}

bool lacksOwnAnswer(const TuningTask& task, const ArgumentPlan& argument) {
    return argument.spec.isVerified() && (!argument.spec.expected || argument.kept) &&
           (!task.reference || task.referenceIsDefault());
}

void useKeptOutputs(TuningTask& task, const Path& folder) {
    for (ArgumentPlan& argument : task.arguments) {
        const Path file = keptFile(task, argument.spec, folder);
        if (std::error_code absent; lacksOwnAnswer(task, argument) && is_regular_file(file, absent)) {
            argument.expected = {.file = file};
            argument.spec.expected.emplace();
            argument.kept = true;
        }
    }
}

} // namespace tutti

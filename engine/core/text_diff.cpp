#include "core/text_diff.h"

#include "core/error.h"
#include "core/files.h"
#include "core/lists.h"
#include "core/process.h"
#include "core/text.h"

namespace tutti {
namespace {

std::string runDiff(const std::vector<std::string>& options, const std::string& before, const std::string& after) {
    const MemoryFile first(before);
    const MemoryFile second(after);
    Command command{{"diff", "--text"}, {{"LC_ALL", "C"}}};
    append(command.arguments, options);
    append(command.arguments, {first.path(), second.path()});
    Finished finished = runToEnd(command, {}, 256 * mebibyte);
    if (finished.exit.status() > 1) { // 1 means that they differ.
        throw Error::failure("diff " + finished.exit.describe() + ": " + finished.output);
    }
    return std::move(finished.output);
}

} // namespace

std::string unifiedDiff(const std::string& name, const std::string& before, const std::string& after) {
    return runDiff({"--unified=3", "--label=" + name, "--label=" + name}, before, after);
}

std::string editScript(const std::vector<std::string>& before, const std::vector<std::string>& after) {
    const auto textOf = [](const std::vector<std::string>& lines) {
        return lines.empty() ? "" : join(lines, "\n") + '\n';
    };
    return runDiff({"--unchanged-line-format==", "--old-line-format=-", "--new-line-format=+"}, textOf(before),
                   textOf(after));
}

} // namespace tutti

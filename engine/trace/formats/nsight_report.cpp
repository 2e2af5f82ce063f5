// Reads a report of Nsight Systems. Its format is not published, so Nsight's own program exports it first.
#include "core/text.h"
#include "trace/formats/streams.h"

#include <sstream>
#include <unistd.h>

namespace tutti::trace {
namespace {

std::optional<Path> findNsys() {
    std::istringstream folders(environmentVariable("PATH").value_or(""));
    for (std::string folder; std::getline(folders, folder, ':');) {
        const Path program = Path(folder) / "nsys";
        std::error_code absent;
        // A relative folder could be the one that came with the report.
        if (program.is_absolute() && is_regular_file(program, absent) && access(program.c_str(), X_OK) == 0) {
            return program;
        }
    }
    return std::nullopt;
}

/// nsys goes by a file's ending, and does not unpack gzip. An absolute path cannot be taken for an option.
Path reportForNsys(Input& input, const Path& folder) {
    if (input.path().extension() == ".nsys-rep" || input.path().extension() == ".qdrep") {
        return absolute(input.path());
    }
    Path copy = folder / "report.nsys-rep";
    AtomicFile file(copy);
    for (std::string bytes; input.readInto(bytes, mebibyte); bytes.clear()) {
        file.write(bytes);
    }
    file.commit(AtomicFile::Sync::No);
    return copy;
}

} // namespace

bool isNsightReport(const FileStart& start) {
    return start.text.starts_with("NVIDIA Tegra Profiler Report");
}

Trace readNsightReport(Input& input) {
    const std::optional<Path> nsys = findNsys();
    if (!nsys) {
        const Path report = input.path().string().starts_with('-') ? "." / input.path() : input.path();
        throw Error::badInput(fmt::format(
            "it is a report of Nsight Systems, which only `nsys` can read, and that is not on the PATH. Where it is "
            "installed, run `{}`, and open {}",
            shellLine({"nsys", "export", "--type", "sqlite", report}),
            report.filename().replace_extension(".sqlite").string()));
    }
    const TemporaryFolder folder;
    const Path exported = folder.path() / "export.sqlite";
    const Finished finished =
        runToEnd({{*nsys, "export", "--type", "sqlite", "--output", exported, reportForNsys(input, folder.path())}},
                 input.options().stop);
    if (std::error_code absent; !finished.exit.succeeded() || !exists(exported, absent)) {
        throw Error::badInput(fmt::format("`{} export` {}: {}", nsys->string(),
                                          finished.exit.succeeded() ? "wrote no database" : finished.exit.describe(),
                                          abridged(trimmed(finished.output), 600)));
    }
    Input database(exported, input.options());
    Trace trace = readNsight(database);
    for (Warning& warning : trace.warnings) {
        warning.where.file = input.path();
    }
    return trace;
}

} // namespace tutti::trace

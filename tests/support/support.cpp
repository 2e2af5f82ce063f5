#include "support/support.h"

#include "core/process.h"
#include "core/text.h"

#include <algorithm>
#include <csignal>

namespace tutti::test {

namespace fs = std::filesystem;

Path sourcePath(const std::string& relative) {
    return Path(TUTTI_SOURCE_DIR) / relative;
}

std::optional<Path> sharedData(const std::string& relative) {
    const Path path = Path(environmentVariable("TUTTI_SHARED_DATA").value_or(sourcePath("../shared/data"))) / relative;
    return fs::exists(path) ? std::optional(path) : std::nullopt;
}

std::string textOf(const Path& file) {
    return readFile(file, 100 * mebibyte);
}

std::string lacking(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos ? "" : "no '" + part + "' in: " + text;
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value)
    : name_(name), before_(environmentVariable(name)) {
    setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
    if (before_) {
        setenv(name_, before_->c_str(), 1);
    } else {
        unsetenv(name_);
    }
}

std::vector<std::string> mpirunOptions(int ranks) {
    return {"--allow-run-as-root",
            "--oversubscribe",
            "--mca",
            "oob_tcp_if_include",
            "lo",
            "--mca",
            "pml",
            "ob1",
            "--mca",
            "btl",
            "self,vader",
            "--mca",
            "plm",
            "isolated",
            "-n",
            std::to_string(ranks)};
}

Run::Run(const std::vector<std::string>& arguments, const std::string& program, const std::function<void()>& inChild) {
    QStringList list;
    std::ranges::transform(arguments, std::back_inserter(list), QString::fromStdString);
    if (inChild) {
        process_.setChildProcessModifier(inChild);
    }
    process_.start(QString::fromStdString(program.starts_with('/') ? Path(program) : findTuttiProgram(program).value()),
                   list);
    process_.waitForStarted();
}

void Run::signal(int number) {
    if (process_.processId() > 0) {
        kill(static_cast<pid_t>(process_.processId()), number);
    }
}

Output Run::finish() {
    process_.waitForFinished(600'000);
    return {process_.exitStatus() == QProcess::NormalExit ? process_.exitCode() : -1,
            process_.readAllStandardOutput().toStdString(), process_.readAllStandardError().toStdString()};
}

int processesIn(const Path& folder) {
    const Path wanted = fs::canonical(folder);
    int count = 0;
    for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
        std::error_code gone;
        count += fs::read_symlink(process.path() / "cwd", gone) == wanted ? 1 : 0;
    }
    return count;
}

std::string querySqlite(const Path& database, const std::string& statement) {
    return trimmed(runToEnd({{"sqlite3", "-cmd", ".timeout 10000", database, statement}}).output);
}

} // namespace tutti::test

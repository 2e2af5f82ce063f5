// What many tests need: paths, errors as text, and Tutti's programs.
#pragma once

#include "core/error.h"
#include "core/files.h"
#include "core/json.h"

#include <QProcess>
#include <QTest>
#include <functional>

/// Fails with both texts in the message.
#define CHECK_CONTAINS(text, part) QCOMPARE(tutti::test::lacking(text, part), "")

template <>
inline char* QTest::toString(const std::string& text) {
    return qstrdup(text.c_str());
}

namespace tutti::test {

Path sourcePath(const std::string& relative);
/// A file of the public test data, if it is present.
std::optional<Path> sharedData(const std::string& relative);
std::string textOf(const Path& file);

/// Nothing if the text holds the part, else a complaint that shows both.
std::string lacking(const std::string& text, const std::string& part);

/// The message of the Error that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

/// Sets a variable for its own lifetime.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable();

private:
    const char* name_;
    std::optional<std::string> before_;
};

struct Output {
    int status = 0; ///< -1 if a signal ended it.
    std::string out;
    std::string errors;

    Json json() const { return Json::parse(out); }
};

constexpr const char* mpirun = "/usr/bin/mpirun.openmpi";
/// For ranks on this machine alone, however few its cores.
std::vector<std::string> mpirunOptions(int ranks);

/// A run of one of Tutti's programs, or of another by its whole path. `inChild` is called in the child process before
/// the program starts.
class Run {
public:
    explicit Run(const std::vector<std::string>& arguments, const std::string& program = "tutti",
                 const std::function<void()>& inChild = {});

    void signal(int number);
    Output finish();

private:
    QProcess process_;
};

inline Output runTutti(const std::vector<std::string>& arguments) {
    return Run(arguments).finish();
}

/// How many live processes work in `folder`, as a sweep's workers and their compilers do.
int processesIn(const Path& folder);

/// The rows of a query through SQLite's own shell, which shares no code with Tutti's reader.
std::string querySqlite(const Path& database, const std::string& statement);

} // namespace tutti::test

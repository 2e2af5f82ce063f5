// A thin owner of SQLite's handles, which turns its failures into errors that name the file.
#pragma once

#include "core/error.h"
#include "core/files.h"

#include <functional>
#include <memory>
#include <set>
#include <stop_token>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace tutti::sql {

using Parameter = std::variant<std::nullptr_t, std::int64_t, double, std::string>;

class Database;

class Rows {
public:
    /// Moves to the next row, if there is one.
    bool next();
    /// Runs the statement anew, which spares compiling it again.
    void restart(const std::vector<Parameter>& parameters);
    /// The same, with all the columns of another query's row as further parameters, after those.
    void restart(const std::vector<Parameter>& parameters, const Rows& more);
    bool isNull(int column) const;
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string_view text(int column) const;
    /// In its own type.
    Parameter value(int column) const;

private:
    friend class Database;
    Rows(const Database& database, sqlite3_stmt* statement);

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// For one thread at a time.
class Database {
public:
    enum class Mode { Read, Write };

    /// A writer waits for other programs' locks until `stop`; a reader waits ten seconds. Errors name the `content`.
    Database(Path path, Mode mode, std::stop_token stop = {}, std::string content = "results");
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    const Path& path() const { return path_; }

    Rows query(const std::string& statement, const std::vector<Parameter>& parameters = {}) const;
    /// The first column of the first row, or 0.
    std::int64_t integer(const std::string& statement, const std::vector<Parameter>& parameters = {}) const;
    /// Runs any number of statements that take no parameters.
    void run(const std::string& statements);

    std::set<std::string, std::less<>> tables() const;
    /// Lets a reader have what there is of a file that is shorter than its header says.
    void tolerateCut();
    /// Has SQLite ask after every `steps` of its work whether to go on. If not, the statement fails.
    void supervise(int steps, std::function<bool()> mayGoOn);

    /// Write-ahead logging lets readers and the writer ignore each other. It needs shared memory, so a database that
    /// may be on a network file system gets a rollback journal instead.
    void chooseJournal();
    /// Copies the log into the file, as far as readers allow. True if the file alone now holds everything.
    bool checkpoint();
    /// Whether its file has been deleted, renamed or replaced since it was opened.
    bool hasMoved() const;

    [[noreturn]] void fail() const;

private:
    void openForReading();
    void open(const std::string& name, int flags);

    Path path_;
    Mode mode_;
    std::stop_token stop_;
    std::string content_;
    std::function<bool()> mayGoOn_;
    std::string unpacked_; ///< The pages of a gzipped database, which SQLite reads in place.
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// Whether the file is a SQLite database, perhaps gzipped. It is safe on one that this process has open.
bool isDatabase(const Path& file);

} // namespace tutti::sql

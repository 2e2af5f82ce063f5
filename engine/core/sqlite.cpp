#include "core/sqlite.h"

#include "core/lists.h"
#include "core/run_control.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <thread>
#include <unistd.h>

namespace tutti::sql {
namespace {

namespace fs = std::filesystem;

Path folderOf(const Path& file) {
    std::error_code problem;
    const Path whole = fs::weakly_canonical(fs::absolute(file), problem);
    if (problem == std::errc::no_such_file_or_directory) { // It is a link in /proc to something with no name.
        throw Error::badInput("a database must be a file in a folder, and not a pipe", {file});
    }
    return (problem ? fs::absolute(file) : whole).parent_path();
}

/// Whether the file system is of a kind that only one machine mounts. An unknown kind may be shared, and does not
/// count.
bool isOnLocalFileSystem(const Path& folder) {
    // linux/magic.h lacks these.
    constexpr std::uint32_t zfs = 0x2fc12fc1;
    constexpr std::uint32_t bcachefs = 0xca451a4e;
    constexpr std::uint32_t jfs = 0x3153464a;
    constexpr std::uint32_t local[] = {EXT4_SUPER_MAGIC,
                                       XFS_SUPER_MAGIC,
                                       BTRFS_SUPER_MAGIC,
                                       F2FS_SUPER_MAGIC,
                                       TMPFS_MAGIC,
                                       RAMFS_MAGIC,
                                       OVERLAYFS_SUPER_MAGIC,
                                       zfs,
                                       bcachefs,
                                       jfs};
    struct statfs facts {};
    return statfs(folder.c_str(), &facts) == 0 && contains(local, static_cast<std::uint32_t>(facts.f_type));
}

/// False if files there cannot be locked, as on Lustre without `flock`. True if nothing can be written there to try.
bool hasFileLocks(const Path& folder) {
    std::string name = folder / ".tutti-lock-XXXXXX";
    const FileDescriptor trial(mkostemp(name.data(), O_CLOEXEC));
    if (trial.get() < 0) {
        return true;
    }
    unlink(name.c_str());
    struct flock whole {};
    whole.l_type = F_WRLCK;
    return fcntl(trial.get(), F_SETLK, &whole) == 0;
}

int waitUnlessStopped(void* stop, int /*tries*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return static_cast<const std::stop_token*>(stop)->stop_requested() ? 0 : 1;
}

std::string uriOf(const Path& file) {
    std::string uri = "file:";
    for (const unsigned char byte : fs::absolute(file).string()) {
        uri += fmt::format("%{:02x}", byte);
    }
    return uri;
}

} // namespace

Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_finalize) {}

bool Rows::next() {
    const int code = sqlite3_step(statement_.get());
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        database_.fail();
    }
    return code == SQLITE_ROW;
}

void Rows::restart(const std::vector<Parameter>& parameters) {
    sqlite3_stmt* const statement = statement_.get();
    sqlite3_reset(statement);
    int place = 0;
    for (const Parameter& parameter : parameters) {
        ++place;
        if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
            sqlite3_bind_int64(statement, place, *number);
        } else if (const auto* real = std::get_if<double>(&parameter)) {
            sqlite3_bind_double(statement, place, *real);
        } else if (const auto* text = std::get_if<std::string>(&parameter)) {
            sqlite3_bind_text64(statement, place, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
        } else {
            sqlite3_bind_null(statement, place);
        }
    }
}

void Rows::restart(const std::vector<Parameter>& parameters, const Rows& more) {
    restart(parameters);
    for (int column = 0, columns = sqlite3_column_count(more.statement_.get()); column < columns; ++column) {
        sqlite3_bind_value(statement_.get(), static_cast<int>(parameters.size()) + 1 + column,
                           sqlite3_column_value(more.statement_.get(), column));
    }
}

bool Rows::isNull(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Rows::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

double Rows::real(int column) const {
    return sqlite3_column_double(statement_.get(), column);
}

std::string_view Rows::text(int column) const {
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Parameter Rows::value(int column) const {
    switch (sqlite3_column_type(statement_.get(), column)) {
    case SQLITE_NULL:
        return nullptr;
    case SQLITE_INTEGER:
        return integer(column);
    case SQLITE_FLOAT:
        return real(column);
    default:
        return std::string(text(column));
    }
}

Database::Database(Path path, Mode mode, std::stop_token stop, std::string content)
    : path_(std::move(path)), mode_(mode), stop_(std::move(stop)), content_(std::move(content)),
      handle_(nullptr, sqlite3_close_v2) {
    if (mode == Mode::Read) {
        openForReading();
        sqlite3_busy_timeout(handle_.get(), 10'000);
        return;
    }
    std::error_code ignored;
    for (const Path& needed : {folderOf(path_), fs::exists(path_, ignored) ? path_ : folderOf(path_)}) {
        if (access(needed.c_str(), W_OK) != 0) {
            throw Error::badInput(
                fmt::format("cannot store results here: {}: {}. Keep them elsewhere with --db, or copy "
                            "the project to a folder of your own",
                            needed.string(), systemMessage(errno)),
                {path_});
        }
    }
    if (!hasFileLocks(folderOf(path_))) { // SQLite would take that for another program's lock, and wait for ever.
        throw Error::badInput(fmt::format("cannot store {} here: this file system has no locks, so two programs could "
                                          "damage the database. Choose a file on a local disk with --db",
                                          content_),
                              {path_});
    }
    open(uriOf(path_), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    sqlite3_busy_handler(handle_.get(), waitUnlessStopped, &stop_);
}

void Database::open(const std::string& name, int flags) {
    sqlite3* handle = nullptr;
    // A reader serves one thread at a time, and locking for each value would take a third of a long read.
    if (mode_ == Mode::Read) {
        flags |= SQLITE_OPEN_NOMUTEX;
    }
    const int code = sqlite3_open_v2(name.c_str(), &handle, flags | SQLITE_OPEN_URI, nullptr);
    handle_.reset(handle);
    if (code != SQLITE_OK) {
        fail();
    }
}

void Database::openForReading() {
    if (access(path_.c_str(), R_OK) != 0) {
        throw Error::badInput("cannot read it: " + systemMessage(errno), {path_});
    }
    const Path folder = folderOf(path_);
    // Opened for writing where it can be, so that the last program to close it tidies the log away.
    open(uriOf(path_), SQLITE_OPEN_READWRITE);
    const auto tryReading = [this] {
        return sqlite3_exec(handle_.get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
    };
    int code = tryReading();
    // SQLite cannot make the files that it locks with, or cannot lock at all. Then nobody writes it either.
    if (std::error_code absent; code != SQLITE_OK && !fs::exists(path_.string() + "-wal", absent) &&
                                ((code != SQLITE_BUSY && access(folder.c_str(), W_OK) != 0) ||
                                 (code != SQLITE_NOTADB && !hasFileLocks(folder)))) {
        open(uriOf(path_) + "?immutable=1", SQLITE_OPEN_READONLY);
        code = tryReading();
    }
    if (sqlite3_extended_errcode(handle_.get()) == SQLITE_IOERR_SHMSIZE ||
        sqlite3_extended_errcode(handle_.get()) == SQLITE_IOERR_SHMOPEN) {
        // The disk has no room for the log's index, so SQLite is to keep that in memory.
        handle_.reset();
        open(uriOf(path_) + "?readonly_shm=1", SQLITE_OPEN_READONLY);
    }
    // Only a file that SQLite rejects may be opened another way: closing any descriptor drops this process's locks.
    if (code == SQLITE_NOTADB) {
        open(":memory:", SQLITE_OPEN_READWRITE);
        unpacked_ = readFile(path_, 2000 * mebibyte);
        if (!unpacked_.starts_with("SQLite format 3") || unpacked_.size() < 100) {
            throw Error::badInput("it is not a database of " + content_, {path_});
        }
        unpacked_[18] = unpacked_[19] = 1; // The header's marks of write-ahead logging, which memory cannot have.
        sqlite3_deserialize(handle_.get(), "main", reinterpret_cast<unsigned char*>(unpacked_.data()),
                            std::ssize(unpacked_), std::ssize(unpacked_), SQLITE_DESERIALIZE_READONLY);
    }
}

void Database::chooseJournal() {
    // NORMAL spares a sync for each commit. A crash of the program loses nothing; a power cut, the last few commits.
    const char* choice = isOnLocalFileSystem(folderOf(path_)) ? "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
                                                              : "PRAGMA journal_mode = DELETE";
    // SQLite does not wait for the lock that a change of journal needs.
    for (int code = 0; (code = sqlite3_exec(handle_.get(), choice, nullptr, nullptr, nullptr)) != SQLITE_OK;) {
        if (code != SQLITE_BUSY || waitUnlessStopped(&stop_, 0) == 0) {
            fail();
        }
    }
}

Rows Database::query(const std::string& statement, const std::vector<Parameter>& parameters) const {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), statement.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
        fail();
    }
    Rows rows(*this, prepared);
    rows.restart(parameters);
    return rows;
}

std::set<std::string, std::less<>> Database::tables() const {
    std::set<std::string, std::less<>> names;
    for (Rows rows = query("SELECT name FROM sqlite_master WHERE type = 'table'"); rows.next();) {
        names.emplace(rows.text(0));
    }
    return names;
}

void Database::tolerateCut() {
    run("PRAGMA writable_schema = ON; PRAGMA query_only = ON");
}

void Database::supervise(int steps, std::function<bool()> mayGoOn) {
    mayGoOn_ = std::move(mayGoOn);
    const auto interrupts = [](void* ask) { return (*static_cast<std::function<bool()>*>(ask))() ? 0 : 1; };
    sqlite3_progress_handler(handle_.get(), steps, interrupts, &mayGoOn_);
}

bool Database::checkpoint() {
    int logged = 0;
    int copied = 0;
    return sqlite3_wal_checkpoint_v2(handle_.get(), nullptr, SQLITE_CHECKPOINT_PASSIVE, &logged, &copied) ==
               SQLITE_OK &&
           copied == logged;
}

bool Database::hasMoved() const {
    int moved = 0;
    return sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK && moved != 0;
}

std::int64_t Database::integer(const std::string& statement, const std::vector<Parameter>& parameters) const {
    Rows rows = query(statement, parameters);
    if (!rows.next()) {
        return 0;
    }
    const std::int64_t value = rows.integer(0);
    while (rows.next()) { // A statement with RETURNING commits, and can fail, only at its end.
    }
    return value;
}

void Database::run(const std::string& statements) {
    if (sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        fail();
    }
}

void Database::fail() const {
    const int code = sqlite3_errcode(handle_.get());
    if (code == SQLITE_BUSY) {
        throwIfStopped(stop_);
    }
    if (code == SQLITE_NOTADB) {
        throw Error::badInput("it is not a database of " + content_, {path_});
    }
    std::string cause = code == SQLITE_FULL ? "the disk is full" : sqlite3_errmsg(handle_.get());
    if (const int system = sqlite3_system_errno(handle_.get()); system != 0 && code == SQLITE_IOERR) {
        cause += " (" + systemMessage(system) + ")";
    }
    const bool passing = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_BUSY;
    throw Error(passing ? Error::Kind::Failure : Error::Kind::BadInput, {path_},
                fmt::format("cannot {} {}: {}", mode_ == Mode::Write ? "store" : "read", content_, cause));
}

bool isDatabase(const Path& file) {
    std::error_code absent;
    if (!fs::is_regular_file(file, absent)) {
        return false;
    }
    // SQLite takes a file of one byte for an empty database. One of none may be what a sweep is just making.
    if (const std::uintmax_t size = fs::file_size(file, absent); size <= 1) {
        return size == 0 && (file.extension() == ".sqlite" || file.extension() == ".db");
    }
    sqlite3* handle = nullptr;
    sqlite3_open_v2((uriOf(file) + "?immutable=1").c_str(), &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    const int code = sqlite3_exec(handle, "PRAGMA schema_version", nullptr, nullptr, nullptr);
    sqlite3_close_v2(handle); // SQLite keeps the descriptor for as long as another connection has locks on the file.
    return code != SQLITE_NOTADB || readStart(file, 16).starts_with("SQLite format 3");
}

} // namespace tutti::sql

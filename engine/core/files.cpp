#include "core/files.h"

#include "core/error.h"

#include <array>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <memory>
#include <random>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include <zlib.h>

namespace tutti {
namespace fs = std::filesystem;

namespace {

constexpr std::string_view partPrefix = ".tutti-";
constexpr std::string_view partEnding = ".part";

/// Those that killed programs have left. They may be on another machine, so only their age tells.
void removeAbandonedParts(const Path& folder) {
    std::error_code problem;
    const auto abandonedBefore = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (fs::directory_iterator file(folder, problem); file != fs::directory_iterator(); file.increment(problem)) {
        if (const std::string name = file->path().filename(); name.starts_with(partPrefix) &&
                                                              name.ends_with(partEnding) &&
                                                              file->last_write_time(problem) < abandonedBefore) {
            fs::remove(file->path(), problem);
        }
    }
}

Error tooLarge(const Path& path, std::size_t limit) {
    return Error::badInput(fmt::format("it is larger than the limit of {} MiB", limit / mebibyte), {path});
}

/// Hands over the first `most` bytes, block by block.
template <typename Take>
void unpack(const Path& path, std::size_t most, Take take) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
    if (!file) {
        throw Error::badInput("cannot read it: " + systemMessage(errno), {path});
    }
    std::array<char, 1 << 16> block{};
    for (int size = 0; (size = gzread(file.get(), block.data(), std::min(block.size(), most))) > 0; most -= size) {
        take(std::string_view(block.data(), size));
    }
    int code = Z_OK;
    gzerror(file.get(), &code);
    if (code != Z_OK) {
        const std::string cause = code == Z_ERRNO ? systemMessage(errno) : "its gzip data is damaged or cut short";
        throw Error::badInput("cannot read it: " + cause, {path});
    }
}

} // namespace

std::string readStart(const Path& path, std::size_t most) {
    std::string content;
    unpack(path, most, [&](std::string_view block) { content += block; });
    return content;
}

std::string readFile(const Path& path, std::size_t limit) {
    std::error_code notAFile;
    if (fs::file_size(path, notAFile) > limit && !notAFile) {
        throw tooLarge(path, limit);
    }
    // A small file may unpack to more than memory holds, so a long one is measured first. A pipe can be read only once.
    const std::size_t unmeasured = notAFile ? limit : 256 * mebibyte;
    std::string content;
    std::size_t size = 0;
    unpack(path, limit + 1, [&](std::string_view block) {
        size += block.size();
        if (size <= unmeasured) {
            content += block;
        }
    });
    if (size > limit) {
        throw tooLarge(path, limit);
    }
    if (size > content.size()) {
        content = std::string();
        content.reserve(size);
        unpack(path, size, [&](std::string_view block) { content += block; });
    }
    return content;
}

std::string readRawFile(const Path& path, std::size_t limit) {
    std::error_code problem;
    const std::uintmax_t size = fs::file_size(path, problem);
    if (!problem && size > limit) {
        throw tooLarge(path, limit);
    }
    std::string content(problem ? 0 : size, '\0');
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(problem ? nullptr : std::fopen(path.c_str(), "rbe"),
                                                               std::fclose);
    if (!file || std::fread(content.data(), 1, content.size(), file.get()) != content.size()) {
        throw Error::badInput("cannot read it: " + (problem ? problem.message() : systemMessage(errno)), {path});
    }
    return content;
}

MemoryFile::MemoryFile(std::string_view content) : descriptor_(memfd_create("tutti", MFD_CLOEXEC)) {
    while (descriptor() < 0 || !content.empty()) {
        const ssize_t written = ::write(descriptor(), content.data(), content.size());
        if (written < 0) {
            throw Error::failure("cannot hold data in memory: " + systemMessage(errno));
        }
        content.remove_prefix(written);
    }
}

std::string MemoryFile::path() const {
    return fmt::format("/proc/{}/fd/{}", getpid(), descriptor());
}

AtomicFile::AtomicFile(Path path, Readers readers) : path_(std::move(path)) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path_, ignored);
    if (fs::is_regular_file(status) && fs::is_symlink(path_, ignored)) {
        path_ = fs::canonical(path_);
    }
    const int descriptor = fs::is_regular_file(status) || !fs::exists(status)
                               ? openTemporary(readers == Readers::OnlyOwner ? 0600 : 0666)
                               : open(path_.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
    file_ = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (file_ == nullptr && (errno == ENOSPC || errno == EDQUOT)) {
        fail();
    }
    if (file_ == nullptr) {
        throw Error::badInput("cannot write it: " + systemMessage(errno), {path_});
    }
    if (fs::is_regular_file(status) && readers == Readers::Usual) {
        fchmod(descriptor, static_cast<mode_t>(status.permissions()));
    }
}

int AtomicFile::openTemporary(mode_t mode) {
    const Path folder = path_.has_parent_path() ? path_.parent_path() : ".";
    temporary_ = folder / fmt::format("{}{:08x}{}", partPrefix, std::random_device()(), partEnding);
    int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor < 0) {
        descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        named_ = descriptor >= 0;
    }
    return descriptor;
}

AtomicFile::~AtomicFile() {
    if (file_ != nullptr) {
        std::fclose(file_);
    }
    if (named_) {
        unlink(temporary_.c_str());
    }
}

void AtomicFile::fail() const {
    throw Error::failure("cannot write it: " + systemMessage(errno), {path_});
}

void AtomicFile::write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
        fail();
    }
}

void AtomicFile::commit(Sync sync) {
    const bool replaces = !temporary_.empty();
    if (std::fflush(file_) != 0 || (replaces && sync == Sync::Yes && fsync(fileno(file_)) != 0)) {
        fail();
    }
    if (named_ && sync == Sync::Yes) {
        removeAbandonedParts(temporary_.parent_path());
    }
    if (replaces && !named_) { // A link cannot replace a file, so it needs the temporary name for a moment.
        const std::string own = fmt::format("/proc/self/fd/{}", fileno(file_));
        if (linkat(AT_FDCWD, own.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
            fail();
        }
        named_ = true;
    }
    if (std::fclose(std::exchange(file_, nullptr)) != 0 ||
        (replaces && std::rename(temporary_.c_str(), path_.c_str()) != 0)) {
        fail();
    }
    named_ = false;
}

void saveFile(const Path& path, std::string_view bytes, AtomicFile::Sync sync) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit(sync);
}

Path keepBackup(const Path& path, std::string_view content) {
    for (int number = 1;; ++number) {
        Path backup = path.string() + (number == 1 ? ".bak" : fmt::format(".{}.bak", number));
        std::error_code absent;
        if (!fs::exists(fs::symlink_status(backup, absent))) {
            saveFile(backup, content);
            fs::permissions(backup, fs::status(path, absent).permissions() & fs::perms::all, absent);
            return backup;
        }
        if (fs::file_size(backup, absent) == content.size() && readRawFile(backup, content.size()) == content) {
            return backup;
        }
    }
}

TemporaryFolder::TemporaryFolder() {
    const Path parent = fs::absolute(environmentVariable("TMPDIR").value_or("/tmp"));
    std::string name = parent / "tutti-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw Error::failure("cannot make a temporary folder here: " + systemMessage(errno), {parent});
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

void setEnvironmentVariable(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1); // NOLINT(concurrency-mt-unsafe)
}

std::optional<std::string> environmentVariable(const char* name) {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): see setEnvironmentVariable().
    if (value == nullptr || *value == '\0') {
        return std::nullopt;
    }
    return value;
}

void makeEmptyFolder(const Path& folder) {
    if (std::error_code problem; !fs::create_directories(folder, problem) && (problem || !fs::is_empty(folder))) {
        throw Error::badInput(problem ? "cannot make it: " + problem.message() : "this needs a new or empty folder",
                              {folder});
    }
}

Path userFolder(UserFolder which) {
    constexpr std::pair<const char*, const char*> places[] = {
        {"XDG_CONFIG_HOME", ".config"}, {"XDG_DATA_HOME", ".local/share"}, {"XDG_CACHE_HOME", ".cache"}};
    const auto& [variable, usual] = places[static_cast<int>(which)];
    return environmentVariable(variable).value_or(Path(environmentVariable("HOME").value_or("/nonexistent")) / usual);
}

Path settingsFolder() {
    return environmentVariable("TUTTI_CONFIG_DIR").value_or(userFolder(UserFolder::Settings) / "tutti");
}

Path tuttiPrefix() {
    Dl_info found{};
    link_map* holder = nullptr; // The program's own has no name.
    const bool library = dladdr1(reinterpret_cast<void*>(&tuttiPrefix), &found, reinterpret_cast<void**>(&holder),
                                 RTLD_DL_LINKMAP) != 0 &&
                         holder->l_name[0] != '\0';
    return (library ? fs::weakly_canonical(holder->l_name) : fs::read_symlink("/proc/self/exe"))
        .parent_path()
        .parent_path();
}

std::optional<Path> findTuttiProgram(const std::string& name) {
    const Path folder = fs::read_symlink("/proc/self/exe").parent_path();
    for (const Path& candidate : {folder / name, tuttiPrefix() / "bin" / name}) {
        if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate)) {
            return candidate;
        }
    }
    return std::nullopt;
}

} // namespace tutti

// Reading users' files, saving them atomically, and finding Tutti's own folders and programs.
#pragma once

#include "core/process.h"

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tutti {

using Path = std::filesystem::path;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The whole file, unpacked if it is gzipped. Content of more than `limit` bytes is refused.
std::string readFile(const Path& path, std::size_t limit);
/// Its first bytes, likewise.
std::string readStart(const Path& path, std::size_t most);

/// The whole file as it is, even if it looks gzipped.
std::string readRawFile(const Path& path, std::size_t limit);

/// A file in memory, which this user's other processes can open by its path for as long as it lives here.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view content = {});

    int descriptor() const { return descriptor_.get(); }
    std::string path() const;

private:
    FileDescriptor descriptor_;
};

/// A file that appears under its name, complete, on commit(), or not at all. Until then it has no name, so even a kill
/// leaves nothing behind, unless the file system needs one, as NFS does.
class AtomicFile {
public:
    enum class Readers { Usual, OnlyOwner };

    explicit AtomicFile(Path path, Readers readers = Readers::Usual);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(std::string_view bytes);

    /// A cache that checks its entries has no need to wait for the disk.
    enum class Sync { Yes, No };
    void commit(Sync sync = Sync::Yes);

private:
    int openTemporary(mode_t mode);
    [[noreturn]] void fail() const;

    Path path_;
    Path temporary_;     ///< Empty when the path is a pipe or a device, which cannot be replaced.
    bool named_ = false; ///< Whether the file has that name yet.
    std::FILE* file_ = nullptr;
};

void saveFile(const Path& path, std::string_view bytes, AtomicFile::Sync sync = AtomicFile::Sync::Yes);

/// Keeps what the file holds, as NAME.bak or else NAME.2.bak and so on, unless one of those has it already.
Path keepBackup(const Path& path, std::string_view content);

/// For something new to go in. Refuses one that holds anything.
void makeEmptyFolder(const Path& folder);

/// A new folder in the system's temporary folder, removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const Path& path() const { return path_; }

private:
    Path path_;
};

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environmentVariable(const char* name);
/// No other thread may be reading the environment, so this belongs where a process or a service starts.
void setEnvironmentVariable(const char* name, const std::string& value);

enum class UserFolder { Settings, Data, Cache };
/// Where all of the user's programs keep such files, by the XDG rules.
Path userFolder(UserFolder which);
/// $TUTTI_CONFIG_DIR, or the folder "tutti" in the user's folder of settings.
Path settingsFolder();

/// The folder above the one that holds this program or library: where Tutti is installed, or was built.
Path tuttiPrefix();

/// One of Tutti's programs, looked for beside the running one and in the prefix's bin.
std::optional<Path> findTuttiProgram(const std::string& name);

} // namespace tutti

#include "trace/query/memory_files.h"

#include <array>
#include <cstring>
#include <memory>
#include <vector>

namespace tutti::trace::querying {
namespace {

class MemoryFile : public sqlite3_file {
public:
    MemoryFile(const sqlite3_io_methods& methods, QueryGuard& guard) : sqlite3_file{&methods}, guard_(guard) {}
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { guard_.giveBack(blocks_.size() * blockBytes); }

    static MemoryFile& of(sqlite3_file* file) { return *static_cast<MemoryFile*>(file); }

    std::size_t size() const { return size_; }
    void truncate(std::size_t size) { size_ = std::min(size_, size); }

    int read(char* to, std::size_t count, std::size_t offset) {
        const std::size_t present = std::min(count, size_ - std::min(size_, offset));
        const auto copy = [&] {
            throwIfStopped(guard_.stop());
            forEachPart(offset, present, [to](const char* part, std::size_t done, std::size_t length) {
                std::memcpy(to + done, part, length);
            });
            std::memset(to + present, 0, count - present);
        };
        const int code = guard_.attempt(copy, SQLITE_IOERR_READ);
        return code == SQLITE_OK && present < count ? SQLITE_IOERR_SHORT_READ : code;
    }

    int write(const char* from, std::size_t count, std::size_t offset) {
        const auto copy = [&] {
            while (blocks_.size() * blockBytes < offset + count) {
                guard_.take(blockBytes);
                blocks_.push_back(std::make_unique<Block>());
            }
            forEachPart(offset, count, [from](char* part, std::size_t done, std::size_t length) {
                std::memcpy(part, from + done, length);
            });
            size_ = std::max(size_, offset + count);
        };
        return guard_.attempt(copy, SQLITE_IOERR_WRITE);
    }

private:
    static constexpr std::size_t blockBytes = 1 << 16;
    using Block = std::array<char, blockBytes>;

    template <typename Visit>
    void forEachPart(std::size_t offset, std::size_t count, Visit visit) {
        for (std::size_t done = 0; done < count;) {
            const std::size_t within = (offset + done) % blockBytes;
            const std::size_t length = std::min(count - done, blockBytes - within);
            visit(blocks_[(offset + done) / blockBytes]->data() + within, done, length);
            done += length;
        }
    }

    QueryGuard& guard_;
    std::vector<std::unique_ptr<Block>> blocks_;
    std::size_t size_ = 0;
};

constexpr sqlite3_io_methods memoryFileMethods = [] {
    sqlite3_io_methods methods{};
    methods.iVersion = 1;
    methods.xClose = [](sqlite3_file* file) {
        std::destroy_at(&MemoryFile::of(file));
        return SQLITE_OK;
    };
    methods.xRead = [](sqlite3_file* file, void* to, int count, sqlite3_int64 offset) {
        return MemoryFile::of(file).read(static_cast<char*>(to), count, offset);
    };
    methods.xWrite = [](sqlite3_file* file, const void* from, int count, sqlite3_int64 offset) {
        return MemoryFile::of(file).write(static_cast<const char*>(from), count, offset);
    };
    methods.xTruncate = [](sqlite3_file* file, sqlite3_int64 size) {
        MemoryFile::of(file).truncate(size);
        return SQLITE_OK;
    };
    methods.xFileSize = [](sqlite3_file* file, sqlite3_int64* size) {
        *size = static_cast<sqlite3_int64>(MemoryFile::of(file).size());
        return SQLITE_OK;
    };
    methods.xSync = methods.xLock = methods.xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; };
    methods.xCheckReservedLock = [](sqlite3_file*, int* isLocked) {
        *isLocked = 0;
        return SQLITE_OK;
    };
    methods.xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; };
    methods.xSectorSize = [](sqlite3_file*) { return 4096; };
    methods.xDeviceCharacteristics = [](sqlite3_file*) { return 0; };
    return methods;
}();

int openMemoryFile(sqlite3_vfs* system, const char* path, sqlite3_file* file, int flags, int* flagsUsed) {
    if (path != nullptr) { // Only temporary files have no name.
        file->pMethods = nullptr;
        return SQLITE_CANTOPEN;
    }
    new (file) MemoryFile(memoryFileMethods, *static_cast<QueryGuard*>(system->pAppData));
    if (flagsUsed != nullptr) {
        *flagsUsed = flags;
    }
    return SQLITE_OK;
}

} // namespace

MemoryFiles::MemoryFiles(QueryGuard& guard) : name_(fmt::format("tutti-query-{}", fmt::ptr(this))) {
    const sqlite3_vfs* usual = sqlite3_vfs_find(nullptr);
    if (usual == nullptr) {
        throw Error::failure("cannot start SQLite");
    }
    system_ = *usual; // For its clock and its random numbers.
    system_.zName = name();
    system_.pAppData = &guard;
    system_.szOsFile = sizeof(MemoryFile);
    system_.xOpen = openMemoryFile;
    system_.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_IOERR_DELETE; };
    system_.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) {
        *exists = 0;
        return SQLITE_OK;
    };
    sqlite3_vfs_register(&system_, 0);
}

MemoryFiles::~MemoryFiles() {
    sqlite3_vfs_unregister(&system_);
}

} // namespace tutti::trace::querying

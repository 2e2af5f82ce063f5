#include "core/cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tutti {
namespace {

/// One that exists stays as it is.
void makeOwnFolder(const Path& folder) {
    std::error_code ignored; // Whoever writes there says so.
    create_directories(folder.parent_path(), ignored);
    mkdir(folder.c_str(), S_IRWXU);
}

} // namespace

void closeToOthers(const Path& path) {
    constexpr mode_t others = S_IRWXG | S_IRWXO;
    if (struct stat facts{}; stat(path.c_str(), &facts) == 0 && (facts.st_mode & others) != 0) {
        chmod(path.c_str(), facts.st_mode & ~others);
    }
}

Path cacheFolder() {
    const auto chosen = environmentVariable("TUTTI_CACHE_DIR");
    Path folder = chosen.value_or(userFolder(UserFolder::Cache) / "tutti");
    makeOwnFolder(folder);
    if (!chosen) { // A folder that the user chose may serve others too.
        closeToOthers(folder);
    }
    return folder;
}

Path cacheFolder(const std::string& name) {
    Path folder = cacheFolder() / name;
    makeOwnFolder(folder);
    closeToOthers(folder);
    return folder;
}

Path writableCache(const Path& wanted) {
    makeOwnFolder(wanted);
    if (access(wanted.c_str(), W_OK | X_OK) == 0 && is_directory(wanted)) {
        return wanted;
    }
    const Path own = Path(environmentVariable("TMPDIR").value_or("/tmp")) / fmt::format("tutti-cache-{}", geteuid());
    mkdir(own.c_str(), S_IRWXU);
    // Code is run from there, and anyone could have made a folder of that name first.
    if (struct stat facts{}; lstat(own.c_str(), &facts) != 0 || facts.st_uid != geteuid() ||
                             (facts.st_mode & ~S_ISGID) != (S_IFDIR | S_IRWXU)) {
        return wanted;
    }
    Path standIn = own / wanted.filename();
    makeOwnFolder(standIn);
    return standIn;
}

} // namespace tutti

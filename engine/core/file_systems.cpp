#include "core/file_systems.h"

#include <algorithm>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace tutti {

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
    return statfs(folder.c_str(), &facts) == 0 &&
           std::ranges::count(local, static_cast<std::uint32_t>(facts.f_type)) > 0;
}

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

} // namespace tutti

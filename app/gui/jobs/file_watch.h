// Tells when files change on disk.
#pragma once

#include "core/files.h"

#include <QTimer>
#include <array>
#include <functional>
#include <map>

namespace tutti {

/// It polls, since notifications miss a file that is deleted and made again, or written by another machine. A change
/// is told once the file has come to rest. No file is opened, so a database keeps its locks.
class FileWatch {
public:
    explicit FileWatch(std::function<void(const Path&)> changed);

    /// Its inode, size and time. All are 0 while it is absent.
    using Stamp = std::array<std::int64_t, 4>;
    static Stamp stampOf(const Path& file);

    /// What the file holds now counts as known, or else what it held under that stamp.
    void watch(const Path& file) { watch(file, stampOf(file)); }
    void watch(const Path& file, const Stamp& known);
    void forget(const Path& file) { files_.erase(file); }
    void clear() { files_.clear(); }

private:
    struct Stamps {
        Stamp known;
        Stamp latest;
    };

    void poll();

    std::function<void(const Path&)> changed_;
    std::map<Path, Stamps> files_;
    QTimer timer_;
};

} // namespace tutti

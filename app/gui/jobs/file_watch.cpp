#include "gui/jobs/file_watch.h"

#include <algorithm>
#include <sys/stat.h>
#include <utility>

namespace tutti {

FileWatch::FileWatch(std::function<void(const Path&)> changed) : changed_(std::move(changed)) {
    timer_.setInterval(250);
    timer_.callOnTimeout([this] { poll(); });
}

void FileWatch::watch(const Path& file, const Stamp& known) {
    files_[file] = {known, known};
    timer_.start();
}

FileWatch::Stamp FileWatch::stampOf(const Path& file) {
    struct stat facts {};
    return stat(file.c_str(), &facts) != 0 ? Stamp()
                                           : Stamp{static_cast<std::int64_t>(facts.st_ino), facts.st_size,
                                                   facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
}

void FileWatch::poll() {
    constexpr Stamp absent{};
    std::vector<Path> changed; // Whoever is told may watch or forget files.
    for (auto& [file, stamps] : files_) {
        const Stamp now = stampOf(file);
        if (std::exchange(stamps.latest, now) == now && now != absent && std::exchange(stamps.known, now) != now) {
            changed.push_back(file);
        }
    }
    if (files_.empty()) {
        timer_.stop();
    }
    std::ranges::for_each(changed, changed_);
}

} // namespace tutti

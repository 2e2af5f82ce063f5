#include "core/checked_file.h"

#include "core/error.h"
#include "core/hash.h"

namespace tutti {

std::optional<std::string> readCheckedFile(const Path& file) try {
    constexpr std::size_t hashLength = 32;
    std::string content = readRawFile(file, 4096 * mebibyte);
    const std::string hash = content.substr(0, hashLength);
    content.erase(0, hashLength);
    return hash == contentHash(content) ? std::optional(std::move(content)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

void writeCheckedFile(const Path& file, std::string_view content) {
    std::error_code ignored;
    create_directories(file.parent_path(), ignored);
    AtomicFile saved(file, AtomicFile::Readers::OnlyOwner);
    saved.write(contentHash(content));
    saved.write(content);
    saved.commit(AtomicFile::Sync::No);
}

} // namespace tutti

// What a file's beginning shows, which is all that telling its format may use.
#pragma once

#include "core/files.h"

#include <set>

namespace tutti {

struct FileStart {
    /// It is safe on a database that this process has open. A pipe is left unread, and shows nothing.
    static FileStart of(const Path& path);
    /// Throws if it cannot be read as one.
    static FileStart ofDatabase(const Path& path);
    /// For a reader that has the beginning already.
    static FileStart of(const Path& path, std::string_view text);

    bool isJson() const;
    bool hasKey(std::string_view key) const { return keys.contains(key); }
    bool hasAnyKey(std::initializer_list<std::string_view> wanted) const;
    bool holds(std::string_view part) const { return text.find(part) != std::string::npos; }
    bool isText() const;

    std::string name;   ///< In lower case.
    std::string ending; ///< In lower case, and without ".gz".
    /// The first mebibyte, unpacked, without a byte order mark. Empty for a database.
    std::string text;
    /// Those of the outermost object, if it is JSON, which may have comments.
    std::set<std::string, std::less<>> keys;
    bool isDatabase = false;
    std::set<std::string, std::less<>> tables;
};

} // namespace tutti

// Which earlier tasks a use of a buffer must wait for.
#pragma once

#include "runtime/memory/interval_map.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tutti::tasks {

/// Part of a buffer, and what a task does to it.
struct Touch {
    std::size_t offset = 0;
    std::size_t size = 0;
    bool reads = false;
    bool writes = false;
};

/// Tasks are numbers other than 0.
class Hazards {
public:
    explicit Hazards(std::size_t size) : users_(size) {}

    /// Calls `follow(earlier, takesItsData)`, perhaps more than once for a task. `ended(task)` lets readers be
    /// forgotten.
    template <typename Follow, typename Ended>
    void note(std::uint64_t task, const Touch& touch, Follow follow, Ended ended) {
        users_.update(touch.offset, touch.size, [&](Users& users) {
            if (users.writer != 0 && users.writer != task) {
                follow(users.writer, touch.reads && !users.superseded);
            }
            if (!touch.writes) {
                if (users.readers.size() == users.readers.capacity()) {
                    std::erase_if(users.readers, ended);
                    users.readers.reserve(2 * users.readers.size()); // So that a pass is paid for by as many readers.
                }
                users.readers.push_back(task);
                return;
            }
            for (const std::uint64_t reader : users.readers) {
                if (reader != task) {
                    follow(reader, false);
                }
            }
            users.readers.clear();
            users.writer = task;
            users.superseded = false;
        });
    }

    template <typename Visit>
    void forEachReader(const Touch& touch, Visit visit) const {
        users_.read(touch.offset, touch.size,
                    [&](std::size_t, std::size_t, const Users& users) { std::ranges::for_each(users.readers, visit); });
    }

    /// The part has new contents. Later tasks still come after its users that have not ended, but take no data of
    /// theirs.
    template <typename Ended>
    void forgetUsers(std::size_t offset, std::size_t size, Ended ended) {
        users_.update(offset, size, [&](Users& users) {
            users.superseded = true;
            users.writer = ended(users.writer) ? 0 : users.writer;
            std::erase_if(users.readers, ended);
        });
    }

private:
    struct Users {
        std::uint64_t writer = 0;
        bool superseded = false;
        std::vector<std::uint64_t> readers; ///< Since it wrote.

        bool operator==(const Users&) const = default;
    };

    IntervalMap<Users> users_;
};

} // namespace tutti::tasks

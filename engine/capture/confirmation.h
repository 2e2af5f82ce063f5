// What a winner gained inside the program. The latest is kept in confirmation.json beside the project, for its report.
#pragma once

#include "core/files.h"
#include "core/table.h"
#include "store/speed_up.h"

namespace tutti::capture {

struct Confirmation {
    static constexpr int formatVersion = 1;

    /// One time for each round.
    struct Rounds {
        std::vector<Nanoseconds> before;
        std::vector<Nanoseconds> after;

        Nanoseconds medianBefore() const;
        Nanoseconds medianAfter() const;
        SpeedUp speedUp() const;
    };

    struct Winner {
        std::string size;
        std::string configuration;
        std::vector<std::string> edits;
    };

    std::string kernel;
    std::string program;
    std::size_t launches = 0; ///< Of the kernel, in one run.
    std::size_t replaced = 0;
    Rounds kernelTimes; ///< Of all its launches in a run.
    Rounds programTimes;
    /// The kernel's, from the sweep's times. Launches that were not replaced count as they were measured.
    Nanoseconds predictedBefore{};
    Nanoseconds predictedAfter{};
    std::vector<Winner> winners;
    std::vector<std::string> notes; ///< Whole sentences, such as why launches were left as they were.

    std::string headline() const;
    /// Predicted beside measured.
    Table table() const;
    /// The edits that make the gain permanent, as paragraphs.
    std::vector<std::string> edits() const;
    Json json() const;

    /// Nothing if the project in that folder has none.
    static std::optional<Confirmation> in(const Path& folder);
    void save(const Path& folder) const;
};

} // namespace tutti::capture

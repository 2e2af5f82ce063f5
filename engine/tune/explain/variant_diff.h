// Two variants side by side: their figures, and a diff of their machine code that is linked to source lines.
#pragma once

#include "core/run_control.h"
#include "device/listing.h"
#include "project/project.h"
#include "store/records.h"

namespace tutti {

struct DiffRequest {
    std::string kernel;
    DeviceInfo device; ///< It may be a preset.
    std::optional<NamedValues> size;
    std::vector<Setting> settings;
    std::array<NamedValues, 2> values; ///< Each replaces those of the default configuration.
    bool run = false;                  ///< Whether to time them too, in turns and with counters.
};

struct VariantDiff {
    /// One row of the two listings. A side without an instruction there has no place.
    struct Row {
        std::array<std::optional<std::size_t>, 2> places;
    };

    std::array<NamedValues, 2> configurations;
    Table figures; ///< A row for each, and a column for each side.
    std::array<Listing, 2> listings;
    std::vector<Row> rows;
    std::map<std::string, std::vector<std::string>> sources; ///< The lines of the project's files, by their names.
    std::vector<std::string> notes;

    static VariantDiff of(const Project& project, const DiffRequest& request, const RunControl& control);

    /// The right side's instruction, or else the left side's.
    const Instruction& instructionOf(const Row& row) const;
    /// Whether both sides have an instruction there, with one opcode.
    bool isSame(const Row& row) const;
    /// Empty if the file is not among the sources.
    std::string sourceLineOf(const Instruction& instruction) const;
    /// The source lines whose numbers of instructions differ, with the largest difference first.
    Table changesByLine() const;
    /// The two listings in columns, under their source lines. Long stretches of the same opcodes are left out.
    std::string text() const;
};

} // namespace tutti

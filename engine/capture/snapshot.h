// A saved launch with its memory as named buffers, in which no address of the program's is left.
#pragma once

#include "capture/probe/protocol.h"
#include "tune/init/known_launch.h"

#include <set>

namespace tutti::capture {

struct CapturedBuffer {
    std::string name;
    std::optional<ElementType> type; ///< Nothing if it is known only as bytes.
    std::size_t bytes = 0;
    Path before;
    Path after;                    ///< The same file, if the launch did not change it.
    std::set<std::size_t> entries; ///< The offsets at which parameters point into it.
    std::vector<std::size_t> pointsInto;
    bool mayBeWritten = false;
    bool isUsed = false; ///< Otherwise only the compiler's own parameters reach it.
    probe::MemoryKind kind = probe::MemoryKind::Device;

    // What replays have shown of it.
    Access access = Access::Read;
    std::optional<Tolerance> tolerance;
    bool sparse = false;
    bool hasAnswer = true; ///< Otherwise it differs too much from run to run.

    bool changed() const { return after != before; }
    ElementType storedType() const { return type.value_or(ElementType::UInt8); }
};

struct Snapshot {
    probe::ProgramLaunch launch;
    LaunchReading reading;
    Path folder; ///< Where its files are.
    std::vector<CapturedBuffer> buffers;
    /// For each parameter, where its pointers lead, by their positions.
    std::vector<std::map<std::size_t, Target>> targets;

    /// It rewrites the files in the folder.
    static Snapshot of(const probe::SavedLaunch& saved, LaunchReading reading, const Path& folder);

    /// The declared parts of a parameter, or else plain ones.
    std::vector<DeclaredPart> partsOf(std::size_t parameter) const;
};

/// Only its owner may read it.
void saveData(const Path& file, std::string_view bytes);
std::string readData(const Path& file);

} // namespace tutti::capture

// Works out, from replays, which of a snapshot's buffers are outputs and how closely a variant must match them.
#pragma once

#include "capture/replayer.h"

namespace tutti::capture {

/// Sets each buffer's access and tolerance, and poisons in its `before` whatever the kernel writes without reading.
/// Throws if the program's own kernel does not give the program's outputs again. Returns notes for the user.
std::vector<std::string> findAnswers(Snapshot& snapshot, Replayer& replayer);

} // namespace tutti::capture

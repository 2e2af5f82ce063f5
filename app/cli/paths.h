// What is done with every command's files before it runs.
#pragma once

#include "cli/command.h"

namespace tutti::cli {

/// Makes it work on the user's copy of an installed example, if there is one or it needs one.
void useOwnCopies(Subcommand& command);
/// Refuses an OUT that is another of its arguments, a file of a project, or a database.
void refuseOverwriting(Subcommand& command);

} // namespace tutti::cli

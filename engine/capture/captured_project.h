// Saves captured launches as a project, and checks that its default configuration gives the program's outputs.
#pragma once

#include "capture/capture_record.h"
#include "capture/kernel_writer.h"
#include "store/verification.h"

namespace tutti::capture {

/// One launch, ready to go into the project.
struct ReadyLaunch {
    WrittenKernel written;
    std::map<std::string, std::string> sources; ///< As LaunchReading::files.
    CapturedShape shape;
};

struct ProjectCheck {
    Verification verification;
    std::string failure; ///< Why the default configuration does not give the program's outputs.
};

/// The first launch is the one that matters most. Others that cannot share a kernel with it are left out, with a note.
/// It moves their files into the folder, completes the record and saves that too, and returns the project's file.
Path saveProject(std::vector<ReadyLaunch> launches, CaptureRecord& record, const Path& folder);

/// It may change the project: inputs that the kernel cannot do without become constant.
ProjectCheck checkProject(const Path& file, const DeviceInfo& device, const RunControl& control);

} // namespace tutti::capture

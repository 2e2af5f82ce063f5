// What a staged folder says of itself. Beside that, it holds a copy of the project and the compiled code.
#pragma once

#include "device/device_info.h"
#include "space/space.h"

namespace tutti {

struct StageManifest {
    static constexpr const char* codeFolder = "tutti-code";
    /// The most configurations, at each size.
    static constexpr std::size_t maxStaged = 1'000'000;

    bool complete = false;
    Path project; ///< From the folder.
    std::string kernel;
    std::vector<Setting> settings;
    DeviceInfo target;
    std::vector<std::string> features;          ///< What the code needs of the host's processor.
    std::map<std::string, std::string> sources; ///< As ProjectCopy::sourceHashes().
    /// If only some configurations were staged: the parameters, and those configurations.
    std::vector<std::string> parameters;
    std::vector<Configuration> sample;

    static bool isIn(const Path& folder);
    static StageManifest read(const Path& folder);
    void write(const Path& folder) const;
};

} // namespace tutti

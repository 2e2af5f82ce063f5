#include "project/plan/space_source.h"

namespace tutti {

SpaceSource SpaceSource::of(const Project& project, const Implementation& implementation, const NamedValues& size) {
    return {(project.folder() / implementation.space).lexically_normal(), implementation.outline, std::nullopt, size};
}

Space SpaceSource::open(const std::function<DeviceInfo()>& device, const std::vector<Setting>& settings) const {
    SpaceOptions options{.settings = settings};
    for (const NamedValue& constant : constantsOf({})) {
        options.surroundings[constant.name] = [device, name = constant.name] {
            return *findValue(constantsOf(device()), name);
        };
    }
    for (const NamedValue& constant : size) {
        options.surroundings[constant.name] = [value = constant.value] { return value; };
    }
    return outline ? Space(*outline, file, options)
                   : Space(text ? *text : readFile(file, Space::maxFileBytes), file, options);
}

} // namespace tutti

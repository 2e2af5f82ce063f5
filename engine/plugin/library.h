// The plugins that the user has installed, which every run may use, and those that come with Tutti.
#pragma once

#include "plugin/plugin.h"

#include <stop_token>

namespace tutti {

struct InstalledPlugin {
    Plugin plugin; ///< Its file is the library's own copy.
    Path origin;   ///< The library or source that it was installed from.

    /// Whether the origin has changed since the copy was made.
    bool outdated() const;
};

/// $TUTTI_PLUGIN_DIR, or "tutti/plugins" in the user's data folder.
Path pluginFolder();
/// By name. One that can no longer be used gives a warning instead.
std::vector<InstalledPlugin> installedPlugins(std::vector<Warning>& warnings);
/// Keeps a copy, in place of any of the same name.
InstalledPlugin installPlugin(const Plugin& plugin, const Path& origin);
void removePlugin(const std::string& name);

/// The plugins that come with Tutti. They too are used only once they are installed, or named on a command line.
std::vector<Path> shippedPlugins();
/// Tells the user how to allow a plugin.
std::string consentFor(const Plugin& plugin);
/// The installed plugins of one kind, and then those in `files`, which may be sources and must be of that kind.
std::vector<Plugin> pluginsOfKind(PolicyKind kind, const std::vector<Path>& files, std::vector<Warning>& warnings);
/// Whether it is what a text such as "threshold:limit=16" names.
bool holdsPolicy(const Plugin& plugin, PolicyKind kind, const std::string& text);
/// The one that the text names among `files`, which may include other libraries.
std::optional<Plugin> findPolicyIn(const std::vector<Path>& files, PolicyKind kind, const std::string& text);
/// The folder that a new policy is copied from.
Path pluginTemplate();
/// Into a new or empty folder. Returns the policy's source there.
Path copyPluginTemplate(const Path& folder);

/// Whether the file's name is that of C++ source.
bool isPolicySource(const Path& file);
/// Whether the source has one of the macros that make a policy.
bool definesPolicy(const std::string& text);
/// Builds it with the template's CMake project, in the cache. Returns the library.
Path buildPlugin(const Path& source, const std::stop_token& stop = {});

} // namespace tutti

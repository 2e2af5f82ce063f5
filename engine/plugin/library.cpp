#include "plugin/library.h"

#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

namespace fs = std::filesystem;

std::vector<Path> librariesIn(const Path& folder) {
    std::vector<Path> files;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (entry.path().extension() == ".so") {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

/// A link beside the copy.
Path originLink(Path copy) {
    return copy.replace_extension(".origin");
}

Path copyNamed(const std::string& name) {
    return pluginFolder() / Path(lowerCase(name) + ".so").filename();
}

} // namespace

bool InstalledPlugin::outdated() const {
    std::error_code absent;
    const auto changed = fs::last_write_time(origin, absent);
    return !absent && changed > fs::last_write_time(plugin.file, absent);
}

Path pluginFolder() {
    return environmentVariable("TUTTI_PLUGIN_DIR").value_or(userFolder(UserFolder::Data) / "tutti/plugins");
}

std::vector<InstalledPlugin> installedPlugins(std::vector<Warning>& warnings) {
    std::vector<InstalledPlugin> plugins;
    for (const Path& file : librariesIn(pluginFolder())) {
        try {
            std::error_code absent;
            plugins.push_back({describePlugin(file), fs::read_symlink(originLink(file), absent)});
        } catch (const Error& error) {
            warnings.push_back({error.where(), error.cause()});
        }
    }
    return plugins;
}

InstalledPlugin installPlugin(const Plugin& plugin, const Path& origin) {
    InstalledPlugin installed{plugin, absolute(origin).lexically_normal()};
    const Path& copy = installed.plugin.file = copyNamed(plugin.name);
    std::error_code ignored; // Saving tells what is wrong with the folder, and the link only serves reloading.
    fs::create_directories(copy.parent_path(), ignored);
    saveFile(copy, readRawFile(plugin.file, Plugin::maxFileBytes));
    if (installed.origin != copy) {
        for (const Path& other : librariesIn(pluginFolder())) { // It may have had another name.
            if (other != copy && fs::read_symlink(originLink(other), ignored) == installed.origin) {
                removePlugin(other.stem());
            }
        }
        fs::remove(originLink(copy), ignored);
        fs::create_symlink(installed.origin, originLink(copy), ignored);
    }
    return installed;
}

void removePlugin(const std::string& name) {
    std::error_code problem;
    if (!fs::remove(copyNamed(name), problem)) {
        throw Error::badInput(problem ? "cannot remove it: " + problem.message()
                                      : "no plugin '" + name + "' is installed",
                              {pluginFolder()});
    }
    fs::remove(originLink(copyNamed(name)), problem);
}

std::vector<Path> shippedPlugins() {
    const std::vector<Path> built = librariesIn(tuttiPrefix() / "plugins");
    return built.empty() ? librariesIn(tuttiPrefix() / "lib/tutti/plugins") : built;
}

std::string consentFor(const Plugin& plugin) {
    return fmt::format("policy '{0}' is in a plugin, which is loaded only with your consent: give --plugin {1}, or run "
                       "`tutti plugins --add {1}`",
                       plugin.name, plugin.file.string());
}

std::vector<Plugin> pluginsOfKind(PolicyKind kind, const std::vector<Path>& files, std::vector<Warning>& warnings) {
    std::vector<Plugin> plugins;
    for (const InstalledPlugin& installed : installedPlugins(warnings)) {
        if (installed.plugin.kind == kind) {
            plugins.push_back(installed.plugin);
        }
    }
    for (const Path& file : files) {
        const Plugin plugin = describePlugin(isPolicySource(file) ? buildPlugin(file) : file);
        if (plugin.kind != kind) {
            throw Error::badInput(
                fmt::format("this is a {} policy, and a {} policy is needed here", nameOf(plugin.kind), nameOf(kind)),
                {file});
        }
        std::erase_if(plugins, [&](const Plugin& other) { return other.name == plugin.name; });
        plugins.push_back(plugin);
    }
    return plugins;
}

bool holdsPolicy(const Plugin& plugin, PolicyKind kind, const std::string& text) {
    return plugin.kind == kind && lowerCase(plugin.name) == lowerCase(policyNameIn(text));
}

std::optional<Plugin> findPolicyIn(const std::vector<Path>& files, PolicyKind kind, const std::string& text) {
    for (const Path& file : files) {
        try {
            if (Plugin plugin = describePlugin(file); holdsPolicy(plugin, kind, text)) {
                return plugin;
            }
        } catch (const Error&) {
            continue; // Some other library.
        }
    }
    return std::nullopt;
}

Path copyPluginTemplate(const Path& folder) {
    makeEmptyFolder(folder);
    for (const char* name : {"CMakeLists.txt", "my_policy.cpp"}) {
        saveFile(folder / name, readFile(pluginTemplate() / name, mebibyte));
    }
    return folder / "my_policy.cpp";
}

Path pluginTemplate() {
    return tuttiPrefix() / "share/tutti/plugin-template";
}

} // namespace tutti

// Every policy that the user can choose, and the installing and reloading of plugins. The window reads only a plugin's
// metadata; its code is tried in a worker.
#pragma once

#include "gui/jobs/file_watch.h"
#include "gui/jobs/latest_job.h"
#include "plugin/library.h"

class QMimeData;

namespace tutti {

/// A policy as a project writes it. Dragging carries one.
struct ChosenPolicy {
    static std::optional<ChosenPolicy> in(const QMimeData& data);
    QMimeData* toMimeData() const;

    std::string text;
    PolicyKind kind = PolicyKind::Device;
};

struct PolicyEntry {
    std::string name;
    std::string description;
    ChosenPolicy chosen; ///< With the parameters that the user has set.
    std::optional<InstalledPlugin> plugin;
    /// False for a plugin that comes with Tutti, until the user installs it.
    bool usable = true;
    const Plugin* builtIn = nullptr; ///< The parameters of a strategy that is no plugin.

    const Plugin* form() const { return plugin ? &plugin->plugin : builtIn; }
    /// A strategy may have a built-in policy's name.
    std::string key() const { return builtIn != nullptr ? "strategy " + name : name; }
};

class PolicyCatalogue : public QObject {
    Q_OBJECT

public:
    PolicyCatalogue();

    /// Whether it is a library or a policy's source, by its name and content.
    static bool takes(const Path& file);

    /// Plugins first.
    const std::vector<PolicyEntry>& entries() const { return entries_; }
    std::vector<std::string> textsOf(PolicyKind kind) const;
    std::vector<Plugin> installed() const;
    bool settled() const { return !reading_.running() && checking_.empty(); }
    bool checking() const { return !checking_.empty(); }

    /// Builds a source, checks the plugin, and keeps a copy. It is done again whenever the file changes.
    void install(const Path& file);
    void cancelChecks();
    void remove(const std::string& name);
    void setParameters(const std::string& key, const NamedValues& values);

signals:
    void listChanged();
    void parametersChanged();
    void checkingChanged();
    void added(const std::string& name);
    void said(const QString& message);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

private:
    void read(const std::string& added = {});
    void watchOrigins();

    std::vector<PolicyEntry> entries_;
    LatestJob reading_;
    std::map<Path, LatestJob> checking_;
    std::map<Path, FileWatch::Stamp> tried_;
    FileWatch watch_;
};

} // namespace tutti

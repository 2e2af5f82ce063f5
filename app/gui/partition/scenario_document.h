// The open scenario. Its text in the editor is the truth, so every change can be undone there, and is simulated anew.
#pragma once

#include "gui/plugins/policy_catalogue.h"
#include "plots/partition/level_plot.h"

namespace tutti {

class CodeEditor;
class EditorTabs;
class ProgressStrip;

/// A simulation, ready to be drawn.
struct ShownSimulation {
    std::shared_ptr<const Simulation> simulation;
    std::array<Levels, 3> levels;
    bool isPreview = false;
};

class ScenarioDocument : public QObject {
    Q_OBJECT

public:
    ScenarioDocument(EditorTabs& editors, ProgressStrip& progress, const PolicyCatalogue& catalogue);

    /// The editors must have been closed.
    void open(const Path& file);
    const Path& file() const { return file_; }
    CodeEditor* editor() const;
    bool settled() const;

    /// Null while the text cannot be read.
    const partition::Scenario* scenario() const { return scenario_.get(); }
    /// Why the text cannot be read or simulated.
    const std::optional<Error>& error() const { return error_; }
    std::vector<Plugin> plugins() const;

    /// As one step that can be undone. `edit` may throw, and so does this.
    void change(const std::function<void(partition::Scenario&)>& edit);
    /// Once the changes since are saved, this text is kept beside the file.
    void keepBackupOnSaving(const std::string& text);
    /// Names a preset or a device as the GPU.
    void setGpu(const DeviceInfo& device);
    /// Simulates another scenario in its place, until the next change.
    void preview(const partition::Scenario& scenario);
    void reload();

signals:
    /// The scenario or the error has changed.
    void read();
    void failed(const tutti::Error& error);
    void simulated(const tutti::ShownSimulation& shown);

private:
    struct Devices;

    void simulate(const partition::Scenario& scenario, bool isPreview);
    void setError(const std::optional<Error>& error);
    partition::Scenario current() const;
    void commit(const std::string& text);

    EditorTabs& editors_;
    ProgressStrip& progress_;
    const PolicyCatalogue& catalogue_;
    std::shared_ptr<Devices> devices_;
    Path file_;
    std::shared_ptr<const partition::Scenario> scenario_;
    std::optional<Error> error_;
    LatestJob reading_;
    QTimer typing_;
};

} // namespace tutti

// The actions that make a project, change its settings, stage it, and export its winners.
#pragma once

#include "core/run_control.h"
#include "gui/shell/workspace.h"

#include <QObject>

class QAction;

namespace tutti {

class ProjectActions : public QObject {
    Q_OBJECT

public:
    /// `workspace` is the window's, as it changes. `saveEditors` is false if the user keeps changes unsaved.
    ProjectActions(const Workspace& workspace, std::function<bool()> saveEditors, QWidget* window);
    ~ProjectActions() override;

    const std::vector<Project>& examples() const { return examples_; }
    void startWizard(const QString& source);
    /// Runs the default variant of the kernel, at its sizes, on the device. Either may be empty for the usual one.
    void keep(const std::string& kernel, const std::string& device, const std::vector<std::string>& settings);
    /// Exporting may run kernels, which must not disturb a sweep.
    void showState(bool hasResults, bool sweeping);

    QAction* const newProject;
    QAction* const fromTemplate;
    QAction* const settings;
    QAction* const exportWinners;
    QAction* const stage;
    QAction* const keepOutputs;

signals:
    void created(const QString& file);
    void settingsSaved();
    void said(const QString& message);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

private:
    void copyTemplate();
    void editSettings();
    void askToExport();
    void askToStage();

    const Workspace& workspace_;
    std::function<bool()> saveEditors_;
    QWidget* window_;
    std::vector<Project> examples_;
    std::shared_ptr<RunControl> exporting_;
    std::shared_ptr<RunControl> keeping_;
};

} // namespace tutti

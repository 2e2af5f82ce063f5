#include "gui/shell/project_actions.h"

#include "core/lists.h"
#include "gui/jobs/background.h"
#include "gui/project/new_project_wizard.h"
#include "gui/project/settings_dialog.h"
#include "gui/project/stage_dialog.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/theme.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "project/examples.h"
#include "tune/export/formats.h"
#include "tune/keep.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// Nothing if the user cancels.
const Project* askForTemplate(const std::vector<Project>& examples, QWidget* window) {
    QDialog dialog(window);
    dialog.setWindowTitle(QObject::tr("New from Template"));
    auto* list = new QListWidget;
    list->setAccessibleName(QObject::tr("Templates"));
    list->setWordWrap(true);
    list->setSpacing(3);
    for (const Project& example : examples) {
        list->addItem(toQt(example.name + "\n" + example.description));
    }
    list->setCurrentRow(0);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    dialog.setLayout(makeColumn({new QLabel(QObject::tr("Start from a copy of an example:")), list, buttons}));
    QObject::connect(list, &QListWidget::itemDoubleClicked, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    dialog.resize(800, 560);
    return dialog.exec() == QDialog::Accepted ? &examples.at(list->currentRow()) : nullptr;
}

bool mayReplaceCode(const Path& file, QWidget* window) {
    return !wouldReplaceOthersCode(file, exportFormatOf(file)) ||
           QMessageBox::warning(
               window, QObject::tr("Export Winners"),
               literalHtml(toQt(file.filename().string() +
                                " was not written by Tutti. Its code would be lost. Replace it all the same?")),
               QMessageBox::Yes | QMessageBox::No, QMessageBox::No) == QMessageBox::Yes;
}

} // namespace

ProjectActions::ProjectActions(const Workspace& workspace, std::function<bool()> saveEditors, QWidget* window)
    : QObject(window), newProject(makeAction("new", tr("&New Project…"), QKeySequence::New, this)),
      fromTemplate(makeAction("template", tr("New from &Template…"), Qt::CTRL | Qt::SHIFT | Qt::Key_N, this)),
      settings(makeAction("settings", tr("Project Settin&gs…"), Qt::CTRL | Qt::Key_Comma, this)),
      exportWinners(makeAction("winners", tr("Export &Winners…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this)),
      stage(makeAction("stage", tr("Compile for Another &Machine…"), {}, this)),
      keepOutputs(makeAction("save", tr("&Keep Outputs as the Reference"), {}, this)), workspace_(workspace),
      saveEditors_(std::move(saveEditors)), window_(window), examples_(exampleProjects()) {
    keepOutputs->setObjectName("keepOutputsAction");
    fromTemplate->setEnabled(!examples_.empty());
    connect(newProject, &QAction::triggered, this, [this] { startWizard({}); });
    connect(fromTemplate, &QAction::triggered, this, &ProjectActions::copyTemplate);
    connect(settings, &QAction::triggered, this, &ProjectActions::editSettings);
    connect(exportWinners, &QAction::triggered, this, &ProjectActions::askToExport);
    connect(stage, &QAction::triggered, this, &ProjectActions::askToStage);
}

ProjectActions::~ProjectActions() {
    for (const std::shared_ptr<RunControl>& job : {exporting_, keeping_}) {
        if (job) {
            job->stop();
        }
    }
}

void ProjectActions::showState(bool hasResults, bool sweeping) {
    settings->setEnabled(workspace_.project && !workspace_.project->isT1 && !workspace_.project->isIris);
    stage->setEnabled(workspace_.project && !workspace_.project->kernels.empty() && !sweeping);
    keepOutputs->setEnabled(stage->isEnabled());
    exportWinners->setEnabled(exporting_ || (hasResults && !sweeping));
}

void ProjectActions::startWizard(const QString& source) {
    auto* wizard = new NewProjectWizard(source, window_);
    wizard->setAttribute(Qt::WA_DeleteOnClose);
    connect(wizard, &QDialog::accepted, this, [this, wizard] { emit created(toQt(wizard->projectFile())); });
    wizard->open();
}

void ProjectActions::copyTemplate() {
    const Project* example = askForTemplate(examples_, window_);
    if (example == nullptr) {
        return;
    }
    const QString folder = askFileToSave(window_, tr("Name a New Folder for a Copy of %1").arg(toQt(example->name)),
                                         QDir::home().filePath("my-kernel"), {tr("Project folder (*)")});
    if (!folder.isEmpty()) {
        inBackground(
            this, [original = *example, folder] { return copyProject(original, toPath(folder)); },
            [this](const Path& file) { emit created(toQt(file)); }, [this](const Error& error) { emit failed(error); });
    }
}

void ProjectActions::editSettings() try {
    if (saveEditors_()) {
        auto* dialog = new SettingsDialog(workspace_.project.value().file, window_);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &QDialog::accepted, this, &ProjectActions::settingsSaved);
        dialog->open();
    }
} catch (const Error& error) {
    emit failed(error);
}

void ProjectActions::askToStage() {
    if (saveEditors_()) {
        auto* dialog = new StageDialog(workspace_.project.value(), window_);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->open();
    }
}

void ProjectActions::keep(const std::string& kernel, const std::string& device,
                          const std::vector<std::string>& settings) {
    if (keeping_ || !workspace_.project || !saveEditors_()) {
        return;
    }
    keeping_ = std::make_shared<RunControl>();
    emit said(tr("Running the default variant…"));
    inBackground(
        this,
        [=, file = workspace_.project->file, control = keeping_] {
            const std::vector<Setting> parsed = listOf(settings, Setting::parse);
            return tutti::keepOutputs(Project::load(file), kernel, device, parsed, *control);
        },
        [this](const std::vector<Path>& files) {
            keeping_.reset();
            emit said(tr("Kept the outputs in %1. Run checks every variant against them.")
                          .arg(toQt(files.front().parent_path())));
        },
        [this](const Error& error) {
            keeping_.reset();
            emit said(tr("Nothing was kept. See Problems."));
            emit failed(error);
        });
}

void ProjectActions::askToExport() {
    if (exporting_) {
        exporting_->stop();
        return;
    }
    QCheckBox mayRun(tr("&Run the winners, to try them on other sizes and to time them for later checks"));
    mayRun.setObjectName("mayRun");
    mayRun.setToolTip(tr("This compiles and runs the project's code. Without it, only stored results count."));
    mayRun.setChecked(true);
    const QString file = askFileToSave(window_, tr("Export Winners"), toQt(workspace_.file().parent_path() / "tuned"),
                                       {tr("C and C++ header (*.h)"), tr("JSON (*.json)"), tr("Compiler flags (*.txt)"),
                                        tr("Triton configurations (*.py)")},
                                       OutputKind::Winners, workspace_.project ? &mayRun : nullptr);
    if (file.isEmpty() || !mayReplaceCode(toPath(file), window_)) {
        return;
    }
    WinnerRequest request{workspace_.project, workspace_.database};
    fitToFormat(request, exportFormatOf(toPath(file)));
    if (mayRun.isChecked()) {
        request.mayRun = [](const std::string&) { return true; };
    }
    exporting_ = std::make_shared<RunControl>();
    const auto end = [this, title = exportWinners->text()](const QString& message) {
        exporting_.reset();
        exportWinners->setText(title);
        emit said(message);
    };
    exportWinners->setText(tr("Cancel Export"));
    emit said(request.mayRun && request.project ? tr("Running the winners on every size…")
                                                : tr("Finding the winners…"));
    inBackground(
        this,
        [request, output = toPath(file), control = exporting_] {
            std::vector<Warning> warnings;
            const auto winners =
                collectWinners(request, *control, [&](const Warning& warning) { warnings.push_back(warning); });
            saveFile(output, formatWinners(winners, exportFormatOf(output)));
            return warnings;
        },
        [this, end, file](const std::vector<Warning>& warnings) {
            end(tr("Wrote %1.").arg(file));
            for (const Warning& warning : warnings) {
                emit warned(warning);
            }
        },
        [this, end](const Error& error) {
            end(tr("Nothing was exported. See Problems."));
            emit failed(error);
        });
}

} // namespace tutti

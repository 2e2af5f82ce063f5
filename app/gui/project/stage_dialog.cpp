#include "gui/project/stage_dialog.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/progress_strip.h"
#include "hardware/presets.h"
#include "plots/qt_text.h"
#include "project/stage_manifest.h"
#include "tune/staging/staging.h"

#include <QtWidgets>

namespace tutti {
namespace {

/// Returns what to tell the user.
std::string stageAndDescribe(const Path& project, StageRequest request, const std::string& target,
                             const std::stop_token& stop, const std::function<void(double)>& progress) {
    RunControl control;
    const std::stop_callback passOn(stop, [&] { control.stop(); });
    std::string warnings;
    request.target = stagingTarget(target);
    request.progress = [&](std::size_t done, std::size_t total) {
        progress(static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(total, 1)));
    };
    request.warning = [&](const Warning& warning) { warnings += "\n" + located(warning.where, warning.text); };
    const StageOutcome outcome = stageProject(Project::load(project), request, control);
    return (outcome.useless() ? outcome.whyUseless() : outcome.describe(request)) + warnings;
}

} // namespace

StageDialog::StageDialog(const Project& project, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Compile for Another Machine"));
    auto* form = new QFormLayout(this);
    form->addRow(
        makeParagraph(tr("This needs no GPU here, and the folder then needs no compiler there."), TextStyle::Muted));

    auto* kernel = new QComboBox;
    std::ranges::for_each(project.kernels, [&](const ProjectKernel& one) { kernel->addItem(toQt(one.name)); });
    auto* target = new QComboBox;
    target->setObjectName("stageTarget");
    target->setEditable(true);
    target->setToolTip(tr("A preset, an architecture such as sm_86 or gfx90a, or a processor such as znver3"));
    std::ranges::for_each(gpuPresets(), [&](const GpuPreset& one) { target->addItem(toQt(one.id)); });
    target->setCurrentText("h100");
    auto* sample = new QSpinBox;
    sample->setRange(0, StageManifest::maxStaged);
    sample->setSpecialValueText(tr("all"));
    auto* folder = new QLineEdit(toQt(weakly_canonical(absolute(project.folder())).string() + "-staged"));
    folder->setObjectName("stageFolder");
    form->addRow(tr("&Kernel"), kernel);
    form->addRow(tr("&Target"), target);
    form->addRow(tr("C&onfigurations"), sample);
    form->addRow(tr("New &folder"), folder);

    auto* outcome = new QPlainTextEdit;
    outcome->setObjectName("stageOutcome");
    outcome->setAccessibleName(tr("Outcome"));
    outcome->setPlaceholderText(tr("If it is cancelled, compiling into the same folder goes on from there."));
    outcome->setReadOnly(true);
    auto* strip = new ProgressStrip;
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* start = buttons->addButton(tr("Co&mpile"), QDialogButtonBox::ActionRole);
    start->setObjectName("stageStart");
    start->setDefault(true);
    form->addRow(outcome);
    form->addRow(strip);
    form->addRow(buttons);
    resize(600, 360);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(strip, &ProgressStrip::failed, outcome,
            [outcome](const Error& error) { outcome->setPlainText(toQt(error.diagnostic())); });
    connect(start, &QPushButton::clicked, this, [=] {
        if (strip->running()) {
            return;
        }
        const StageRequest request{.folder = toPath(folder->text()),
                                   .kernel = kernel->currentText().toStdString(),
                                   .sample = sample->value() > 0 ? std::optional<std::size_t>(sample->value())
                                                                 : std::nullopt};
        outcome->clear();
        strip->start(
            tr("Compiling"),
            [file = project.file, request,
             name = target->currentText().trimmed().toStdString()](const std::stop_token& stop, const auto& progress) {
                return stageAndDescribe(file, request, name, stop, progress);
            },
            [outcome](const std::string& text) { outcome->setPlainText(toQt(text)); });
    });
}

} // namespace tutti

#include "gui/project/settings_dialog.h"

#include "graph/graph_plan.h"
#include "gui/project/project_form.h"
#include "gui/widgets/discarding.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"
#include "project/json/json_document.h"
#include "project/json/json_rewriting.h"
#include "project/plan/plan.h"

#include <QtWidgets>

namespace tutti {

SettingsDialog::SettingsDialog(const Path& file, QWidget* parent) : QDialog(parent) {
    const std::string text = readFile(file, Project::maxFileBytes);
    Project::parse(text, file); // The forms rely on its shape.
    const Json original = JsonDocument(text, file).root().json();

    setWindowTitle(tr("Project Settings"));
    auto* form = new ProjectForm;
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    setLayout(makeColumn({{form, 1}, buttons}));
    connect(form, &ProjectForm::validityChanged, this,
            [=] { buttons->button(QDialogButtonBox::Save)->setEnabled(form->isValid()); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [=, this] {
        try {
            if (form->hasChanges()) {
                if (exists(file) && readFile(file, Project::maxFileBytes) != text && !mayReplace(this, file)) {
                    return;
                }
                saveFile(file, rewriteJson(text, file, original, form->project()));
            }
            accept();
        } catch (const Error& error) {
            QMessageBox::warning(this, windowTitle(), literalHtml(error.what()));
        }
    });
    form->setProject(original, [file](const Json& json) {
        const Project project = Project::parse(formatJsonFile(json), file);
        checkPlans(project);
        if (project.graph) {
            GraphPlan::of(project);
        }
    });
    askBeforeDiscarding(*this, [form] { return form->hasChanges(); });
    resize(960, 660);
}

} // namespace tutti

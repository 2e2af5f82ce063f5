#include "gui/project/new_project_wizard.h"

#include "core/text.h"
#include "gui/editor/code_editor.h"
#include "gui/project/project_form.h"
#include "gui/widgets/discarding.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

namespace {

constexpr int spacePage = 1;
constexpr int settingsPage = 2;

} // namespace

class NewProjectWizard::Page : public QWizardPage {
public:
    Page(const QString& title, const QString& advice, QWidget* content, std::function<bool()> complete)
        : complete_(std::move(complete)) {
        setTitle(title);
        setLayout(makeColumn({makeLabel(advice, TextStyle::Muted), {content, 1}}));
    }

    bool isComplete() const override { return complete_(); }

private:
    std::function<bool()> complete_;
};

NewProjectWizard::NewProjectWizard(const QString& source, QWidget* parent)
    : QWizard(parent), source_(new QLineEdit(source)), function_(new QComboBox), folder_(new QLineEdit),
      notes_(makeParagraph({})), space_(new CodeEditor("space.lanai", CodeEditor::Syntax::Lanai)),
      form_(new ProjectForm) {
    setWindowTitle(tr("New Project"));
    setWizardStyle(ClassicStyle);
    setOption(NoBackButtonOnStartPage);
    addPage(kernelPage_ = makeKernelPage());
    addPage(
        new Page(tr("The space"),
                 tr("These values are proposed for the kernel's macros and its launch. They can be changed later too."),
                 framed(space_), [] { return true; }));
    auto* settings =
        new Page(tr("Arguments and launch"), tr("Check the size, each argument, and the implementation's launch."),
                 form_, [this] { return form_->isValid(); });
    addPage(settings);
    connect(form_, &ProjectForm::validityChanged, settings, &QWizardPage::completeChanged);
    askBeforeDiscarding(*this, [this] { return space_->isModified() || form_->hasChanges(); });
    resize(960, 660);
    propose();
}

NewProjectWizard::Page* NewProjectWizard::makeKernelPage() {
    source_->setObjectName("kernelFile");
    source_->setAccessibleName(tr("Source file"));
    function_->setObjectName("kernelFunction");
    folder_->setObjectName("projectFolder");
    folder_->setPlaceholderText(tr("beside the source file"));
    notes_->setObjectName("notes");
    auto* browse = new QPushButton(tr("&Choose…"));
    connect(browse, &QPushButton::clicked, this, [this] {
        const QString file =
            askFileToOpen(this, tr("Choose a Kernel"), QFileInfo(source_->text()).path(),
                          {tr("Kernels (*.cu *.hip *.cl *.c *.cpp *.cc *.cxx *.cuh)"), tr("All files (*)")});
        if (!file.isEmpty()) {
            source_->setText(file);
        }
    });
    connect(source_, &QLineEdit::textChanged, this, [this] {
        function_->clear();
        propose();
    });
    connect(function_, &QComboBox::activated, this, &NewProjectWizard::propose);
    connect(folder_, &QLineEdit::textChanged, this, &NewProjectWizard::propose);

    auto* content = new QWidget;
    auto* rows = new QFormLayout(content);
    rows->setContentsMargins(0, 8, 0, 0);
    rows->setVerticalSpacing(10);
    rows->addRow(tr("Source file"), makeRow({{source_, 1}, browse}));
    rows->addRow(tr("&Kernel"), function_);
    rows->addRow(tr("Project &folder"), folder_);
    rows->addRow(QString(), notes_);
    return new Page(tr("Your kernel"),
                    tr("Choose a .cu, .hip, .cl, .c or .cpp file. Tutti reads it, and does not change it."), content,
                    [this] { return proposal_.has_value(); });
}

void NewProjectWizard::propose() {
    proposal_.reset();
    emit kernelPage_->completeChanged();
    notes_->clear();
    proposing_.cancel();
    if (source_->text().isEmpty()) {
        return;
    }
    proposing_.start(
        [source = toPath(source_->text()), function = function_->currentText().toStdString(),
         folder = toPath(folder_->text())](const std::stop_token&) {
            return std::pair(kernelsIn(source), Proposal::of(source, function, folder));
        },
        [this](const std::pair<std::vector<std::string>, Proposal>& found) {
            if (function_->count() == 0) {
                for (const std::string& name : found.first) {
                    function_->addItem(toQt(name));
                }
            }
            if (QFileInfo::exists(toQt(found.second.file))) {
                notes_->setText(
                    tr("%1 exists already. Open it, or choose another folder.").arg(toQt(found.second.file)));
                return;
            }
            proposal_ = found.second;
            notes_->setText(toQt("• " + join(proposal_->notes, "\n• ")));
            emit kernelPage_->completeChanged();
        },
        [this](const Error& error) { notes_->setText(error.what()); });
}

void NewProjectWizard::initializePage(int id) {
    if (id == spacePage) {
        space_->setContent(proposal_->space);
    } else if (id == settingsPage) {
        proposal_->space = space_->content();
        form_->setProject(proposal_->project, [proposal = *proposal_](const Json& project) {
            Proposal{proposal.file, project, proposal.space}.check();
        });
    }
}

bool NewProjectWizard::validateCurrentPage() try {
    if (currentId() == settingsPage) {
        proposal_->project = form_->project();
        proposal_->save();
    }
    return true;
} catch (const Error& error) {
    QMessageBox::warning(this, windowTitle(), literalHtml(error.what()));
    return false;
}

} // namespace tutti

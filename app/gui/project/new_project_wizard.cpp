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
      includes_(new QLineEdit), defines_(new QLineEdit), commands_(new QLineEdit),
      tryIt_(makeButton("tryProposal", tr("&Try It"), tr("Compile and run the proposal, and mend what that shows"))),
      trial_(makeParagraph({})), notes_(makeParagraph({})),
      space_(new CodeEditor("space.lanai", CodeEditor::Syntax::Lanai)), form_(new ProjectForm) {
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
    includes_->setObjectName("includeFolders");
    includes_->setPlaceholderText(tr("separated by spaces"));
    defines_->setObjectName("defines");
    defines_->setPlaceholderText(tr("NAME or NAME=VALUE, separated by spaces"));
    commands_->setObjectName("compileCommands");
    commands_->setPlaceholderText(tr("a compile_commands.json, to take both from your build"));
    trial_->setObjectName("trial");
    notes_->setObjectName("notes");
    auto* browse = new QPushButton(tr("&Choose…"));
    connect(browse, &QPushButton::clicked, this, [this] {
        const QString file =
            askFileToOpen(this, tr("Choose a Kernel"), QFileInfo(source_->text()).path(),
                          {tr("Kernels (*.cu *.hip *.cl *.c *.cpp *.cc *.cxx *.cuh *.py)"), tr("All files (*)")});
        if (!file.isEmpty()) {
            source_->setText(file);
        }
    });
    connect(source_, &QLineEdit::textChanged, this, [this] {
        function_->clear();
        propose();
    });
    connect(tryIt_, &QPushButton::clicked, this, [this] { // Opening a file must not run its code.
        tryIt_->setEnabled(false);
        trial_->setText(proposal_ ? tr("Trying it… You can go on without the trial.") : tr("Trying it…"));
        start(request());
    });
    connect(function_, &QComboBox::activated, this, &NewProjectWizard::propose);
    for (QLineEdit* field : {folder_, includes_, defines_, commands_}) {
        connect(field, &QLineEdit::textChanged, this, &NewProjectWizard::propose);
    }

    auto* content = new QWidget;
    auto* rows = new QFormLayout(content);
    rows->setContentsMargins(0, 8, 0, 0);
    rows->setVerticalSpacing(10);
    rows->addRow(tr("Source file"), makeRow({{source_, 1}, browse}));
    rows->addRow(tr("&Kernel or launcher"), function_);
    rows->addRow(tr("&Include folders"), includes_);
    rows->addRow(tr("&Macros"), defines_);
    rows->addRow(tr("Compile c&ommands"), commands_);
    rows->addRow(tr("Project &folder"), folder_);
    auto* findings = new QWidget;
    findings->setLayout(makeColumn({trial_, notes_, {new QWidget, 1}}));
    auto* scroller = new QScrollArea;
    scroller->setAccessibleName(tr("What Tutti found"));
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setWidget(findings);
    rows->addRow(QString(), makeRow({tryIt_, {new QWidget, 1}}));
    rows->addRow(QString(), scroller);
    return new Page(tr("Your kernel"),
                    tr("Choose a .cu, .hip, .cl, .c, .cpp or Triton .py file. Tutti reads it, and does not change it."),
                    content, [this] { return proposal_.has_value(); });
}

ProposalRequest NewProjectWizard::request() const {
    ProposalRequest request{.source = toPath(source_->text()),
                            .function = function_->currentData().toString().toStdString(),
                            .folder = toPath(folder_->text()),
                            .defines = wordsOf(defines_->text().toStdString()),
                            .compileCommands = toPath(commands_->text())};
    for (const std::string& folder : wordsOf(includes_->text().toStdString())) {
        request.includeFolders.push_back(request.source.parent_path() / folder);
    }
    return request;
}

void NewProjectWizard::propose() try {
    proposal_.reset();
    emit kernelPage_->completeChanged();
    trial_->clear();
    notes_->clear();
    tryIt_->setEnabled(false);
    proposing_.cancel();
    if (!source_->text().isEmpty()) {
        ProposalRequest reading = request();
        reading.tried = false;
        const std::string warning = reading.warningOfImport();
        tryIt_->setText(warning.empty() ? tr("&Try It") : tr("Import and &Try It"));
        if (warning.empty()) {
            start(reading);
        } else {
            trial_->setText(toQt(warning) + ' ' + tr("Nothing has run yet."));
            tryIt_->setEnabled(true);
        }
    }
} catch (const Error& error) {
    notes_->setText(error.what());
}

void NewProjectWizard::start(const ProposalRequest& request) {
    proposing_.start(
        [request](const std::stop_token& stop) {
            RunControl control;
            const std::stop_callback stopping(stop, [&control] { control.stop(); });
            return Proposal::of(request, control);
        },
        [this, tried = request.tried](const Proposal& proposal) {
            present(proposal);
            tryIt_->setEnabled(proposal_.has_value());
            if (proposal_ && !tried) {
                trial_->setText(tr("Nothing has run yet. Try It checks that the launch covers the outputs."));
            }
        },
        [this](const Error& error) {
            trial_->clear();
            notes_->setText(error.what());
            tryIt_->setEnabled(!ProposalRequest{toPath(source_->text())}.warningOfImport().empty());
        });
}

void NewProjectWizard::present(const Proposal& proposal) {
    if (function_->count() == 0) {
        function_->addItem(QString(), QString());
        for (const std::string& name : proposal.kernels) {
            function_->addItem(toQt(name), toQt(name));
        }
        for (const std::string& name : proposal.launchers) {
            function_->addItem(tr("%1 (launcher)").arg(toQt(name)), toQt(name));
        }
    }
    if (function_->currentIndex() == 0) {
        function_->setItemText(0, tr("The likeliest: %1").arg(toQt(proposal.file.stem())));
    }
    proposal_.reset();
    if (QFileInfo::exists(toQt(proposal.file))) {
        trial_->clear();
        notes_->setText(tr("%1 exists already. Open it, or choose another folder.").arg(toQt(proposal.file)));
    } else {
        proposal_ = proposal;
        trial_->setText(toQt(trimmed(proposal.trial.text + "\n" + abridged(proposal.trial.log, 1000))));
        QString text = toQt("• " + join(proposal.notes, "\n• "));
        if (!proposal.guesses.empty()) {
            text += "\n\n" + tr("Check these guesses:") + toQt("\n• " + join(proposal.guesses, "\n• "));
        }
        notes_->setText(text);
    }
    emit kernelPage_->completeChanged();
}

void NewProjectWizard::initializePage(int id) {
    if (id == spacePage) {
        if (proposing_.running()) { // Its result would replace what the user is about to edit.
            proposing_.cancel();
            trial_->setText(tr("It was not tried."));
            tryIt_->setEnabled(true);
        }
        space_->setContent(proposal_->space);
    } else if (id == settingsPage) {
        proposal_->space = space_->content();
        form_->setProject(proposal_->project, [proposal = *proposal_](const Json& project) {
            Proposal{proposal.file, project, proposal.space, proposal.wrapper}.check();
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

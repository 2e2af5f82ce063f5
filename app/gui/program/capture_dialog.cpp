#include "capture/capture.h"
#include "core/lists.h"
#include "core/text.h"
#include "device/symbol_names.h"
#include "gui/program/program_dialog.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/widgets/layouts.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

QSpinBox* makeCount(const char* name, int least, int most, std::size_t value) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(least, most);
    box->setValue(static_cast<int>(value));
    return box;
}

class CaptureDialog : public ProgramDialog {
public:
    CaptureDialog(Session& session, QWidget* parent, const std::string& kernel)
        : ProgramDialog(session, parent, tr("Capture and Tune"),
                        tr("Tutti runs the program twice, makes a project of the kernel with its real arguments, and "
                           "tunes it. The project holds the program's data, and only you can read it."),
                        tr("Capture and &Tune")),
          kernel_(addField("capturedKernel", tr("&Kernel"), tr("the costliest"))),
          source_(addField("capturedSource", tr("S&ource"), tr("a CUDA kernel's file; OpenCL and Triton need none"),
                           [this] { return chooseSource(); })),
          includes_(addField("includeFolders", tr("&Header folders"), tr("separated by spaces"))),
          defines_(addField("defines", tr("&Macros"), tr("NAME or NAME=VALUE, separated by spaces"))),
          commands_(addField("compileCommands", tr("&Build"), tr("a compile_commands.json, to take both from there"))),
          project_(addField("projectFolder", tr("&Project"), tr("a new folder, named after the kernel"))) {
        kernel_->setText(toQt(kernel));
        kernel_->setCursorPosition(0);
        launch_->setSpecialValueText(tr("a typical one"));
        shapes_->setPrefix(tr("up to "));
        shapes_->setSuffix(tr(" shapes"));
        limit_->setPrefix(tr("up to "));
        limit_->setSuffix(tr(" GB each"));
        launch_->setAccessibleName(tr("Which launch, from 1"));
        shapes_->setAccessibleName(tr("The most shapes that become sizes"));
        limit_->setAccessibleName(tr("The most memory that one launch may reach"));
        form_->addRow(tr("Launch"), makeRow({launch_, shapes_, limit_}));
        resize(780, 680);
    }

private:
    QString chooseSource() {
        return askFileToOpen(this, tr("Choose the Kernel's Source"), toQt(unusedPath("source", "").parent_path()),
                             {tr("Kernels (*.cu *.cuh *.cl *.cpp *.h)"), tr("All files (*)")});
    }

    ProgramJob::Work workFor(const capture::UserProgram& program) override {
        capture::CaptureRequest request{.program = program,
                                        .kernel = kernel_->text().trimmed().toStdString(),
                                        .mostShapes = static_cast<std::size_t>(shapes_->value()),
                                        .mostBytes = limit_->value() * gigabyte};
        if (launch_->value() > 0) {
            request.launch = launch_->value();
        }
        const std::string name = request.kernel.empty() ? program.name() : FunctionName::of(request.kernel).bare();
        request.source.source = pathIn(*source_);
        request.source.folder = pathIn(*project_).empty() ? unusedPath(name + "-tuning", "") : pathIn(*project_);
        request.source.includeFolders = listOf(wordsOf(includes_->text().toStdString()),
                                               [&](const std::string& word) { return program.folder / word; });
        request.source.defines = wordsOf(defines_->text().toStdString());
        request.source.compileCommands = pathIn(*commands_);
        return [this, request](const capture::ProgramConsole& console, const RunControl& control) {
            return [this, outcome = captureKernel(request, console, control)] { finish(outcome); };
        };
    }

    void finish(const capture::CaptureOutcome& outcome) {
        const bool works = outcome.check.failure.empty();
        session_.load(outcome.project, [&session = session_, outcome, works](Workspace workspace) {
            session.adopt(std::move(workspace));
            if (works && session.isProjectFile(outcome.project)) {
                session.devices->choose({outcome.record.device});
                emit session.tuningWanted({});
            }
        });
        if (works) {
            return accept();
        }
        showStatus(tr("The project is open behind this dialog. Correct it before you tune it."));
        showOutcome(tr("Problem"), makeTerminalText("programProblem", toQt(join(outcome.story(), "\n"))));
    }

    static constexpr std::uint64_t gigabyte = 1'000'000'000;

    QLineEdit* kernel_;
    QLineEdit* source_;
    QLineEdit* includes_;
    QLineEdit* defines_;
    QLineEdit* commands_;
    QLineEdit* project_;
    QSpinBox* launch_ = makeCount("capturedLaunch", 0, 100'000'000, 0);
    QSpinBox* shapes_ = makeCount("capturedShapes", 1, 10, capture::CaptureRequest().mostShapes);
    QSpinBox* limit_ = makeCount("capturedLimit", 1, 32, capture::CaptureRequest::usualLimit / gigabyte);
};

} // namespace

void askToCapture(Session& session, QWidget* parent, const std::string& kernel) {
    (new CaptureDialog(session, parent, kernel))->open();
}

} // namespace tutti

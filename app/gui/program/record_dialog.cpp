#include "capture/recording.h"
#include "core/text.h"
#include "gui/program/program_dialog.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "plots/qt_text.h"
#include "trace/formats/formats.h"

#include <QLineEdit>
#include <QPlainTextEdit>

namespace tutti {
namespace {

class RecordDialog : public ProgramDialog {
public:
    RecordDialog(Session& session, QWidget* parent)
        : ProgramDialog(session, parent, tr("Record a Program"),
                        tr("Tutti runs a CUDA or OpenCL program as it is, and shows which of its kernels cost most. If "
                           "you stop it, the trace so far is kept."),
                        tr("&Record")),
          file_(addField("traceFile", tr("&Trace"), tr("a new file in the folder"))) {}

private:
    ProgramJob::Work workFor(const capture::UserProgram& program) override {
        const Path file = pathIn(*file_).empty() ? unusedPath(program.name() + "-trace", ".json") : pathIn(*file_);
        trace::checkTraceName(file);
        if (std::error_code absent; exists(file, absent)) {
            throw Error::badInput("it is there already; name a new file for the trace", {file});
        }
        return [this, program, file](const capture::ProgramConsole& console, const RunControl& control) {
            const AtomicFile writable(file);
            profiling::Profiler profiler;
            console.tell("Recording…");
            const capture::Recording made = recordProgram(program, console, profiler, control);
            console.tell("Saving the trace…");
            trace::saveTrace(made.trace, file);
            return [this, file, exit = made.exit, problems = made.problems] { finish(file, exit, problems); };
        };
    }

    /// After any trouble the dialog stays, since the program's output may explain it.
    void finish(const Path& file, const Exit& exit, const std::vector<std::string>& problems) {
        emit session_.openWanted(toQt(file));
        showStatus(tr("The program %1. Its trace is open behind this dialog.").arg(toQt(exit.describe())));
        if (!problems.empty()) {
            showOutcome(tr("Problem"), makeTerminalText("programProblem", toQt(join(problems, "\n"))));
        } else if (exit.succeeded()) {
            accept();
        }
    }

    QLineEdit* file_;
};

} // namespace

void askToRecord(Session& session, QWidget* parent) {
    (new RecordDialog(session, parent))->open();
}

} // namespace tutti

#include "gui/widgets/inspection_bar.h"

#include "core/text.h"
#include "device/diagnostics.h"
#include "gui/jobs/background.h"
#include "gui/widgets/labels.h"
#include "plots/qt_text.h"
#include "store/summary.h"

#include <QtWidgets>

namespace tutti {

QString factLines(const Experiment& experiment, const FullResult& result) {
    QStringList lines;
    for (const Fact& fact : variantFacts(experiment, result)) {
        lines.append(toQt(fact.name + ": " + fact.value));
    }
    return lines.join('\n');
}

InspectionBar::InspectionBar(std::function<InspectionTarget()> target, bool offerCompile) : target_(std::move(target)) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    const auto add = [&](const char* name, const QString& text, const QString& tip, auto slot) {
        QPushButton* button = makeButton(name, text, tip);
        connect(button, &QPushButton::clicked, this, slot);
        layout->addWidget(button);
        return button;
    };
    if (offerCompile) {
        buttons_ << add("compileOne", tr("Compile"), tr("Show its errors, or its registers and occupancy (Ctrl+B)"),
                        &InspectionBar::compile);
    }
    run_ = add("runOne", tr("Run It"), tr("Verify and time it now. Nothing is stored"), [this] { trial(true); });
    buttons_ << run_;
    buttons_ << add("assembly", tr("Assembly"), tr("Show its PTX or assembly"), &InspectionBar::showAssembly);
    buttons_ << add("copyCommand", tr("Copy Command"), tr("Copy the command that compiles it"), [this] {
        start(tr("Reading the project…"), std::mem_fn(&Inspection::compileCommand), [this](const std::string& command) {
            QApplication::clipboard()->setText(toQt(command));
            emit said(tr("Copied, to run in the project's folder:\n%1").arg(toQt(command)));
        });
    });
    cancel_ = add("cancelOne", tr("Cancel"), {}, &InspectionBar::cancel);
    layout->addStretch();
    showState();
}

InspectionBar::~InspectionBar() {
    cancel();
}

/// A button that is hidden can keep the focus, and so be pressed when there is nothing to cancel.
void InspectionBar::cancel() {
    if (control_) {
        control_->stop();
    }
}

void InspectionBar::setRunnable(bool runnable) {
    runnable_ = runnable;
    showState();
}

void InspectionBar::showState() {
    for (QPushButton* button : buttons_) {
        button->setVisible(!control_);
    }
    run_->setEnabled(runnable_);
    cancel_->setVisible(control_ != nullptr);
}

template <typename Work, typename Done>
void InspectionBar::start(const QString& progress, Work work, Done done) try {
    if (control_) {
        return;
    }
    const InspectionTarget target = target_();
    control_ = std::make_shared<RunControl>();
    showState();
    emit said(progress);
    inBackground(
        this,
        [target, work, control = control_] {
            return work(Inspection(Project::load(target.project), target.kernel, target.device, target.size,
                                   target.settings, target.values, *control));
        },
        [this, done](const auto& answer) {
            control_.reset();
            showState();
            done(answer);
        },
        [this](const Error& error) {
            control_.reset();
            showState();
            emit said(error.what());
        });
} catch (const Error& error) {
    emit said(error.what());
}

void InspectionBar::compile() {
    trial(false);
}

void InspectionBar::trial(bool run) {
    const auto work = [run](const Inspection& inspection) {
        Trials done;
        if (run) {
            done = inspection.run();
        } else {
            done.results.push_back(inspection.compile());
        }
        const FullResult& result = done.results.front();
        std::vector<std::string> paragraphs = done.experiment.verification().notes;
        paragraphs.push_back(result.log);
        const QString text = factLines(done.experiment, result) + "\n\n" + toQt(join(paragraphs, "\n\n"));
        return std::pair(text.trimmed(), errorsInLog(result.log, inspection.folder()));
    };
    start(run ? tr("Running…") : tr("Compiling…"), work, [this](const auto& answer) {
        emit said(answer.first);
        emit compiled(answer.second);
    });
}

void InspectionBar::showAssembly() {
    const auto work = [](const Inspection& inspection) {
        return std::pair(toText(withNames(inspection.task().space.parameters(), inspection.configuration())),
                         abridged(inspection.assembly(), 4 * mebibyte));
    };
    start(tr("Compiling…"), work, [this](const auto& answer) {
        emit said(tr("The assembly is in a window of its own."));
        auto* view = new QPlainTextEdit(toQt(answer.second));
        view->setObjectName("assemblyText");
        view->setAccessibleName(tr("Assembly"));
        view->setReadOnly(true);
        view->setLineWrapMode(QPlainTextEdit::NoWrap);
        view->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        auto* dialog = new QDialog(window());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setWindowTitle(toQt(answer.first));
        (new QVBoxLayout(dialog))->addWidget(view);
        dialog->resize(820, 600);
        dialog->show();
    });
}

} // namespace tutti

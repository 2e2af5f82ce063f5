// What the Trace page takes from the other pages, and what it hands on to them.
#include "core/lists.h"
#include "gui/program/program_steps.h"
#include "gui/shell/session.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/trace_page.h"
#include "loop/hot_kernels.h"
#include "loop/trace_scenario.h"
#include "partition/file/scenario_file.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "trace/formats/formats.h"

#include <QPushButton>

namespace tutti {

void TracePage::connectSession() {
    connect(&session_, &Session::traceMade, this,
            [this](const QString& title, const std::shared_ptr<const trace::Trace>& made, bool isWanted) {
                if (isWanted) {
                    emit wanted();
                    showTrace(title, std::make_shared<const TraceOutline>(made));
                } else {
                    offer(title, made);
                }
            });
    connect(&session_, &Session::sliceChosen, this, [this](const trace::Trace* of, trace::SliceRef slice) {
        // While the page is in view, the user's own choice came first.
        if (slice && of == trace().get() && !isVisible() && slice != timeline_->scene()->selected) {
            timeline_->showEvidence(trace::Evidence::of(*of, slice), false);
        }
    });
}

void TracePage::offer(const QString& title, const std::shared_ptr<const trace::Trace>& trace) {
    const auto showIt = [this, title, trace] { showTrace(title, std::make_shared<const TraceOutline>(trace)); };
    offered_->setText(title);
    offered_->show();
    offered_->disconnect(this);
    connect(offered_, &QPushButton::clicked, this, showIt);
    if (paths_.empty()) {
        showIt();
    }
}

trace::Range TracePage::range() const {
    return timeline_->scene()->range.value_or(trace()->span);
}

ReportJob::Request TracePage::report() const {
    return {paths_.empty() ? session_.workspace().file() : file(),
            [shown = trace(), paths = paths_, unit = chosenUnit_.toStdString(),
             baseline = baselinePaths_](const Path& report, const std::stop_token& stop) {
                const TemporaryFolder scratch;
                const std::vector<Path> files = paths.empty() ? std::vector{scratch.path() / "run.json"} : paths;
                if (paths.empty()) {
                    saveTrace(*shown, files.front(), stop);
                }
                std::vector<std::string> subject{"trace", files.front(), unit};
                subject.insert(subject.end(), files.begin() + 1, files.end());
                subject.emplace_back("--");
                subject.insert(subject.end(), baseline.begin(), baseline.end());
                writeReport(report, subject, stop);
            }};
}

void TracePage::adviseTuning() {
    const auto advise = [this](const std::vector<HotKernel>& kernels) {
        if (kernels.empty()) {
            emit said(tr("There is no kernel in this range."));
            return;
        }
        const HotKernel& costliest = kernels.front();
        if (costliest.space.empty()) {
            const char* remedy = costliest.kernel.empty() ? " To tune it, choose Capture and Tune, or open its project."
                                                          : " To tune it, give it a space in Project Settings.";
            emit warned({{}, costliest.sentence() + remedy});
            return;
        }
        session_.setKernel(costliest.kernel);
        emit session_.tuningAdvised(costliest.space, toQt(costliest.sentence()));
        if (contains(session_.devices->available(), costliest.device, &DeviceInfo::id)) {
            session_.devices->choose({costliest.device});
        }
    };
    improving_.start(
        [shown = trace(), range = range(), project = session_.workspace().project](const std::stop_token& stop) {
            return hotKernelsOf(*shown, range, project ? &*project : nullptr, stop);
        },
        advise, [this](const Error& error) { emit failed(error); });
}

void TracePage::captureKernel() {
    if (const trace::SliceRef selected = timeline_->scene()->selected;
        selected && trace()->labelOf(selected).kind == trace::Kind::Kernel) {
        return askToCapture(session_, window(), trace()->labelOf(selected).name);
    }
    improving_.start([shown = trace(), range = range()](
                         const std::stop_token& stop) { return hotKernelsOf(*shown, range, nullptr, stop); },
                     [this](const std::vector<HotKernel>& kernels) {
                         askToCapture(session_, window(), kernels.empty() ? "" : kernels.front().name);
                     },
                     [this](const Error& error) { emit failed(error); });
}

void TracePage::makeScenario() {
    const Path beside = paths_.empty() ? session_.workspace().file() : paths_.front();
    const QString file =
        askFileToSave(this, tr("Make a Scenario"), nameBeside(beside, "-scenario"), {tr("Scenario (*.json)")});
    if (file.isEmpty()) {
        return;
    }
    improving_.start(
        [shown = trace(), range = range(), path = toPath(file)](const std::stop_token&) {
            TracedScenario made = scenarioOfTrace(*shown, range, path.stem());
            made.scenario.file = path;
            saveFile(path, formatScenario(made.scenario));
            return made.assumptions;
        },
        [this, file](const std::vector<std::string>& assumptions) {
            session_.problems->dismiss();
            emit session_.scenarioMade(toPath(file));
            for (const std::string& assumption : assumptions) {
                emit warned({{}, assumption});
            }
        },
        [this](const Error& error) { emit failed(error); });
}

} // namespace tutti

// What the Tune page does for the rest of the window: it starts sweeps, and follows the workspace.
#include "core/text.h"
#include "gui/shell/session.h"
#include "gui/tune/details_pane.h"
#include "gui/tune/options_bar.h"
#include "gui/tune/tune_page.h"
#include "plots/qt_text.h"

#include <QAction>
#include <QTabWidget>

namespace tutti {

void TunePage::connectSession() {
    connect(&session_, &Session::workspaceChanged, this, &TunePage::followWorkspace);
    connect(&session_, &Session::spacesChanged, this, [this] { followWorkspace(false); });
    connect(&session_, &Session::idleChanged, this, &TunePage::followSweep);
    connect(&session_, &Session::tuningWanted, this, &TunePage::tune);
    connect(&session_, &Session::kernelChanged, this, [this] { options_->setKernel(session_.kernel()); });
    connect(options_, &OptionsBar::kernelChanged, this, [this] { session_.setKernel(options_->kernel()); });
    connect(&session_.tuning, &TuningJob::traced, this, [this](const std::shared_ptr<const trace::Trace>& sweep) {
        emit session_.traceMade(tr("The last sweep"), sweep, false);
    });
    connect(session_.project->keepOutputs, &QAction::triggered, this, [this] {
        const Experiment& shown = summary_.experiment; // It is empty before the first sweep.
        session_.project->keep(hasResults() ? shown.kernel : session_.kernel(), shown.device.id, shown.search.settings);
    });
}

// Without a project, the page shows the results and offers no sweep.
void TunePage::followWorkspace(bool isNew) {
    if (isNew) {
        options_->clearSettings();
        shared_.clear();
        feed_.open(session_.workspace().database);
    }
    wantsWinner_ = !sweeping_;
    feed_.setSpaces(session_.workspace().terms().spaces);
    if (project_) {
        options_->setProject(*project_);
        session_.setKernel(options_->kernel());
    }
    details_->setProject(project_ ? project_->file : Path());
    showState();
}

void TunePage::followSweep() {
    if (std::exchange(sweeping_, !session_.tuning.idle()) != !session_.tuning.idle()) {
        wantsWinner_ = !sweeping_;
        details_->inspection().setRunnable(!sweeping_);
        if (sweeping_) {
            tabs_->setCurrentIndex(0);
            feed_.follow({});
        } else {
            feed_.catchUp();
        }
    }
    showState();
}

void TunePage::shareResults() {
    const std::string title = hasResults() ? summary_.experiment.title() : "";
    if (feed_.isLive()) {
        session_.library.noteChange();
    }
    if (std::exchange(shared_, title) != title && !title.empty()) {
        session_.library.prefer(title);
    }
    emit changed();
}

void TunePage::shareChange() {
    const std::optional<SpeedUp> change = hasResults() && !sweeping_ && !reading_ ? summary_.change() : std::nullopt;
    if (!change) {
        session_.controls->showChange({}, {});
        return;
    }
    const Experiment& shown = summary_.experiment;
    const EarlierRun& earlier = shown.earlier.value();
    session_.controls->showChange(tr("Since %1: %2").arg(earlier.title(), toQt(lowerCase(change->briefChange()))),
                                  toQt(shown.title() + '\n' + earlier.describe(*change)));
}

RunOffer TunePage::runOffer() const {
    return {project_.has_value(), RunOffer::Devices::ForKernel,
            tr("Tune the kernel. Stored results are reused, so this also resumes a stopped sweep (Ctrl+R)"),
            tr("The device to tune on. Tick several in the Devices dock.")};
}

void TunePage::run() try {
    if (!session_.prepareJob(Documents::Project)) {
        return;
    }
    emit wanted();
    std::vector<Path> added;
    for (const ResultLibrary::Source& source : session_.library.sources()) {
        if (source.added) {
            added.push_back(source.file);
        }
    }
    TuneRequest request = options_->request(added);
    request.sweep.devices = session_.devices->chosen();
    session_.tuning.start(project_.value().file, request);
} catch (const Error& error) {
    emit failed(error);
}

void TunePage::tune(const std::string& kernel) try {
    if (!session_.workspace().hasGraph()) {
        run();
    } else if (session_.prepareJob(Documents::Project)) {
        TuneRequest request = options_->request();
        request.kernel = kernel;
        request.sweep.devices = session_.devices->chosenUnlessUsual();
        if (!kernel.empty()) {
            options_->setKernel(kernel);
        }
        session_.tuning.start(project_.value().file, request, TuningJob::Subject::Graph);
        emit wanted();
    }
} catch (const Error& error) {
    emit failed(error);
}

ReportJob::Request TunePage::report() const {
    const Workspace& workspace = session_.workspace();
    const ReportedResults results{{{workspace.database, {.project = workspace.terms()}}}};
    return ReportJob::Request::ofResults(workspace.file(), results);
}

} // namespace tutti

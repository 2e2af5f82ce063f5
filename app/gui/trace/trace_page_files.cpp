// How the Trace page opens, watches and saves files.
#include "core/lists.h"
#include "gui/shell/session.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/trace_page.h"
#include "gui/widgets/progress_strip.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "trace/crop.h"

#include <QComboBox>
#include <QPushButton>

namespace tutti {
namespace {

/// Absolute, and with no separator at the end, which would leave a folder without a name.
std::vector<Path> tidyPaths(std::vector<Path> paths) {
    for (Path& path : paths) {
        path = absolute(path).lexically_normal();
        if (!path.has_filename()) {
            path = path.parent_path();
        }
    }
    return paths;
}

} // namespace

void TracePage::openFiles(const std::vector<Path>& files) {
    emit wanted();
    open(files);
}

void TracePage::openDropped(const std::vector<Path>& files) {
    if (files.size() != 2) {
        return openFiles(files);
    }
    emit wanted();
    const std::vector<Path> two = tidyPaths(files);
    read(titleOf(two), {},
         [two](const trace::ReadOptions& options) { return readDroppedPair(two[0], two[1], options); });
}

void TracePage::open(const std::vector<Path>& paths) {
    const std::vector<Path> own = tidyPaths(paths);
    read(titleOf(own), {}, [own](const trace::ReadOptions& options) {
        return TraceAndBaseline{readTraceFiles(own, options), {}};
    });
}

void TracePage::reopen(const QString& unit) {
    read(titleOf(paths_), unit, [paths = paths_, baseline = baselinePaths_](const trace::ReadOptions& options) {
        return TraceAndBaseline{readTraceFiles(paths, options), TraceFiles{baseline}};
    });
}

void TracePage::followFile(const Path& file) {
    if (progress_->running()) {
        watch_.watch(file, {}); // So that the change is told again.
    } else {
        reopen(chosenUnit_);
    }
}

void TracePage::read(const QString& title, const QString& unit, const Reader& reader) {
    progress_->start(
        tr("Opening %1…").arg(title),
        [reader, unit = trace::unitIfNamed(unit.toStdString())](const std::stop_token& stop,
                                                                const std::function<void(double)>& progress) {
            return reader({unit, progress, stop});
        },
        [this, unit](const TraceAndBaseline& files) { showFiles(files, unit); });
}

void TracePage::showFiles(const TraceAndBaseline& files, const QString& unit) {
    const auto& [own, baseline] = files;
    const trace::Trace& shown = *own.outline->trace;
    showTrace(titleOf(own.paths), own.outline);
    paths_ = own.paths;
    chosenUnit_ = unit;
    for (const auto& [file, stamp] : own.stamps) {
        watch_.watch(file, stamp);
    }
    unit_->setCurrentIndex(
        (static_cast<int>(trace::Unit::Second) - static_cast<int>(shown.pajeUnit.value_or(trace::Unit::Second))) / 3);
    unit_->setVisible(shown.pajeUnit.has_value());
    offered_->setVisible(!offered_->text().isEmpty());
    emit session_.opened(paths_.front(), {paths_.begin() + 1, paths_.end()});
    for (const Warning& warning : shown.warnings) {
        emit warned(warning);
    }
    if (baseline.outline) {
        showBaseline(baseline);
    } else if (!baseline.paths.empty()) {
        compareWith(baseline.paths);
    }
}

std::vector<Path> TracePage::files() const {
    std::vector<Path> all = paths_;
    append(all, baselinePaths_);
    for (const AnalysisJob* job : {&analysis_, &baselineAnalysis_}) {
        if (job->outline()) {
            std::ranges::transform(job->outline()->trace->ranks, std::back_inserter(all), &trace::JobRank::file);
        }
    }
    return all;
}

void TracePage::askForFolder(bool asBaseline) {
    const QString folder = askFolderToOpen(this, asBaseline ? tr("Choose the Baseline") : tr("Open a Folder of Traces"),
                                           toQt(file().parent_path()));
    if (folder.isEmpty()) {
        return;
    }
    if (asBaseline) {
        compareWith({toPath(folder)});
    } else {
        session_.problems->dismiss();
        openFiles({toPath(folder)});
    }
}

void TracePage::askToCompare() {
    const std::vector<Path> chosen = askFilesToOpen(this, tr("Choose the Baseline"), toQt(file().parent_path()),
                                                    {tr("Traces (%1)").arg(traceEndings), tr("All files (*)")});
    if (!chosen.empty()) {
        compareWith(chosen);
    }
}

void TracePage::compareWith(const std::vector<Path>& baseline) {
    const std::vector<Path> paths = tidyPaths(baseline);
    progress_->start(
        tr("Comparing with %1…").arg(titleOf(paths)),
        [paths, unit = trace::unitIfNamed(chosenUnit_.toStdString())](const std::stop_token& stop,
                                                                      const std::function<void(double)>& progress) {
            return readTraceFiles(paths, {unit, progress, stop});
        },
        [this, after = std::weak_ptr(trace())](const TraceFiles& files) {
            if (trace() && after.lock() == trace()) {
                showBaseline(files);
            }
        });
}

void TracePage::askToSave(bool onlyRange) {
    const QString output =
        askWhereToSaveTrace(this, nameBeside(paths_.empty() ? "run" : file(), onlyRange ? "-range" : "-export"));
    if (output.isEmpty()) {
        return;
    }
    saving_->start(
        tr("Writing %1…").arg(output),
        [output, shown = trace(),
         range = onlyRange ? timeline_->scene()->range : std::nullopt](const std::stop_token& stop, const auto&) {
            if (range) {
                saveTrace(crop(*shown, *range, stop), toPath(output), stop);
            } else {
                saveTrace(*shown, toPath(output), stop);
            }
            return tr("Wrote %1.").arg(output);
        },
        [this](const QString& news) { emit said(news); });
}

} // namespace tutti

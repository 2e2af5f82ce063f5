#include "gui/results/result_library.h"

#include "project/file_kind.h"

#include <QEvent>
#include <QWidget>

namespace tutti {
namespace {

/// Between readings of a database, to which a sweep brings new results all the time.
constexpr int shortestPause = 1000;

} // namespace

ResultLibrary::ResultLibrary()
    : watch_([this](const Path& file) {
          const auto source = std::ranges::find(sources_, file, &Source::file);
          if (source == sources_.end() || file == database_) {
              watch_.forget(file);
              return;
          }
          source->stale = true;
          readNext();
      }) {
    pause_.setSingleShot(true);
    pause_.setInterval(shortestPause);
    connect(&pause_, &QTimer::timeout, this, &ResultLibrary::readNext);
}

void ResultLibrary::setWorkspace(const std::vector<Path>& recorded, const Path& database, const ProjectTerms& project) {
    const Path interrupted = reading();
    job_.cancel();
    std::vector<Path> own = recorded;
    if (!database.empty()) {
        own.insert(own.begin(), database);
    }
    std::erase_if(sources_, [&](const Source& source) { return !source.added || contains(own, source.file); });
    for (Source& source : sources_) {
        source.stale = source.stale || source.file == interrupted;
    }
    std::for_each(own.rbegin(), own.rend(), [&](const Path& file) {
        sources_.insert(sources_.begin(), {file, false, {.project = project}});
    });
    database_ = database;
    wantedFile_ = recorded.empty() ? database : recorded.front();
    wantedTitle_.clear();
    chooseCurrent();
    readNext();
}

void ResultLibrary::setTerms(const ProjectTerms& project) {
    if (const auto source = std::ranges::find(sources_, database_, &Source::file); source != sources_.end()) {
        source->options.project = project;
        noteChange();
    }
}

void ResultLibrary::add(const Path& file, const ImportOptions& options) {
    auto source = std::ranges::find(sources_, file, &Source::file);
    if (source == sources_.end()) {
        source = sources_.insert(source, {file, true});
    }
    const ProjectTerms project = source->options.project;
    source->options = options;
    source->options.project = project;
    source->stale = true;
    wantedFile_ = file;
    wantedTitle_.clear();
    readNext();
}

void ResultLibrary::remove(const Path& file) {
    std::erase_if(sources_, [&](const Source& source) { return source.added && source.file == file; });
    chooseCurrent();
}

void ResultLibrary::noteChange() {
    if (const auto source = std::ranges::find(sources_, database_, &Source::file); source != sources_.end()) {
        source->stale = true;
        if (!pause_.isActive()) {
            pause_.start();
        }
    }
}

void ResultLibrary::prefer(const std::string& title) {
    wantedFile_ = database_;
    wantedTitle_ = title;
    chooseCurrent();
}

void ResultLibrary::addViewer(QWidget* viewer) {
    viewers_.push_back(viewer);
    viewer->installEventFilter(this);
    connect(viewer, &QObject::destroyed, this, [this, viewer] { std::erase(viewers_, viewer); });
}

bool ResultLibrary::eventFilter(QObject* /*viewer*/, QEvent* event) {
    if (event->type() == QEvent::Show) {
        QTimer::singleShot(0, this, &ResultLibrary::readNext);
    }
    return false;
}

bool ResultLibrary::wanted() const {
    return std::ranges::any_of(viewers_, &QWidget::isVisible);
}

std::vector<SharedResults> ResultLibrary::sets() const {
    std::vector<SharedResults> all;
    for (const Source& source : sources_) {
        append(all, source.sets);
    }
    return all;
}

void ResultLibrary::setCurrent(const SharedResults& set) {
    wantedFile_.clear();
    if (std::exchange(current_, set) != set) {
        emit changed();
    }
}

void ResultLibrary::cancel() {
    job_.cancel();
    std::erase_if(sources_, [](const Source& source) { return source.added && source.sets.empty(); });
    std::ranges::for_each(sources_, [](Source& source) { source.stale = false; });
    emit readingChanged();
}

void ResultLibrary::readNext() {
    const auto source = std::ranges::find_if(sources_, [this](const Source& one) {
        return one.stale && (one.file != database_ || one.sets.empty() || !pause_.isActive());
    });
    if (job_.running() || source == sources_.end() || !wanted()) {
        emit readingChanged();
        return;
    }
    source->stale = false;
    reading_ = source->file;
    watch_.watch(reading_);
    began_.start();
    using Outcome = std::variant<ImportedResults, Ambiguity>;
    const auto drop = [this] {
        std::erase_if(sources_, [this](const Source& one) {
            return one.added && one.file == reading_ && one.sets.empty() && !one.stale;
        });
        readNext();
    };
    job_.start(
        [file = reading_, options = source->options,
         awaited = reading_ == database_](const std::stop_token& stop) -> Outcome {
            try {
                ImportOptions stoppable = options;
                stoppable.stop = stop;
                expectKind(file, {FileKind::Results, FileKind::Database});
                return awaited && !exists(file) ? ImportedResults() : readResults(file, stoppable);
            } catch (const Ambiguity& doubt) {
                return doubt;
            }
        },
        [this, drop, asking = Source{source->file, source->added, source->options}](Outcome outcome) {
            if (const auto* doubt = std::get_if<Ambiguity>(&outcome)) {
                emit asked(*doubt, asking);
            } else {
                take(std::get<ImportedResults>(std::move(outcome)));
            }
            drop();
        },
        [this, drop](const Error& error) {
            emit failed(error);
            drop();
        });
    emit readingChanged();
}

void ResultLibrary::take(ImportedResults results) {
    const auto source = std::ranges::find(sources_, reading_, &Source::file);
    if (source == sources_.end()) {
        return;
    }
    if (reading_ == database_) { // It leaves most of the machine to the sweep.
        pause_.start(std::max(shortestPause, 4 * static_cast<int>(began_.elapsed())));
    }
    const bool again = !std::exchange(source->sets, {}).empty();
    const bool added = source->added;
    source->isDatabase = results.fromDatabase;
    for (ResultSet& set : results.sets) {
        if (set.size() > 0) {
            source->sets.push_back(std::make_shared<ResultSet>(std::move(set)));
        }
    }
    if (added && source->sets.empty()) {
        emit failed(Error::badInput("it holds no results", {reading_}));
        return;
    }
    chooseCurrent();
    if (added || !again) {
        for (const Warning& warning : results.warnings) {
            emit warned(warning);
        }
    }
    if (added) {
        emit opened(reading_);
    }
}

/// The one that was asked for, or else the same as before, or else the first.
void ResultLibrary::chooseCurrent() {
    const std::vector<SharedResults> all = sets();
    auto found = std::ranges::find_if(all, [this](const SharedResults& set) {
        return set->file == wantedFile_ && (wantedTitle_.empty() || set->title() == wantedTitle_);
    });
    if (found != all.end()) {
        wantedFile_.clear();
        wantedTitle_.clear();
    } else if (current_) {
        found = std::ranges::find_if(all, [this](const SharedResults& set) {
            return set->file == current_->file && set->subject == current_->subject;
        });
    }
    current_ = found != all.end() ? *found : all.empty() ? nullptr : all.front();
    emit changed();
}

} // namespace tutti

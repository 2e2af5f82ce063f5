#include "gui/jobs/result_feed.h"

#include "gui/jobs/background.h"
#include "store/result_reader.h"

#include <algorithm>
#include <sys/stat.h>
#include <utility>

namespace tutti {
namespace {

constexpr int pollInterval = 150;
constexpr std::size_t batchSize = 2000;

} // namespace

/// How far the feed has read. Only one poll runs at a time, so it needs no lock.
class ResultFeed::Cursor {
public:
    explicit Cursor(PresentSpaces spaces) : spaces_(std::move(spaces)) {}

    ResultUpdate advance(const Path& database, const std::string& title) {
        struct stat file {};
        const bool exists = stat(database.c_str(), &file) == 0;
        if (file.st_ino != inode_) { // It has been created, deleted or replaced.
            reader_.reset();
            experiment_ = -1;
            inode_ = file.st_ino;
        }
        ResultUpdate update;
        if (exists) {
            if (!reader_) {
                reader_.emplace(database, spaces_);
            }
            update.experiments = reader_->experiments();
        }
        if (!update.experiments.empty()) {
            const auto named = std::ranges::find(update.experiments, title, &Experiment::title);
            update.followed = named != update.experiments.end() ? *named : update.experiments.back();
        }
        // The order of the parameters decides what each result's values mean.
        const auto parameters = update.followed ? update.followed->parameters : std::vector<std::string>();
        const std::int64_t id = update.followed ? update.followed->id : 0;
        // These two change which of the results that were handed over can win.
        const std::pair terms(update.followed ? settledResultOf(reader_->database(), *update.followed) : 0,
                              update.followed ? update.followed->search.settings : std::vector<std::string>());
        update.restarts = id != experiment_ || parameters != parameters_ || terms != terms_;
        std::int64_t revision = update.restarts ? 0 : revision_;
        if (update.followed) {
            // Showing a batch takes a look at every result, so a long backlog comes in ever larger ones.
            const std::size_t most = std::max(batchSize, static_cast<std::size_t>(revision) / 8);
            update.results = reader_->changes(*update.followed, revision, most);
            update.more = update.results.size() == most;
        }
        experiment_ = id;
        parameters_ = parameters;
        terms_ = terms;
        revision_ = revision;
        return update;
    }

private:
    PresentSpaces spaces_;
    std::optional<ResultReader> reader_;
    std::pair<std::int64_t, std::vector<std::string>> terms_;
    ino_t inode_ = 0;
    std::int64_t experiment_ = -1;
    std::vector<std::string> parameters_;
    std::int64_t revision_ = 0;
};

ResultFeed::ResultFeed() {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &ResultFeed::poll);
}

void ResultFeed::open(const Path& database) {
    database_ = database;
    cursor_ = std::make_shared<Cursor>(spaces_);
    hasCaughtUp_ = false;
    ResultUpdate nothing{.restarts = true};
    emit updated(nothing);
    follow({});
}

void ResultFeed::setSpaces(PresentSpaces spaces) {
    spaces_ = std::move(spaces);
    if (cursor_) {
        cursor_ = std::make_shared<Cursor>(spaces_);
        hasCaughtUp_ = false;
        catchUp();
    }
}

void ResultFeed::follow(const std::string& title) {
    title_ = title;
    catchUp();
}

void ResultFeed::catchUp() {
    if (cursor_) {
        caughtUp_ = false;
        stale_ = true;
        poll();
    }
}

void ResultFeed::setWatched(bool watched) {
    const bool waiting = isWaiting();
    watched_ = watched;
    if (waiting) {
        poll();
    }
}

void ResultFeed::poll() {
    if (std::exchange(polling_, true)) {
        return;
    }
    stale_ = false;
    inBackground(
        this, [cursor = cursor_, database = database_, title = title_] { return cursor->advance(database, title); },
        [this, cursor = cursor_](ResultUpdate update) {
            lastError_.clear();
            if (cursor == cursor_) {
                emit updated(update);
            }
            polled(update.more);
        },
        [this](const Error& error) {
            if (std::exchange(lastError_, error.what()) != error.what()) {
                emit failed(error);
            }
            polled(false);
        });
}

void ResultFeed::polled(bool more) {
    polling_ = false;
    behind_ = more;
    if (isWaiting()) {
        return;
    }
    hasCaughtUp_ = hasCaughtUp_ || (!more && !stale_);
    timer_.start(more || stale_ ? 0 : pollInterval);
    if (!more && !stale_ && !std::exchange(caughtUp_, true)) {
        emit caughtUp();
    }
}

} // namespace tutti

// Follows a database from another thread, whoever is writing it, and hands over what is new in small batches.
#pragma once

#include "core/error.h"
#include "core/files.h"
#include "store/eligibility.h"
#include "store/records.h"

#include <QObject>
#include <QTimer>

namespace tutti {

struct ResultUpdate {
    std::vector<Experiment> experiments;
    std::optional<Experiment> followed;
    bool restarts = false; ///< The results so far belonged to another experiment.
    std::vector<Result> results;
    bool more = false;
};

class ResultFeed : public QObject {
    Q_OBJECT

public:
    ResultFeed();

    /// The file need not exist yet.
    void open(const Path& database);
    /// Reads everything again, and passes over the results that these lack.
    void setSpaces(PresentSpaces spaces);
    const Path& database() const { return database_; }
    /// By Experiment::title(); empty for whichever was swept last.
    void follow(const std::string& title);
    /// Looks now. caughtUp() comes when all that was stored before this call has been handed over.
    void catchUp();
    bool isCaughtUp() const { return caughtUp_; }
    /// Whether what it hands over now was stored after the database was opened.
    bool isLive() const { return hasCaughtUp_; }
    /// What the database already held waits, after its first batch, until it is watched.
    void setWatched(bool watched);
    bool isWaiting() const { return behind_ && !watched_ && !hasCaughtUp_ && !polling_ && !stale_; }

signals:
    void updated(tutti::ResultUpdate& update);
    void caughtUp();
    void failed(const tutti::Error& error);

private:
    class Cursor;

    void poll();
    void polled(bool more);

    Path database_;
    PresentSpaces spaces_;
    std::string title_;
    std::shared_ptr<Cursor> cursor_;
    QTimer timer_;
    bool polling_ = false;
    bool stale_ = false; ///< Something was asked for after the current poll began.
    bool caughtUp_ = true;
    bool hasCaughtUp_ = false;
    bool behind_ = false;
    bool watched_ = true;
    std::string lastError_;
};

} // namespace tutti

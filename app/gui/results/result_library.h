// The sets of results that are open: the workspace's, and those of the files that the user has added. They are read
// in the background, and only while something shows them.
#pragma once

#include "core/lists.h"
#include "gui/jobs/file_watch.h"
#include "gui/jobs/latest_job.h"
#include "store/analysis/portability.h"
#include "store/formats/formats.h"

#include <QElapsedTimer>
#include <QTimer>

namespace tutti {

class ResultLibrary : public QObject {
    Q_OBJECT
public:
    struct Source {
        Path file;
        bool added = false;
        ImportOptions options;
        std::vector<SharedResults> sets;
        bool isDatabase = false;
        bool stale = true;
    };

    ResultLibrary();

    /// The database need not exist yet.
    void setWorkspace(const std::vector<Path>& recorded, const Path& database, const ProjectTerms& project);
    /// After an edit of the project or its spaces.
    void setTerms(const ProjectTerms& project);
    /// Its first set becomes the current one.
    void add(const Path& file, const ImportOptions& options = {});
    void remove(const Path& file);
    /// The database has new results.
    void noteChange();
    /// That experiment of the database becomes the current set, as soon as it has been read.
    void prefer(const std::string& title);
    /// While any viewer is visible, what is stale is read.
    void addViewer(QWidget* viewer);

    const std::vector<Source>& sources() const { return sources_; }
    std::vector<SharedResults> sets() const;
    const SharedResults& current() const { return current_; }
    void setCurrent(const SharedResults& set);
    /// Empty while nothing is being read.
    Path reading() const { return job_.running() ? reading_ : Path(); }
    void cancel();
    bool settled() const { return !job_.running() && !(wanted() && contains(sources_, true, &Source::stale)); }

signals:
    /// The sets, or which is the current one.
    void changed();
    void readingChanged();
    void opened(const tutti::Path& file);
    /// Adding the file again, with one of the choices, settles it.
    void asked(const tutti::Ambiguity& doubt, const tutti::ResultLibrary::Source& source);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

protected:
    bool eventFilter(QObject* viewer, QEvent* event) override;

private:
    bool wanted() const;
    void readNext();
    void take(ImportedResults results);
    void chooseCurrent();

    std::vector<Source> sources_;
    std::vector<QWidget*> viewers_;
    SharedResults current_;
    Path database_;
    Path wantedFile_;
    std::string wantedTitle_;
    Path reading_;
    LatestJob job_;
    QElapsedTimer began_;
    QTimer pause_;
    FileWatch watch_; ///< Of all but the workspace's database, which the Tune page follows.
};

} // namespace tutti

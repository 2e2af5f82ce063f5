// What the Results page does with files: it adds, closes, exports and merges them.
#include "gui/results/results_page.h"

#include "core/lists.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"
#include "store/merge.h"

#include <QtWidgets>

namespace tutti {
namespace {

std::vector<Path> databasesIn(const ResultLibrary& library) {
    std::vector<Path> files;
    for (const ResultLibrary::Source& source : library.sources()) {
        if (source.isDatabase && !source.sets.empty()) {
            files.push_back(source.file);
        }
    }
    return files;
}

} // namespace

QWidget* ResultsPage::makeFilesButton() {
    auto* button = new QPushButton(tr("Fi&les"));
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    menu->addAction(add_);
    QAction* close = menu->addAction(tr("&Close This File"), this, [this] { library_.remove(set_->file); });
    menu->addSeparator();
    menu->addAction(tr("&Export These Results…"), this, [this] { askToExport(false); })->setObjectName("exportResults");
    menu->addAction(tr("Export the &Selection…"), this, [this] { askToExport(true); })
        ->setObjectName("exportSelection");
    QAction* merge = menu->addAction(tr("&Merge the Databases…"), this, &ResultsPage::askToMerge);
    close->setObjectName("closeResults");
    merge->setObjectName("mergeDatabases");
    connect(&library_, &ResultLibrary::changed, this, [this, close, merge] {
        close->setEnabled(std::ranges::any_of(library_.sources(), [this](const ResultLibrary::Source& source) {
            return source.added && contains(source.sets, library_.current());
        }));
        merge->setEnabled(databasesIn(library_).size() > 1);
    });
    return button;
}

void ResultsPage::openFiles(const std::vector<Path>& files) {
    emit wanted();
    std::ranges::for_each(files, [this](const Path& file) { library_.add(file); });
}

std::vector<Path> ResultsPage::files() const {
    return listOf(library_.sources(), &ResultLibrary::Source::file);
}

ReportJob::Request ResultsPage::report() const {
    ReportedResults results;
    const std::vector<SharedResults> alike = comparableWith(view_->ranking->set, library_.sets());
    for (const ResultLibrary::Source& source : library_.sources()) {
        if (std::ranges::find_first_of(source.sets, alike) != source.sets.end()) {
            results.files.insert(source.file == view_->set().file ? results.files.begin() : results.files.end(),
                                 {source.file, source.options});
        }
    }
    if (const Goal own = view_->set().applicable(view_->set().goal);
        view_->ranking->objective != own.objectives[0] || view_->limits != own.limits) {
        results.objectives = {view_->ranking->objective.text()};
        std::ranges::transform(view_->limits, std::back_inserter(results.limits), &Limit::text);
    }
    return ReportJob::Request::ofResults(view_->set().file, results);
}

void ResultsPage::askToAdd() {
    const QString file = askFileToOpen(this, tr("Add Results"), set_ ? toQt(Path(set_->file).parent_path()) : QString(),
                                       {tr("Results (*.sqlite *.db *.json *.csv *.tsv *.gz)"), tr("All files (*)")});
    if (!file.isEmpty()) {
        library_.add(toPath(file));
    }
}

void ResultsPage::writeInBackground(const std::function<std::vector<Warning>()>& write, const QString& file) {
    ++writing_;
    emit said(tr("Writing %1…").arg(file));
    inBackground(
        this, write,
        [this, file](const std::vector<Warning>& warnings) {
            --writing_;
            std::ranges::for_each(warnings, [this](const Warning& warning) { emit warned(warning); });
            emit said(tr("Wrote %1.").arg(file));
        },
        [this](const Error& error) {
            --writing_;
            emit said(tr("The file was not written. See Problems."));
            emit failed(error);
        });
}

void ResultsPage::askToExport(bool selection) {
    const SharedView view = view_;
    const QString file = askFileToSave(
        this, tr("Export Results"), toQt(Path(view->set().file).parent_path() / (selection ? "selection" : "exported")),
        {tr("CSV (*.csv)"), tr("T4 results (*.json)")});
    if (file.isEmpty()) {
        return;
    }
    const auto source = std::ranges::find(library_.sources(), Path(view->set().file), &ResultLibrary::Source::file);
    ImportOptions options = source != library_.sources().end() ? source->options : ImportOptions();
    options.withSamples = file.endsWith(".json", Qt::CaseInsensitive);
    writeInBackground(
        [view, selection, options, output = toPath(file)] {
            std::vector<Row> rows(view->set().size());
            std::iota(rows.begin(), rows.end(), 0);
            const ResultSet part = partOf(view->set(), selection ? view->rows() : rows, options);
            const auto write = options.withSamples ? exportT4 : exportCsv;
            write({&part, 1}, output);
            return std::vector<Warning>();
        },
        file);
}

void ResultsPage::askToMerge() {
    const std::vector<Path> sources = databasesIn(library_);
    const QString file =
        askFileToSave(this, tr("Merge the Databases Into"), toQt(sources.front().parent_path() / "merged"),
                      {tr("Database (*.sqlite)")}, OutputKind::Database);
    if (!file.isEmpty()) {
        writeInBackground([sources, target = toPath(file)] { return mergeDatabases(sources, target).warnings; }, file);
    }
}

} // namespace tutti

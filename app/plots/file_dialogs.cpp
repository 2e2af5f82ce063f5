#include "plots/file_dialogs.h"

#include "core/error.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

class IconsByName : public QFileIconProvider {
public:
    using QFileIconProvider::icon;
    QIcon icon(const QFileInfo& file) const override { return icon(file.isDir() ? Folder : File); }
    QString type(const QFileInfo& file) const override { return file.isDir() ? QObject::tr("Folder") : file.suffix(); }
};

class FileDialog : public QFileDialog {
public:
    FileDialog(QWidget* parent, const QString& title) : QFileDialog(parent, title) {
        setOption(DontUseNativeDialog);
        QHeaderView& columns = *findChild<QTreeView*>()->header();
        columns.setStretchLastSection(false);
        columns.setSectionResizeMode(QHeaderView::ResizeToContents);
        columns.setSectionResizeMode(0, QHeaderView::Stretch);
    }

    /// While a whole path is typed, Qt selects the folders on its way. It would then open one of those instead.
    void accept() override {
        if (QDir::isAbsolutePath(findChild<QLineEdit*>("fileNameEdit")->text())) {
            QItemSelectionModel* selection = findChild<QTreeView*>()->selectionModel();
            const QSignalBlocker keepsTheName(selection);
            selection->clearSelection();
        }
        if (acceptMode() == AcceptOpen || maySaveAs(selectedFiles().value(0))) {
            QFileDialog::accept();
        }
    }

    OutputKind outputKind = OutputKind::Any;

private:
    bool maySaveAs(const QString& file) try {
        std::vector<Path> open;
        for (const QObject* outer = parent(); outer != nullptr; outer = outer->parent()) {
            if (const auto* holder = dynamic_cast<const FileHolder*>(outer)) {
                open = holder->openFiles();
            }
        }
        refuseToReplace(toPath(file), open, outputKind);
        return true;
    } catch (const Error& error) {
        QMessageBox::warning(this, windowTitle(), literalHtml(error.what()));
        return false;
    }
};

/// It asks for something to open, unless it has a kind of `output`.
QStringList ask(QWidget* parent, const QString& title, const QString& start, const QStringList& filters,
                QFileDialog::FileMode mode, std::optional<OutputKind> output = {}, QWidget* option = nullptr) {
    const bool saving = output.has_value();
    IconsByName icons;
    FileDialog dialog(parent, title);
    dialog.outputKind = output.value_or(OutputKind::Any);
    if (auto* grid = qobject_cast<QGridLayout*>(dialog.layout()); grid != nullptr && option != nullptr) {
        grid->addWidget(option, grid->rowCount(), 1, 1, -1);
    }
    const auto giveBack = qScopeGuard([option] {
        if (option != nullptr) {
            option->setParent(nullptr);
        }
    });
    dialog.setOption(QFileDialog::HideNameFilterDetails, !saving);
    dialog.setIconProvider(&icons);
    dialog.setNameFilters(filters);
    dialog.setAcceptMode(saving ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    dialog.setFileMode(mode);
    dialog.setDirectory(saving ? QFileInfo(start).absolutePath() : start);
    if (saving) {
        const auto followFilter = [&](const QString& filter) {
            dialog.setDefaultSuffix(filter.section("*.", 1).chopped(filter.contains("*.") ? 1 : 0));
        };
        QObject::connect(&dialog, &QFileDialog::filterSelected, followFilter);
        followFilter(filters.first());
        dialog.selectFile(QFileInfo(start).fileName());
    }
    dialog.resize(760, 480);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles() : QStringList();
}

} // namespace

QString askFileToOpen(QWidget* parent, const QString& title, const QString& folder, const QStringList& filters) {
    return ask(parent, title, folder, filters, QFileDialog::ExistingFile).value(0);
}

std::vector<Path> askFilesToOpen(QWidget* parent, const QString& title, const QString& folder,
                                 const QStringList& filters) {
    const QStringList names = ask(parent, title, folder, filters, QFileDialog::ExistingFiles);
    std::vector<Path> files(names.size());
    std::ranges::transform(names, files.begin(), toPath);
    return files;
}

QString askFolderToOpen(QWidget* parent, const QString& title, const QString& folder) {
    return ask(parent, title, folder, {QObject::tr("Folders (*)")}, QFileDialog::Directory).value(0);
}

QString askFileToSave(QWidget* parent, const QString& title, const QString& proposal, const QStringList& filters,
                      OutputKind kind, QWidget* option) {
    return ask(parent, title, proposal, filters, QFileDialog::AnyFile, kind, option).value(0);
}

QString nameBeside(const Path& file, const char* suffix) {
    // With a dot left in the name, the dialog would add no ending.
    const Path stem = (file.extension() == ".gz" ? file.stem() : file).stem();
    return toQt(file.parent_path() / toPath(toQt(stem).replace('.', '-') + suffix));
}

} // namespace tutti
